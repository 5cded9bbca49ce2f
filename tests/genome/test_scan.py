import gzip
import os
import subprocess
import sys
import tracemalloc
from unittest import mock

import joblib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from seqsvm import KmerEncoder, OneHotEncoder, PlattSVC, SoftVotingEnsemble, TwinSVC
from seqsvm.genome import Genome, _scan, scan
from tests.genome.naive import Checksum, random_dna, revcomp, windows_by_hand, write_fasta

EVERYTHING = -np.inf
CONTIGS = {
    "masked": random_dna(700, 1, "ACGTacgt"),
    "tiny": "ACG",
    "gappy": "N" * 15 + random_dna(90, 2) + "n" * 40 + random_dna(200, 3, "ACGTNNRY"),
    "exact": random_dna(12, 4),
}


@pytest.fixture(scope="module")
def fasta(tmp_path_factory):
    return write_fasta(tmp_path_factory.mktemp("scan") / "genome.fa", CONTIGS)


def fitted(classifier, encoder=None, labels=(0, 1)):
    X = [random_dna(12, seed) for seed in range(60)]
    y = [labels[text[:6].count("G") > 1] for text in X]
    return make_pipeline(encoder or OneHotEncoder(), classifier).fit(X, y)


def places(hits):
    return [(hit.seqid, hit.start, hit.end, hit.strand, hit.site) for hit in hits]


@settings(max_examples=150)
@given(
    texts=st.lists(st.text("ACGTacgtNR", min_size=1, max_size=70), min_size=1, max_size=4),
    window=st.integers(1, 12),
    step=st.integers(1, 15) | st.just(1),
    motif=st.sampled_from(["", "", "G", "AT", "GT"]),
    offset=st.integers(0, 11),
    chunk=st.integers(1, 90),
)
def test_any_geometry_gives_the_windows_sliced_by_hand(
    tmp_path_factory, texts, window, step, motif, offset, chunk
):
    motif = motif[:window]
    offset = min(offset, window - max(len(motif), 1))
    contigs = {"first": "ACGT", **{f"c{i}": text for i, text in enumerate(texts)}}
    path = write_fasta(tmp_path_factory.getbasetemp() / "any.fa", contigs, width=7)
    options = {"step": step, "motif": motif or None, "motif_offset": offset, "batch_size": 5}
    with mock.patch.object(_scan, "_CHUNK_BASES", chunk):
        hits = scan(Checksum(), path, window=window, threshold=EVERYTHING, **options)
    expected = windows_by_hand(contigs, window, step, motif, offset)
    assert places(hits) == [row[:5] for row in expected]
    assert hits.score.tolist() == Checksum().decision_function([r[5] for r in expected]).tolist()
    assert hits.n_scored == len(expected)


def test_scores_are_the_models_own(fasta, monkeypatch):
    monkeypatch.setattr(_scan, "_CHUNK_BASES", 101)
    X = [row[5] for row in windows_by_hand(CONTIGS, 12)]
    svm, logistic = fitted(SVC()), fitted(LogisticRegression())
    hits = scan(svm, fasta, window=12, threshold=EVERYTHING)
    np.testing.assert_allclose(hits.score, svm.decision_function(X), atol=1e-12)
    hits = scan(logistic, fasta, window=12, threshold=0)
    np.testing.assert_allclose(hits.score, logistic.predict_proba(X)[:, 1], atol=1e-6)
    n_windows = sum(2 * max(len(text) - 11, 0) for text in CONTIGS.values())
    assert hits.skipped == {
        "windows that are more than half unknown": n_windows - len(X),
        "contigs shorter than a window": 1,
    }


@pytest.mark.parametrize("options", [{}, {"step": 7}, {"motif": "gu", "motif_offset": 3}])
def test_the_reverse_complement_gives_the_mirrored_hits(fasta, tmp_path, options):
    mirror = write_fasta(tmp_path / "mirror.fa", {n: revcomp(t) for n, t in CONTIGS.items()})
    expected = set()
    for seqid, start, end, strand, score, site in scan(Checksum(), fasta, window=12, **options):
        n = len(CONTIGS[seqid])
        expected.add((seqid, n - end, n - start, "+-"[strand == "+"], score, n - 1 - site))
    assert len(expected) > 10
    assert set(scan(Checksum(), mirror, window=12, **options)) == expected


def test_hits_are_what_the_model_predicts_or_what_reaches_the_threshold(fasta):
    every = scan(Checksum(), fasta, window=12, threshold=EVERYTHING)
    assert list(scan(Checksum(), fasta, window=12)) == list(every[every.score > 0.5])
    third_best = np.sort(every.score)[-3]
    assert len(scan(Checksum(), fasta, window=12, threshold=third_best)) == 3
    assert list(scan(Checksum(), fasta, window=12, threshold=2)) == []
    assert list(scan(Checksum(), fasta, window=5000)) == []


@pytest.mark.parametrize("svm", [PlattSVC(), TwinSVC(), SoftVotingEnsemble([("a", TwinSVC())])])
@pytest.mark.parametrize("pos_label", [0, 1])
def test_our_models_find_their_predicted_hits_in_one_pass(fasta, monkeypatch, svm, pos_label):
    model, rows = fitted(svm), windows_by_hand(CONTIGS, 12)
    predicted = model.predict([row[5] for row in rows])
    expected = [row[:5] for row, label in zip(rows, predicted, strict=True) if label == pos_label]
    monkeypatch.setattr(type(svm), "predict", None)
    assert 0 < len(expected) < len(rows)
    assert places(scan(model, fasta, window=12, pos_label=pos_label)) == expected


def test_the_positive_class_is_never_guessed(fasta):
    model = fitted(SVC(), labels=("other", "G-rich"))
    with pytest.raises(ValueError, match="pos_label"):
        scan(model, fasta, window=12)
    X = np.array([row[5] for row in windows_by_hand(CONTIGS, 12)])
    expected = -model.decision_function(X[model.predict(X) == "G-rich"])
    np.testing.assert_allclose(scan(model, fasta, window=12, pos_label="G-rich").score, expected)


def test_a_window_with_no_word_to_count_does_not_end_the_scan(fasta):
    model = fitted(SVC(), KmerEncoder(k=4))
    rows = windows_by_hand(CONTIGS, 12)
    words = [max(r[5].translate(str.maketrans("RY", "NN")).split("N"), key=len) for r in rows]
    scorable = [row for row, word in zip(rows, words, strict=True) if len(word) >= 4]
    with pytest.warns(UserWarning, match=f"Left out {len(rows) - len(scorable)} windows"):
        hits = scan(model, fasta, window=12, threshold=EVERYTHING)
    assert places(hits) == [row[:5] for row in scorable]
    np.testing.assert_allclose(hits.score, model.decision_function([r[5] for r in scorable]))


def test_a_models_own_faults_are_not_hidden(fasta):
    with pytest.raises(ValueError, match=r"13.*12|12.*13"):
        scan(make_pipeline(FunctionTransformer(), fitted(SVC())), fasta, window=13)
    model = Checksum()
    model.decision_function = lambda X: np.full(len(X), np.nan)
    with pytest.raises(ValueError, match="NaN"):
        scan(model, fasta, window=12, threshold=0)
    with pytest.raises(NotFittedError):
        scan(make_pipeline(OneHotEncoder(), SVC()), fasta, window=12)
    with pytest.raises(TypeError, match="fitted classifier"):
        scan(fasta, model, window=12)


def test_a_model_brings_its_window_length_and_refuses_another(fasta):
    model = fitted(SVC(), KmerEncoder(2))
    assert list(scan(model, fasta)) == list(scan(model, fasta, window=12)) != []
    with pytest.raises(ValueError, match=r"windows of 12 bases.*window=20"):
        scan(model, fasta, window=20)
    with pytest.raises(ValueError, match="needs a motif_offset"):
        scan(model, fasta, motif="GT")
    with pytest.raises(ValueError, match="does not know the length"):
        scan(model.fit(["ACGT", "ACGTT"], [0, 1]), fasta)


class Donors(Checksum):
    window_length_, motifs_, motif_offset_ = 12, ("GC", "GT"), 4


@pytest.mark.parametrize(
    ("options", "motifs", "offset"),
    [
        ({}, ("GC", "GT"), 4),
        ({"motif_offset": 4}, ("GC", "GT"), 4),
        ({"motif": "gu"}, "GT", 4),
        ({"window": 12, "motif": "GC", "motif_offset": 4}, "GC", 4),
        ({"motif": "AGTA", "motif_offset": 3}, "AGTA", 3),
    ],
)
def test_a_model_brings_its_motifs(fasta, options, motifs, offset):
    hits = scan(Donors(), fasta, threshold=EVERYTHING, **options)
    assert places(hits) == [row[:5] for row in windows_by_hand(CONTIGS, 12, 1, motifs, offset)]
    assert len(hits)


@pytest.mark.parametrize(
    "options",
    [{"motif": "AG"}, {"motif_offset": 0}]
    + [{"motif": "GT", "motif_offset": offset} for offset in (0, 2, 3, 5)],
)
def test_a_motif_that_contradicts_the_model_is_refused(fasta, options):
    with pytest.raises(ValueError, match="GC or GT at offset 4"):
        scan(Donors(), fasta, **options)


@pytest.mark.parametrize("strand", "+-")
def test_one_strand_on_request(fasta, strand):
    both = scan(Checksum(), fasta, window=12, step=5)
    one = scan(Checksum(), fasta, window=12, step=5, strand=strand)
    assert list(one) == list(both[both.strand == strand]) != []


def test_a_strand_blind_model_scores_each_window_once(fasta):
    model = fitted(SVC(), KmerEncoder(2, canonical=True))
    one, both = (scan(model, fasta, threshold=EVERYTHING, strand=s) for s in (None, "both"))
    assert places(one) == places(both[both.strand == "+"])
    assert 2 * one.n_scored == both.n_scored
    at_motif = scan(model, fasta, threshold=EVERYTHING, motif="GT", motif_offset=3)
    assert set(at_motif.strand) == {"+", "-"}


def test_a_regressor_scores_every_window_or_those_that_reach_the_threshold(fasta):
    model, X = fitted(Ridge(), labels=(-5, 20)), [row[5] for row in windows_by_hand(CONTIGS, 12)]
    hits = scan(model, fasta)
    np.testing.assert_allclose(hits.score, model.predict(X), atol=1e-12)
    assert places(scan(model, fasta, threshold=10)) == places(hits[hits.score >= 10]) != []


@pytest.mark.parametrize("classifier", [PlattSVC(), LogisticRegression()])
def test_log_odds_give_the_same_hits(fasta, classifier):
    model = fitted(classifier)
    hits, exact = scan(model, fasta), scan(model, fasta, scale="log_odds")
    assert places(exact) == places(hits) != []
    np.testing.assert_allclose(1 / (1 + np.exp(-exact.score)), hits.score, rtol=1e-6)
    assert len(scan(model, fasta, scale="log_odds", threshold=1.5)) == sum(exact.score >= 1.5)


class Recorder(Checksum):
    def __init__(self):
        self.sizes = []

    def predict(self, X):
        self.sizes.append(len(X))
        return np.zeros(len(X), int)


def test_short_contigs_share_bounded_batches_in_one_pass(tmp_path):
    path = write_fasta(tmp_path / "reads.fa", {f"r{i}": "ACGTTGCAAC" for i in range(1000)})
    scan(model := Recorder(), path, window=8)
    assert model.sizes == [3000, 3000]


def test_memory_does_not_grow_with_the_genome(tmp_path):
    peaks = []
    for megabases in (0.01, 6, 24):
        path = tmp_path / "long.fa"
        path.write_text(">one_line\n" + random_dna(1000) * int(1000 * megabases))
        tracemalloc.start()
        scan(Recorder(), path, window=140, step=500)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 4e6


def test_processes_give_the_same_hits(fasta, monkeypatch):
    monkeypatch.setattr(_scan, "_CHUNK_BASES", 40)
    assert list(scan(Checksum(), fasta, window=12, n_jobs=2)) == list(
        scan(Checksum(), fasta, window=12)
    )


class ProcessId(Checksum):
    def decision_function(self, X):
        return np.full(len(X), os.getpid())


def test_a_dask_cluster_does_the_work_and_gives_the_same_hits(fasta, monkeypatch, dask_client):
    monkeypatch.setattr(_scan, "_CHUNK_BASES", 40)
    model = fitted(SVC())
    with joblib.parallel_config(backend="dask"):
        spread = scan(model, fasta, window=12)
        processes = set(scan(ProcessId(), fasta, window=12).score)
    assert list(spread) == list(scan(model, fasta, window=12))
    assert processes == set(dask_client.run(os.getpid).values())


def test_gzip_a_genome_object_and_a_progress_bar(fasta, tmp_path, capsys):
    expected = list(scan(Checksum(), fasta, window=12))
    assert capsys.readouterr().err == ""
    packed = tmp_path / "genome.fa.gz"
    packed.write_bytes(gzip.compress(fasta.read_bytes().replace(b"\n", b"\r\n")))
    with Genome(packed) as genome:
        assert list(scan(Checksum(), genome, window=12, progress=True)) == expected
    assert "100%" in capsys.readouterr().err


def test_a_fault_at_the_end_of_the_file_shows_before_any_scoring(tmp_path):
    path = tmp_path / "twice.fa"
    path.write_text(f">a\n{random_dna(70_000)}\n>a\nACGT\n")
    with pytest.raises(ValueError, match="record 2 repeats the name 'a'"):
        scan(model := Recorder(), path, window=8)
    assert model.sizes == []


def test_a_file_that_changes_between_the_passes_is_refused(fasta, monkeypatch):
    monkeypatch.setattr(_scan, "contig_lengths", lambda *_: dict.fromkeys(CONTIGS, 700))
    with pytest.raises(ValueError, match="changed"):
        scan(Checksum(), fasta, window=12)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ValueError, match="is a pipe"):
        scan(Checksum(), tmp_path / "pipe", window=12)


@pytest.mark.parametrize(
    "options",
    [
        {"window": 0},
        {"step": 1.5},
        {"motif": "GNT"},
        {"motif": ""},
        {"motif_offset": 11, "motif": "GT"},
        {"motif_offset": 12},
        {"motif_offset": -1},
        {"threshold": np.nan},
        {"threshold": "0.5"},
        {"batch_size": 0},
        {"strand": "plus"},
        {"scale": "logit"},
    ],
)
def test_a_bad_argument_is_named(fasta, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        scan(Checksum(), fasta, **{"window": 12, **options})


def test_scan_needs_no_extra(fasta, tmp_path):
    script = (
        "import sys\n"
        "class Absent:\n"
        "    def find_spec(name, *_):\n"
        "        if name in ('pandas', 'pyfaidx', 'gffutils'): raise ModuleNotFoundError(name)\n"
        "sys.meta_path.insert(0, Absent)\n"
        "from sklearn.dummy import DummyClassifier\n"
        "from seqsvm.genome import scan\n"
        "model = DummyClassifier().fit(['A', 'C'], [0, 1])\n"
        "hits = scan(model, sys.argv[1], window=9, threshold=0)\n"
        "hits.to_bed(sys.argv[2]); hits.to_frame()"
    )
    command = [sys.executable, "-c", script, fasta, tmp_path / "hits.bed"]
    assert "'genome' extra" in subprocess.run(command, capture_output=True, text=True).stderr
    assert (tmp_path / "hits.bed").read_text().startswith("masked\t0\t9\t")


def test_long_windows_come_in_smaller_batches(tmp_path):
    path = write_fasta(tmp_path / "long.fa", {"c": random_dna(10_500)})
    scan(model := Recorder(), path, window=10_000)
    assert (max(model.sizes), sum(model.sizes)) == (420, 1002)


def test_a_percentage_is_no_threshold_for_a_probability(fasta):
    with pytest.raises(ValueError, match="at most 1; got 50"):
        scan(fitted(LogisticRegression()), fasta, window=12, threshold=50)
    assert not len(scan(fitted(SVC()), fasta, window=12, threshold=50))


def test_a_genome_keeps_its_file_when_the_current_folder_changes(tmp_path, monkeypatch):
    (other := tmp_path / "other").mkdir()
    write_fasta(tmp_path / "genome.fa", {"meant": random_dna(40, 0)})
    write_fasta(other / "genome.fa", {"namesake": random_dna(40, 1)})
    monkeypatch.chdir(tmp_path)
    genome = Genome("genome.fa")
    monkeypatch.chdir(other)
    assert set(scan(Checksum(), genome, window=20, threshold=-np.inf).seqid) == {"meant"}


def test_sequences_in_the_place_of_the_genome_are_explained():
    with pytest.raises(TypeError, match="path of a FASTA file; got list"):
        scan(Checksum(), ["ACGTACGT"], window=4)
