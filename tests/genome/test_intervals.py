import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqsvm.genome import Genome, interval_windows
from tests.genome.naive import bedtools, random_dna, revcomp, write_fasta
from tests.genome.test_genome import SAVED_FORMS, UNREADABLE_FORMS

CONTIGS = {"chr1": random_dna(300, 1, "ACGTacgtNRY"), "chr2": random_dna(100, 2)}
CLEAN = b"chr1\t0\t10\ta#1\t0\t+\nchr2\t90\t100\tb\t0\t-\nchr1\t5\t8\tb\t0\t.\n"
BED_FORMS = {
    **SAVED_FORMS,
    "spaces": lambda data: data.replace(b"\t", b"  "),
    "two tabs": lambda data: data.replace(b"\t", b"\t\t"),
    "padded fields": lambda data: data.replace(b"\t", b" \t "),
    "browser lines": lambda data: b'browser position chr1:1-9\ntrack name="my peaks"\n' + data,
    "header row": lambda data: b"chrom\tchromStart\tchromEnd\tname\tscore\tstrand\n" + data,
    "quoted by R": lambda data: data.replace(b"chr1", b'"chr1"').replace(b"-", b'"-"'),
    "narrowPeak": lambda data: data.replace(b"\n", b"\t5.2\t-1\t3.1\t4\n"),
}


@pytest.fixture(scope="module")
def genome(tmp_path_factory):
    with Genome(write_fasta(tmp_path_factory.mktemp("bed") / "genome.fa", CONTIGS)) as opened:
        yield opened


def from_bed(genome, data, **options):
    path = genome.path.with_name("peaks.bed")
    path.write_bytes(data)
    return interval_windows(genome, path, **options)


def test_intervals_agree_with_bedtools(genome):
    random = np.random.default_rng(0)
    spans = np.sort([random.choice(301, 2, replace=False) for _ in range(200)])
    rows = [f"chr1\t{a}\t{b}\tx\t0\t{random.choice(list('+-.'))}\n" for a, b in spans]
    windows = from_bed(genome, CLEAN + "".join(rows).encode())
    bed = genome.path.with_name("peaks.bed")
    theirs = bedtools("getfasta", "-s", "-tab", "-fi", genome.path, "-bed", bed)
    assert windows.sequence.tolist() == [text.upper() for _, text in theirs]


@given(length=st.integers(0, 30), window=st.integers(1, 30))
def test_resizing_keeps_the_centre_and_treats_the_strands_alike(genome, length, window):
    bed = f"chr2 35 {35 + length} . 0 +\nchr2 {65 - length} 65 . 0 -\n"
    windows = from_bed(genome, bed.encode(), window=window)
    centre = 35 + length // 2
    wanted = slice(centre - window // 2, centre - window // 2 + window)
    assert windows.sequence.tolist() == [CONTIGS["chr2"][wanted], revcomp(CONTIGS["chr2"])[wanted]]
    assert windows.site.tolist() == [centre, 99 - centre]


def test_a_window_off_its_contig_is_reported_and_never_shortened(genome):
    bed = b"chr2 0 2\nchr2 1 3\nchr2 97 99\nchr2 98 100\nchr2 500 502\n"
    with pytest.warns(UserWarning, match="Left out 3 of 5 windows") as caught:
        windows = from_bed(genome, bed, window=4)
    assert caught[0].filename == __file__
    assert (windows.start.tolist(), windows.end.tolist()) == ([0, 96], [4, 100])
    assert "skipped 3 windows that run off their contig" in repr(windows)


def test_names_that_do_not_match_are_shown_from_both_sides(genome):
    with pytest.raises(
        ValueError, match=r"peaks.bed has 'I', 'II', but .* has 'chr1', 'chr2'\."
    ) as e:
        from_bed(genome, b"I 0 5\nII 0 5\n", ignore_missing=True)
    assert f"Genome({str(genome.path)!r}, aliases={{'I': " in str(e.value)
    assert "ignore_missing" not in str(e.value)
    with pytest.raises(ValueError, match=r"has 'MT', but.*ignore_missing"):
        from_bed(genome, b"chr1 0 5\nMT 0 5\n")
    windows = from_bed(genome, b"chr1 0 5\nMT 0 5\n", ignore_missing=True)
    assert (len(windows), windows.skipped) == (1, {"intervals on contigs that the genome lacks": 1})


@pytest.mark.parametrize("form", BED_FORMS)
def test_bed_as_people_save_it(genome, form):
    frame = from_bed(genome, BED_FORMS[form](CLEAN)).to_frame()
    assert frame[["seqid", "start", "end", "strand", "name", "group"]].to_numpy().tolist() == [
        ["chr1", 0, 10, "+", "a#1", "chr1"],
        ["chr2", 90, 100, "-", "b", "chr2"],
        ["chr1", 5, 8, ".", "b", "chr1"],
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        *((form(CLEAN), cause) for cause, form in UNREADABLE_FORMS.items()),
        (b"Peaks\n" + CLEAN, "line 1: .*title"),
        (CLEAN.replace(b"\t", b","), "line 1: .*tabs or spaces"),
        (b"#\nchr1\t1e+05\t2e+05\n", "line 2: the start must be a whole number"),
        (b"chr1\t-1\t5\n", "whole number"),
        ("chr1\t1\t5²\n".encode(), "the end must be a whole number"),
        (b"chr1\t1\t" + b"9" * 30, "whole number"),
        (b"chr1\t9\t5\n", "past the end"),
        (b"chr1\t5\t5\n", "holds no base"),
        (b"chr1\t1\t5\t-\n", "column 6"),
        (b"chr1\t1\t5\tx\t0\t-1\n", "strand must be"),
        (CLEAN[:-4], "line 3: only some lines have a strand"),
        (b"chrom,start,end\nchr1,1,5\n", "looks like CSV"),
        (b"##fileformat=VCFv4.2\nchr1\t5\t77\tA\tG\t9\t.\t.\n", "looks like VCF"),
        (b"chr1\t5\t.\tA\tG\t9\tPASS\t.\n", "looks like VCF"),
        (b">chr1\nACGT\n", "looks like FASTA"),
        (b"chr1\t1 100\t1 200\n", "whole number"),
        (b"chr1\t1\t5\tx\t-\t7.5\n", "column 6"),
        (b"chr1\t1\t5\tRen\xe9\n", "not UTF-8"),
        (b"chr\tstart\tend\tlength\tabs_summit\nchr1\t1\t5\t5\t3\n", "count from 1"),
        (b"track\t1\t5\n", "has 'track'"),
    ],
)
def test_bad_bed_is_named(genome, data, cause):
    with pytest.raises(ValueError, match=f"peaks.bed.*({cause})"):
        from_bed(genome, data)


def test_windows_join_select_and_go_back_to_bed(genome, tmp_path):
    both = from_bed(genome, CLEAN) + from_bed(genome, b"chr2\t0\t4\t=my peak\n", label=0)
    assert both.label.tolist() == [1, 1, 1, 0]
    assert both[both.seqid == "chr2"].name.tolist() == ["b", "=my peak"]
    both.to_bed(bed := tmp_path / "both.bed")
    assert bed.read_text().splitlines()[-1] == "chr2\t0\t4\t%3Dmy%20peak\t0\t."
    assert interval_windows(genome, bed).sequence.tolist() == both.sequence.tolist()
    with pytest.raises(TypeError, match=r"windows\.sequence"):
        list(both)


@pytest.mark.parametrize(
    ("line", "name", "strand"),
    [
        ("chr1\t10\t20 a 0 -", "a", "-"),
        ("chr1 10 20\ta\t0\t-", "a", "-"),
        ("chr1\t10\t20\ta 0\t-", "a", "-"),
        ("chr1\t10\t20\t\ta\t0\t-", "a", "-"),
        ("chr1\t10\t20\tmy best peak\t0\t-", "my best peak", "-"),
        ("chr1\t10\t20\tA vs - B", "A vs - B", "."),
        ("chr1\t10\t20\t\t0\t-", ".", "-"),
        ("chr1\t10\t20\t15.2\t1.5\tchr1:12-14", "15.2", "."),
        ("chr1\t10\t20\ta\t0\t7.5\t3", "a", "."),
        ("chr1\t10.0\t20.0\ta\t0\t*", "a", "."),
        ("# by Ren\xe9\n1\t10\t20", ".", "."),
    ],
)
def test_separators_and_custom_columns(genome, line, name, strand):
    frame = from_bed(genome, line.encode("latin-1")).to_frame()
    assert frame.iloc[0, :6].tolist() == ["chr1", 10, 20, strand, 14 + (strand != "-"), name]


def test_an_interval_without_bases_is_counted(genome):
    windows = from_bed(genome, b"chr1 5 5\nchr1 5 9\n")
    assert (len(windows), windows.skipped) == (1, {"intervals that hold no base": 1})


@pytest.mark.parametrize(
    ("rest", "site"),
    [
        (".\t7.1\t9.2\t5.5\t10", 110),
        ("-\t7\t-1\t-1\t10", 110),
        (". 7.1 1e-9 5.5 0", 100),
        (".\t\t9.2\t5.5\t10.0", 110),
        (".\t7.1\t9.2\t5.5\t-1", 150),
        (".\t7.1\t9.2\t5.5", 150),  # broadPeak
        (".\t7.1\t9.2\t5.5\t900", 150),
        ("+\t100\t200\t0\t10", 150),  # BED9 and a count
        ("+\t0\t0\t0\t1\t100,\t0,", 150),
    ],
)
def test_a_window_is_centred_on_the_summit_of_a_narrow_peak(genome, rest, site):
    bed = f"chr1\t100\t200\tp\t0\t{rest}\n".encode()
    windows = from_bed(genome, bed, window=21)
    assert (windows.site[0], windows.start[0]) == (site, site - 10)
    assert from_bed(genome, bed).start.tolist() == [100]


@pytest.mark.parametrize("summit", ["\t101", "\tNA", ""])
def test_a_bad_summit_is_named(genome, summit):
    line = "chr1\t100\t200\tp\t0\t.\t7.1\t9.2\t5.5"
    with pytest.raises(ValueError, match="line 3: the summit must be"):
        from_bed(genome, f"{line}\t5\n{line}\t6\n{line}{summit}\n".encode(), window=10)


def test_intervals_as_a_data_frame(genome):
    expected = from_bed(genome, CLEAN).to_frame()
    headerless = pd.read_csv(io.BytesIO(CLEAN), sep="\t", header=None)
    shuffled = pd.DataFrame(
        {
            "Strand": pd.Categorical(["+", "-", None]),
            "End": [10.0, 100.0, 8.0],
            "Chromosome": [1, 2, 1],
            "name": ["a#1", "b", "b"],
            "Start": [0, 90, 5],
        },
        index=[7, 7, 3],
    )
    for frame in (headerless, shuffled, expected):
        assert interval_windows(genome, frame).to_frame().equals(expected)
    peaks = pd.DataFrame({"#chrom": "chr1", "start": 100, "end": 200, "peak": [10, None, -1]})
    assert interval_windows(genome, peaks, window=5).site.tolist() == [110, 150, 150]
    with pytest.raises(ValueError, match="row 0: the summit must be an offset"):
        interval_windows(genome, peaks.assign(peak=110), window=5)
    for frame, cause in [
        (shuffled.drop(columns="End"), "needs one column for the end.*'Strand'"),
        (shuffled.assign(Start=[0, None, 5]), "row 1: the start must be a whole number"),
        (shuffled.assign(Strand=1), "row 0: the strand must be"),
        (shuffled[:0], "is empty"),
        (shuffled.assign(abs_summit=7), "count from 1"),
        (shuffled.rename(columns={"Chromosome": "seqnames"}).assign(width=11), "count from 1"),
    ]:
        with pytest.raises(ValueError, match=f"The data frame.*{cause}"):
            interval_windows(genome, frame)


def test_a_runaway_name_is_not_repeated_in_the_error(genome):
    with pytest.raises(ValueError, match="holds no base") as error:
        from_bed(genome, b"c" * 100_000 + b" 5 5\n")
    assert len(str(error.value)) < 500
