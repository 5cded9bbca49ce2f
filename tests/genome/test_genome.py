import gzip
import io
import multiprocessing
import os
import pickle
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from Bio import bgzf
from hypothesis import given
from hypothesis import strategies as st

from seqsvm.genome import Genome, _copy, interval_windows, matched_negatives
from tests.genome.naive import cut, random_dna, write_fasta

CLEAN = b">a one\nACGTAC\nGGTT\n>b\nTTGCA\n"


def bgzipped(data):
    writer = bgzf.BgzfWriter(fileobj=(buffer := io.BytesIO()))
    buffer.close = lambda: None
    writer.write(data)
    writer.close()
    return buffer.getvalue()


# Forms in which people save any text file.
SAVED_FORMS = {
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "no last newline": lambda data: data.rstrip(),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n\t\t\n\n"),
    "trailing spaces": lambda data: data.replace(b"\n", b"  \n"),
    "comments": lambda data: b"# made today\n" + data + b"# the end\n",
    "gzip": gzip.compress,
    "bgzip": bgzipped,
}
UNREADABLE_FORMS = {
    "UTF-16": lambda data: data.decode().encode("utf-16"),
    "UTF-16|NUL": lambda data: data.decode().encode("utf-16-le"),
    "truncated": lambda data: gzip.compress(data)[:-12],
    "empty": lambda data: b"",
}
FASTA_FORMS = {
    **SAVED_FORMS,
    "lower case": lambda data: data.lower(),
    "RNA": lambda data: data.replace(b"T", b"U"),
    "uneven wrapping": lambda data: data.replace(b"GT", b"G\nT"),
}


@pytest.mark.parametrize("form", FASTA_FORMS)
def test_a_genome_as_people_save_it(tmp_path, form):
    (path := tmp_path / "genome").write_bytes(FASTA_FORMS[form](CLEAN))
    with Genome(path) as genome:
        texts = {name: genome.fetch(name, 0, n) for name, n in genome.lengths.items()}
    assert texts == {"a": "ACGTACGGTT", "b": "TTGCA"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        *((form(CLEAN), cause) for cause, form in UNREADABLE_FORMS.items()),
        (b">a\nAC\n>a\nGT\n", "repeats the name 'a'"),
        (b">a\nAC\n>\nGT\n", "record 2 has no name"),
        (b">a\nAC--GT\n", "line 2.*alignment"),
        (b">a\nACGT\n>g2\nSequence unavailable\n", "Record 'g2' is not DNA"),
        (b"sequence,label\nACGT,1\n", "looks like CSV"),
        (b"##fileformat=VCFv4.3\n#CHROM\tPOS\n", "looks like VCF"),
        (b"chr1\t0\t10\n", "looks like BED"),
        (b">p\nMKVLFWEEHIPQSDRLLMKVF\n", "protein"),
    ],
)
def test_a_bad_genome_is_named_and_leaves_no_copy(tmp_path, monkeypatch, data, cause):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (path := tmp_path / "bad.fa").write_bytes(data)
    with pytest.raises(ValueError, match=f"bad.fa.*({cause})"):
        Genome(path)
    assert list(tmp_path.iterdir()) == [path]


def test_no_index_is_read_or_written_beside_the_file(tmp_path):
    (path := tmp_path / "genome.fa").write_bytes(CLEAN)
    (stale := tmp_path / "genome.fa.fai").write_text("a\t9\t3\t9\t10\n")
    tmp_path.chmod(0o555)
    try:
        with Genome(path) as genome:
            assert genome.fetch("a", 4, 9) == "ACGGT"
    finally:
        tmp_path.chmod(0o755)
    assert sorted(tmp_path.iterdir()) == [path, stale]
    assert stale.read_text() == "a\t9\t3\t9\t10\n"


def test_the_copy_goes_when_the_genome_is_closed_or_dropped(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (path := tmp_path / "genome.fa").write_bytes(CLEAN)
    closed, dropped = Genome(path), Genome(path)
    assert len(list(tmp_path.iterdir())) == 3
    closed.close()
    del dropped
    assert list(tmp_path.iterdir()) == [path]
    with pytest.raises(ValueError, match="closed"):
        closed.fetch("a", 0, 1)


@given(line=st.integers(1, 12), length=st.integers(1, 25), strand=st.sampled_from("+-."))
def test_every_interval_is_its_slice(tmp_path_factory, line, length, strand):
    contigs = {"a": random_dna(length, 1), "b": random_dna(length, 2, "ACGTacgtNRY")}
    path = write_fasta(tmp_path_factory.getbasetemp() / "slices.fa", contigs)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_copy, "_READ_AT_ONCE", line)
        genome = Genome(path)
    for name in contigs:
        for end in range(1, length + 1):
            for start in range(end):
                expected = cut(contigs, name, start, end, strand)
                assert genome.fetch(name, start, end, strand) == expected
    for start, end in [(-1, 1), (0, length + 1), (1, 1)]:
        with pytest.raises(ValueError, match="is no interval of 'a'"):
            genome.fetch("a", start, end)


@given(start=st.integers(-12, 14), length=st.integers(0, 25))
def test_codes_are_unknown_off_the_contig(tmp_path_factory, start, length):
    contigs = {"a": "GGGGG", "chr2": "ACgtNRTTAC", "c": "CCCCC"}
    genome = Genome(write_fasta(tmp_path_factory.getbasetemp() / "codes.fa", contigs))

    def by_hand(text):
        letters = [
            text[i].upper() if 0 <= i < len(text) else "N" for i in range(start, start + length)
        ]
        return ["ACGT".index(letter) if letter in "ACGT" else 4 for letter in letters]

    assert genome.codes("2", start, start + length).tolist() == by_hand(contigs["chr2"])
    rows = genome.window_codes(contigs, [start] * 3, length)
    assert rows.tolist() == [by_hand(text) for text in contigs.values()]
    assert genome.codes("chr2").tolist() == [0, 1, 2, 3, 4, 4, 3, 3, 0, 1]


def count_wrong_fetches(genome, text, seed):
    starts = np.random.default_rng(seed).integers(len(text) - 50, size=3000).tolist()
    return sum(genome.fetch("a", at, at + 50) != text[at : at + 50] for at in starts)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_workers_and_threads_read_right_and_delete_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    text = random_dna(100_000)
    genome = Genome(write_fasta(tmp_path / "genome.fa", {"a": text}))

    def work(seed):
        with genome:
            sys.exit(count_wrong_fetches(genome, text, seed) > 0)

    fork = multiprocessing.get_context("fork")
    workers = [fork.Process(target=work, args=(seed,)) for seed in range(3)]
    for worker in workers:
        worker.start()
    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(partial(count_wrong_fetches, genome, text), range(3))) == 0
    for worker in workers:
        worker.join()
    assert [worker.exitcode for worker in workers] == [0, 0, 0]
    assert len(list(tmp_path.glob("seqsvm-*"))) == 1


def test_a_pickle_shares_the_copy_and_outlives_it(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    path = write_fasta(tmp_path / "genome.fa", {"a": "ACGT" * 5000})
    genome = Genome(path, aliases={"first": "a"})
    path.unlink()
    stored = pickle.dumps(genome)
    assert len(stored) < 2000
    pickle.loads(stored).close()
    twin = pickle.loads(stored)
    assert genome.fetch("a", 1, 4) == "CGT"
    genome.close()
    assert twin.fetch("first", 1, 4) == "CGT"
    assert not list(tmp_path.iterdir())


def test_without_the_copy_a_pickle_reads_the_same_file_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "genome.fa").write_bytes(CLEAN)
    with Genome("genome.fa") as genome:
        stored = pickle.dumps(genome)
    monkeypatch.chdir(tmp_path.parent)
    path.unlink()
    twin = pickle.loads(stored)
    with pytest.raises(FileNotFoundError, match="all machines share"):
        twin.fetch("b", 0, 3)
    path.write_bytes(CLEAN.replace(b"TTGCA", b"TAGCA"))
    with pytest.raises(ValueError, match="has changed"):
        twin.fetch("b", 0, 3)
    path.write_bytes(CLEAN)
    assert twin.fetch("b", 0, 3) == "TTG"


def test_windows_in_the_place_of_the_genome_are_explained(tmp_path):
    fasta = write_fasta(tmp_path / "genome.fa", {"a": random_dna(200, 0)})
    (bed := tmp_path / "peaks.bed").write_text("a\t10\t30\n")
    with pytest.raises(TypeError, match=r"got Windows\. In a call, the genome comes before"):
        matched_negatives(interval_windows(fasta, bed), fasta)
