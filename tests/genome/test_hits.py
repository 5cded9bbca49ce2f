import gzip
import math
from types import SimpleNamespace
from urllib.parse import unquote

import numpy as np
import pytest

from seqsvm.genome import _hits, interval_windows, scan
from tests.genome.naive import Checksum, bedtools, random_dna, write_fasta

CONTIGS = {"chr2": random_dna(500, 1), "chr1": random_dna(400, 2)}


@pytest.fixture
def fasta(tmp_path):
    return write_fasta(tmp_path / "genome.fa", CONTIGS)


@pytest.fixture
def hits(fasta, monkeypatch):
    monkeypatch.setattr(_hits, "_ROWS_AT_ONCE", 7)
    return scan(Checksum(), fasta, window=20, motif="GT", motif_offset=6, threshold=-0.5)


def test_columns_rows_and_the_frame_agree(hits):
    frame = hits.to_frame()
    assert list(frame) == ["seqid", "start", "end", "strand", "score", "site"]
    assert list(frame.itertuples(index=False)) == list(hits)
    assert hits[-1] == list(hits)[-1]
    assert list(hits[hits.strand == "-"]) == [hit for hit in hits if hit.strand == "-"]
    assert hits[:0].to_frame().shape == (0, 6)


def test_bedtools_reads_the_scored_windows_from_our_bed(hits, fasta, tmp_path):
    hits.to_bed(bed := tmp_path / "hits.bed")
    texts = [row[1] for row in bedtools("getfasta", "-s", "-tab", "-fi", fasta, "-bed", bed)]
    assert Checksum().decision_function(texts).tolist() == hits.score.tolist()
    for row, hit in zip(bedtools("intersect", "-u", "-a", bed, "-b", bed), hits, strict=True):
        assert float(row[3].removeprefix("score=")) == pytest.approx(hit.score, rel=1e-5)
        assert int(row[4]) == round(1000 / (1 + math.exp(-hit.score)))
        assert CONTIGS[row[0]][int(row[6]) : int(row[7])] == {"+": "G", "-": "C"}[row[5]]
    hits.to_bed(packed := tmp_path / "hits.bed.gz")
    assert gzip.decompress(packed.read_bytes()) == bed.read_bytes()


def test_a_probability_is_the_bed_score_in_thousandths(fasta, tmp_path):
    model = Checksum()
    model.predict_proba = lambda X: np.tile([0.25, 0.75], (len(X), 1))
    scan(model, fasta, window=20).to_bed(bed := tmp_path / "hits.bed")
    assert {line.split("\t")[4] for line in bed.read_text().splitlines()} == {"750"}


def test_each_strand_gets_a_bedgraph_of_sites(hits, tmp_path):
    paths = {"+": tmp_path / "plus.bedgraph", "-": tmp_path / "minus.bedgraph"}
    hits.to_bedgraph(*paths.values())
    for strand, path in paths.items():
        (track,), *rows = (line.split("\t") for line in path.read_text().splitlines())
        assert track == f'track type=bedGraph name="{path.name}"'
        assert [(s, int(a), int(b), float(score)) for s, a, b, score in rows] == [
            (hit.seqid, hit.site, hit.site + 1, hit.score) for hit in hits if hit.strand == strand
        ]
        assert bedtools("merge", "-i", path)  # it refuses a file that is not sorted
    with pytest.raises(ValueError, match="a file of its own"):
        hits.to_bedgraph(paths["+"], paths["+"])


def test_one_strand_needs_one_bedgraph(hits, tmp_path):
    hits[hits.strand == "-"].to_bedgraph(path := tmp_path / 'a "b".bg')
    track, *lines = path.read_text().splitlines()
    assert (track, len(lines)) == ('track type=bedGraph name="a__b_.bg"', sum(hits.strand == "-"))
    with pytest.raises(ValueError, match="both strands"):
        hits.to_bedgraph(path)


@pytest.mark.parametrize(("max_gap", "by_strand"), [(0, False), (9, False), (0, True)])
@pytest.mark.parametrize("at_once", [3, 2**17])
def test_loci_are_those_of_bedtools_with_their_best_hit(
    hits, tmp_path, max_gap, by_strand, at_once, monkeypatch
):
    monkeypatch.setattr(_hits, "_HITS_AT_ONCE", at_once)
    bed, merged = tmp_path / "hits.bed", []
    for part in (hits[hits.strand == strand] for strand in "+-") if by_strand else [hits]:
        part.to_bed(bed)  # bedtools merge -s leaves some overlapping intervals apart
        merged += bedtools("merge", "-i", bed, "-d", max_gap, "-c", 1, "-o", "count")
    loci = hits[hits.score.argsort()].merge(max_gap, by_strand=by_strand)
    assert sorted([x.seqid, str(x.start), str(x.end), str(x.n_hits)] for x in loci) == sorted(
        merged
    )
    assert 1 < len(loci) < len(hits)
    for locus in loci:
        inside = (hits.seqid == locus.seqid) & (hits.start >= locus.start) & (hits.end <= locus.end)
        inside &= (hits.strand == locus.strand) | (not by_strand)
        best = max(hits[inside], key=lambda hit: hit.score)
        assert (locus.score, locus.site, locus.strand) == (best.score, best.site, best.strand)
    assert list(loci.to_frame().itertuples(index=False)) == list(loci)
    loci.to_bed(bed)
    assert [int(row[6]) for row in bedtools("intersect", "-u", "-a", bed, "-b", bed)] == [
        *loci.site
    ]
    assert bedtools("merge", "-i", bed)  # it refuses a file that is not sorted
    assert list(hits[:0].merge()) == []


def test_a_regressors_values_are_spread_over_the_bed_scores(fasta, tmp_path):
    model = SimpleNamespace(predict=lambda X: [50 + text.count("G") for text in X])
    hits = scan(model, fasta, window=4)
    hits.to_bed(bed := tmp_path / "hits.bed")
    shades = [int(line.split("\t")[4]) for line in bed.read_text().splitlines()]
    assert shades == (250 * (hits.score - 50)).tolist()


def test_any_name_stays_text_and_is_read_back(tmp_path):
    unsafe = ["=1+1", "@SUM(A1)", "-2", "+3", "#x", "!x", '"q', "track1", "Chrom", "%41", "a\x1bb"]
    safe = ["007", "NA", "1e5", "$x^2$", "chromosome1", "gi|1|é", "a%20b"]
    fasta = write_fasta(tmp_path / "odd.fa", dict.fromkeys(unsafe + safe, "ACGTA"))
    hits = scan(Checksum(), fasta, window=5, threshold=-1)[::2]
    assert hits.to_frame()["seqid"].tolist() == unsafe + safe
    hits.to_bed(bed := tmp_path / "odd.bed")
    written = [row[0] for row in bedtools("merge", "-i", bed)]
    assert written[len(unsafe) :] == safe
    assert [unquote(name) for name in written[: len(unsafe)]] == unsafe
    assert all(name[0] in "%a" and name.isprintable() for name in written[: len(unsafe)])
    assert interval_windows(fasta, bed).seqid.tolist() == unsafe + safe


@pytest.mark.parametrize("name", ["track.bw", "track.bigWig", "loci.bb", "loci.bigBed"])
def test_text_is_not_written_under_the_name_of_a_binary_format(hits, tmp_path, name):
    (folder := tmp_path / "out").mkdir()
    for write in (
        hits.merge().to_bed,
        hits[hits.strand == "+"].to_bedgraph,
        lambda minus: hits.to_bedgraph(folder / "plus.bedgraph", minus),
    ):
        with pytest.raises(ValueError, match="as bigWig or bigBed"):
            write(folder / name)
    assert not list(folder.iterdir())
