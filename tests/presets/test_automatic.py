import pickle

import numpy as np
import pytest
from Bio.Seq import reverse_complement
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import matthews_corrcoef, roc_auc_score

from seqsvm._scoring import Scorer, geometry_of
from seqsvm._sequence import decode, encode
from seqsvm._solvers.conjugate_gradient import Ridge
from seqsvm.datasets import load_splice_junctions
from seqsvm.kernels import GappedKmerKernel, WeightedDegreeKernel
from seqsvm.persistence import load_model, save_model
from seqsvm.presets import (
    make_hotspot_classifier,
    make_sequence_classifier,
    make_sequence_regressor,
)
from seqsvm.presets._automatic.mixture import _Folds, product_of
from seqsvm.presets._automatic.task import Task
from seqsvm.presets._threshold import best_threshold

MOTIF = "TTGACGGC"


def random_dna(n, length, rng):
    return np.array([decode(row) for row in rng.integers(4, size=(n, length))], dtype=object)


def plant(X, rows, rng, motif=MOTIF, at=None, either_strand=False):
    for row in np.flatnonzero(rows):
        start = rng.integers(len(X[row]) - len(motif)) if at is None else at
        word = reverse_complement(motif) if either_strand and rng.random() < 0.5 else motif
        X[row] = X[row][:start] + word + X[row][start + len(word) :]
    return X


def best_mcc(y, scores):
    return max(matthews_corrcoef(y, scores >= cut) for cut in np.unique(scores[y == 1]))


def test_the_solver_agrees_with_a_direct_solve_on_each_fold():
    rng = np.random.default_rng(0)
    X, mixture = random_dna(90, 30, rng), np.array([2.0, 0.5])
    kernels = [GappedKmerKernel(5, 3, 2), WeightedDegreeKernel(2)]
    weights, b = rng.integers(3, size=(90, 3)) * 1.0, rng.normal(size=(90, 1, 2))
    ridge = Ridge([product_of(kernel, encode(X)) for kernel in kernels], weights, mixture)
    x, K = ridge.solve(mixture, b, None, 1e-7), 2 * kernels[0](X) + 0.5 * kernels[1](X) + 1
    for fold, w in enumerate(weights.T):
        used = w > 0
        system = K[np.ix_(used, used)] + np.diag(1 / w[used])
        assert_allclose(x[used, fold], np.linalg.solve(system, b[used, 0]), atol=1e-4)
        assert not x[~used, fold].any()


def test_the_gradient_is_that_of_the_held_out_loss(monkeypatch):
    monkeypatch.setattr("seqsvm.presets._automatic.mixture._TOLERANCE", 1e-8)
    monkeypatch.setattr("seqsvm.presets._automatic.mixture._PULL", 0)
    rng, y = np.random.default_rng(0), np.arange(150) % 2
    X = encode(plant(random_dna(150, 30, rng), y, rng, "TTGAC"))
    keys = np.arange(150, dtype=np.uint64)
    task = Task(X, 2.0 * y[:, None] - 1, 0 * y, np.ones(150), keys, is_regression=True)
    folds = _Folds(task, [GappedKmerKernel(5, 4, 1), WeightedDegreeKernel(2)])
    variances = np.array([0.3, 0.6])
    trial = folds.fit(variances, None)
    rises = [
        folds.fit(variances * np.exp(step), None).loss - trial.loss for step in np.eye(2) / 1e3
    ]
    assert_allclose(folds.gradient(trial), 1e3 * np.array(rises), rtol=0.05)


@pytest.mark.parametrize(
    ("planting", "chosen"),
    [
        ({"either_strand": True}, "strand: no; position: no"),
        ({"motif": "GAC", "at": 5}, "position: yes"),
    ],
)
def test_it_finds_what_the_task_needs(planting, chosen):
    rng, y = np.random.default_rng(1), np.arange(700) % 2
    X = plant(random_dna(700, 36, rng), y, rng, **planting)
    model = make_sequence_classifier().fit(X[:400], y[:400])
    assert chosen in model.summary()
    assert model.score(X[400:], y[400:]) > 0.93
    assert geometry_of(model).length == 36
    assert geometry_of(model).strand_blind == ("either_strand" in planting)


def test_it_tells_a_motif_from_its_reverse_complement_at_unequal_lengths():
    rng, y = np.random.default_rng(2), np.arange(300) % 2
    X = np.array([x[: rng.integers(25, 40)] for x in random_dna(300, 40, rng)], dtype=object)
    X = plant(plant(X, y, rng), 1 - y, rng, reverse_complement(MOTIF))
    X[0] = "NN" + X[0].lower()
    model = make_sequence_classifier().fit(X[:200], y[:200])
    assert "strand: yes; position: no" in model.summary()
    assert model.score(X[200:], y[200:]) > 0.95


@pytest.mark.parametrize("by_group", [False, True])
def test_copies_and_groups_do_not_make_random_labels_look_learnable(by_group):
    rng = np.random.default_rng(3)
    X, y = random_dna(100, 30, rng), rng.integers(2, size=100)
    twins = [x[1:] + "A" if by_group else reverse_complement(x) for x in X]
    groups = np.tile(np.arange(100), 2) if by_group else None
    model = make_sequence_classifier().fit([*X, *twins], np.tile(y, 2), groups)
    assert model.predict_proba(random_dna(200, 30, rng))[:, 1].std() < 0.12
    assert model.predict_proba(X).max(axis=1).mean() < 0.85


def test_three_classes_are_calibrated_whatever_the_order_of_the_rows():
    X, y = load_splice_junctions(return_X_y=True)
    model = make_sequence_classifier().fit(X[::8], y[::8])
    probabilities, accuracy = model.predict_proba(X[1::4]), model.score(X[1::4], y[1::4])
    assert accuracy > 0.93
    assert probabilities.max(axis=1).mean() == pytest.approx(accuracy, abs=0.04)
    assert_allclose(probabilities.sum(axis=1), 1)
    turned = make_sequence_classifier().fit(X[::8][::-1], y[::8][::-1])
    assert_allclose(turned.predict_proba(X[1::4]), probabilities, atol=0.01)


@pytest.fixture(scope="module")
def stacked():
    """A regression on a bell curve of the GC content, which no sum of words can fit."""
    X = random_dna(700, 30, np.random.default_rng(4))
    y = 1000 + 50 * np.exp(-np.square([(x.count("G") + x.count("C") - 15) / 3 for x in X]))
    return make_sequence_regressor().fit(X[:500], y[:500]), X[500:], y[500:]


def test_a_non_linear_stage_is_added_where_it_gains(stacked):
    model, X, y = stacked
    assert "non-linear stage: yes" in model.summary()
    assert model.score(X, y) > 0.8
    assert make_sequence_regressor().set_params(nonlinear=False).fit(X, y).heads_ is None


def test_windows_and_mutants_of_a_stack_equal_plain_predictions(stacked):
    model, X, _ = stacked
    scorer, text = Scorer(model), X[0] + "N" + X[1]
    assert scorer.slides
    windows = [text[start : start + 30] for start in range(32)]
    found = scorer.windows(encode([text]).codes, np.arange(32), 30)
    assert_allclose(found, model.predict(windows), atol=1e-3)
    mutants = [X[0][:i] + base + X[0][i + 1 :] for i in range(3, 30) for base in "ACGT"]
    found = scorer.substitutions(encode(X[:1]).codes, 3, 30)
    assert_allclose(found.ravel(), model.predict(mutants), atol=1e-3)


def test_a_stack_is_saved_whole(stacked, tmp_path):
    model, X, _ = stacked
    save_model(model, tmp_path / "model.skops")
    for copy in (load_model(tmp_path / "model.skops"), pickle.loads(pickle.dumps(model))):
        assert_allclose(copy.predict(X), model.predict(X))
        assert copy.summary() == model.summary()


@pytest.mark.parametrize("make", [make_sequence_classifier, make_hotspot_classifier])
@pytest.mark.parametrize("motif", ["TTGACGGCAT", "TTGACG"])
def test_predict_finds_a_rare_class(make, motif):
    rng, y = np.random.default_rng(5), (np.arange(3000) % 25 == 0).astype(int)
    X = plant(random_dna(3000, 36, rng), y, rng, motif)
    model = make().fit(X[:750], y[:750])
    best = best_mcc(y[750:], model.predict_proba(X[750:])[:, 1])
    assert best > 0.4
    assert matthews_corrcoef(y[750:], model.predict(X[750:])) > best - 0.1
    called = Scorer(model).positive_windows(encode(X[:99]).codes, 36 * np.arange(99), 36)
    assert_array_equal(np.isfinite(called), model.predict(X[:99]))


def test_the_threshold_has_the_best_mcc():
    rng = np.random.default_rng(6)
    chances = rng.beta(0.3, 6, 2000)
    y = (rng.random(2000) < chances).astype(int)
    found = matthews_corrcoef(y, chances >= best_threshold(chances, y, np.ones(2000)))
    assert found > best_mcc(y, chances) - 0.02 > matthews_corrcoef(y, chances >= 0.5)


def test_rows_without_weight_are_absent():
    rng, y = np.random.default_rng(7), np.arange(80) % 2
    X = plant(random_dna(80, 20, rng), y, rng)
    weights, labels = np.arange(80) < 50, np.where(np.arange(80) < 50, y, 2)
    weighted = make_sequence_classifier().fit(X, labels, sample_weight=weights)
    plain = make_sequence_classifier().fit(X[:50], y[:50])
    assert_allclose(weighted.predict_proba(X), plain.predict_proba(X))
    assert roc_auc_score(y[50:], plain.decision_function(X[50:])) > 0.95


@pytest.mark.parametrize("X", [["A", "C"], ["ACGT"] * 6, ["ACG", "TTGACCANNA", "GGGT", "CA"]])
def test_the_smallest_inputs_give_finite_answers(X):
    y = np.arange(len(X)) % 2
    assert np.isfinite(make_sequence_classifier().fit(X, y).predict_proba(X)).all()
    assert_allclose(make_sequence_regressor().fit(X, 0 * y + 3.5).predict(X), 3.5)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (["ACGT", "NNNN", "ACGG"], [0, 1, 0], "Record 1 has no word"),
        (["ACGT", "ACGG"], [0, 1, 0], "each of the 2 rows"),
        (["ACGT", "ACGG"], [1, 1], "only one class"),
        (["ACGT", "ACGG"], [0.5, 1.5], "continuous"),
    ],
)
def test_bad_input_is_named(X, y, message):
    with pytest.raises(ValueError, match=message):
        make_sequence_classifier().fit(X, y)


def test_genes_are_compared_by_codon_position(tmp_path):
    # One class is rich in the codon GCC and the other in CCG; TTA, CTA and TCA close other frames.
    rng, y = np.random.default_rng(8), np.arange(90) % 2
    codons = [a + b + c for a in "ACG" for b in "ACGT" for c in "ACGT"] + ["TTA", "CTA", "TCA"] * 4
    X = [
        "".join(rng.choice([*codons, *[("GCC", "CCG")[label]] * 8], rng.integers(110, 140)))
        for label in y
    ]
    model = make_sequence_classifier().fit(X[:60], y[:60])
    assert "by codon position" in model.summary()
    save_model(model, tmp_path / "model.skops")
    assert load_model(tmp_path / "model.skops").score([x[1:] for x in X[60:]], y[60:]) > 0.85
