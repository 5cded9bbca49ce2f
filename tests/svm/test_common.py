"""What holds for every SVM."""

import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from Bio.Seq import Seq
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

from seqsvm import KernelSVC, KernelSVR, LeastSquaresSVC, PlattSVC, TwinSVC
from seqsvm.exceptions import MemoryLimitError
from tests.svm.oracles import blobs

each_svm = pytest.mark.parametrize("svm", [KernelSVC, TwinSVC, PlattSVC, LeastSquaresSVC])


@parametrize_with_checks(
    [
        TwinSVC(),
        TwinSVC(kernel="linear", solver="fast"),
        PlattSVC(),
        PlattSVC(n_components=40),
        LeastSquaresSVC(),
        KernelSVC(),
        KernelSVC(kernel="precomputed"),
        KernelSVR(),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@each_svm
@pytest.mark.parametrize("params", [{}, {"kernel": "linear"}, {"n_components": 30}])
@pytest.mark.parametrize("density", [0.01, 0.4])
def test_sparse_equals_dense(svm, params, density):
    X = sparse.random(80, 700, density=density, random_state=0, format="csr")
    y = np.arange(80) % 2
    expected = svm(**params).fit(X.toarray(), y).decision_function(X.toarray())
    model = svm(**params).fit(X, y)
    for rows in (X, X.toarray()):
        np.testing.assert_allclose(model.decision_function(rows), expected, atol=1e-6)


@each_svm
@pytest.mark.parametrize("params", [{}, {"kernel": "linear"}, {"n_components": 30}])
def test_many_classes_of_any_label_type(svm, params):
    X, y = blobs(300, classes=3, class_sep=3, n_clusters_per_class=1)
    labels = np.array(["zeta", "alpha", "mu"])[y]
    model = svm(**params).fit(X[:200], labels[:200])
    assert model.decision_function(X).shape == (300, 3)
    assert model.score(X[200:], labels[200:]) > 0.85


@each_svm
def test_max_exact_rows_keeps_small_fits_exact(svm):
    X, y = blobs()
    exact = svm().fit(X, y).decision_function(X)
    kept = svm(n_components=10, max_exact_rows=120).fit(X, y)
    np.testing.assert_array_equal(kept.decision_function(X), exact)
    assert len(svm(n_components=10, max_exact_rows=119).fit(X, y).support_vectors_) == 10


@each_svm
@pytest.mark.parametrize(
    "X",
    [
        ["ACGT", "GGCC"],
        np.array([b"ACGT", b"GGCC"]),
        pd.Series(["ACGT", "GGCC"]),
        pd.DataFrame({"gc": [0.5, 1], "dna": ["ACGT", "GGCC"]}),
        [Seq("ACGT"), Seq("GGCC")],
        "ACGT",
        Path("sites.fasta"),
    ],
)
def test_raw_sequences_get_the_call_that_was_meant(svm, X):
    with pytest.raises(ValueError, match=rf"make_pipeline\(KmerEncoder\(\), {svm.__name__}\(\)\)"):
        svm().fit(X, [0, 1])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (TwinSVC(c1=0), "c1 must be"),
        (TwinSVC(c2=np.nan), "c2 must be"),
        (TwinSVC(regularization=0), "regularization must be"),
        (TwinSVC(solver="smo"), "solver must be one of"),
        (PlattSVC(C=-1), "C must be"),
        (PlattSVC(kernel="poly"), "kernel must be one of"),
        (PlattSVC(gamma="auto"), "gamma, unless"),
        (PlattSVC(gamma=(1, 2)), "each of the 1 blocks"),
        (PlattSVC(blocks=(2, 2)), "add up to the 6 columns"),
        (PlattSVC(class_weight={0: 0}), r"class_weight\[0\] must be"),
        (LeastSquaresSVC(n_components=0), "n_components must be"),
    ],
)
def test_wrong_parameters_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*blobs())


@each_svm
def test_one_class(svm):
    with pytest.raises(ValueError, match="only one class, 'hot'"):
        svm().fit(np.eye(3), ["hot"] * 3)


@each_svm
def test_a_row_that_is_not_finite_is_named(svm):
    X, y = blobs(400)
    model = svm().fit(X[:50], y[:50])
    X[333, 2] = np.nan
    with pytest.raises(ValueError, match="Row 333 of X contains NaN"):
        model.predict(X)


@each_svm
def test_an_exact_kernel_that_cannot_fit_is_refused(svm):
    with pytest.raises(MemoryLimitError, match=r"2,000,000 rows needs [\d,.]+ GB.*n_components"):
        svm().fit(np.zeros((2_000_000, 1)), np.arange(2_000_000) % 2)


HARD_DATA = {
    "opposite labels": (np.tile(blobs(15)[0], (2, 1)), np.repeat([0, 1], 15)),
    "constant": (np.full((20, 3), 0.3), np.arange(20) % 2),
    "zeros": (np.zeros((20, 3)), np.arange(20) % 2),
    "two rows": (np.array([[0.0, 1.5], [1.0, 0.2]]), np.array([0, 1])),
    "huge": (blobs(40)[0] * 1e60, blobs(40)[1]),
    "tiny": (blobs(40)[0] * 1e-150, blobs(40)[1]),
    "ordinary": blobs(60),
}
HARD_MODELS = [
    model.set_params(**shared)
    for shared in (
        {},
        {"kernel": "linear"},
        {"n_components": 8},
        {"gamma": 1e300},
        {"gamma": 1e-300},
    )
    for model in (
        *(
            svm(C)
            for svm in (KernelSVC, KernelSVR, PlattSVC, LeastSquaresSVC)
            for C in (1e-300, 1, 1e12, 1e300)
        ),
        *(TwinSVC(c, solver=s) for s in ("cvxopt", "fast") for c in (1e-300, 1, 1e300)),
        *(TwinSVC(regularization=eps) for eps in (1e-300, 1e-12, 1e300)),
    )
]


def may_refuse(model, data):
    """Only where the stated problem is beyond double precision."""
    is_linear_on_huge = data == "huge" and model.kernel == "linear"
    if isinstance(model, TwinSVC):
        return model.regularization <= 1e-12 or is_linear_on_huge
    return False


@pytest.mark.parametrize("data", HARD_DATA)
def test_hard_numerics_give_a_finite_answer_or_a_clear_error(data):
    X, y = HARD_DATA[data]
    for model in HARD_MODELS:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            try:
                model.fit(X, y)
            except ValueError as error:
                refusal = str(error)
            else:
                refusal = ""
                assert np.isfinite(getattr(model, "decision_function", model.predict)(X)).all()
        assert not refusal or may_refuse(model, data), model
        assert not refusal or "scale the features" in refusal.lower(), model


@each_svm
@pytest.mark.parametrize("params", [{}, {"kernel": "linear"}, {"n_components": 30}])
@pytest.mark.parametrize("cost", [0.1, 1, 30])
def test_ordinary_data_is_learned_with_no_warning(svm, params, cost):
    X, y = blobs(400, class_sep=2, n_clusters_per_class=1)
    model = TwinSVC(cost / 30, cost / 30, **params) if svm is TwinSVC else svm(cost, **params)
    assert model.fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.85


@each_svm
@pytest.mark.parametrize("data", ["opposite labels", "constant", "zeros", "two rows"])
def test_degenerate_data_fits_under_default_settings(svm, data):
    X, y = HARD_DATA[data]
    assert np.isfinite(svm().fit(X, y).decision_function(X)).all()


@each_svm
def test_one_fitted_model_serves_many_threads_and_survives_pickling(svm):
    X, y = blobs(1500)
    model = svm().fit(X[:100], y[:100])
    expected = model.decision_function(X)
    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(pickle.loads(pickle.dumps(model)).decision_function, [X] * 8):
            np.testing.assert_allclose(result, expected, atol=1e-12)


@each_svm
def test_landmarks_ignore_the_order_of_the_rows(svm):
    X, y = blobs(200)
    forward, backward = (svm(n_components=10).fit(X[::step], y[::step]) for step in (1, -1))
    np.testing.assert_allclose(backward.support_vectors_, forward.support_vectors_, atol=1e-9)


@each_svm
def test_measured_values_given_as_labels_are_refused(svm):
    with pytest.raises(ValueError, match="regress"):
        svm().fit(blobs(2000)[0], np.arange(2000))


@each_svm
def test_many_classes_are_predicted_a_few_rows_at_a_time(svm, monkeypatch):
    X, y = blobs(100, classes=4)
    model = svm().fit(X, y)
    expected, sizes, outputs = model.decision_function(X), [], model._outputs
    monkeypatch.setattr("seqsvm.svm._machine._OUTPUTS_AT_ONCE", 180)
    monkeypatch.setattr(model, "_outputs", lambda rows: sizes.append(len(rows)) or outputs(rows))
    np.testing.assert_allclose(model.decision_function(X), expected, atol=1e-9)
    assert max(sizes) <= 30
    X[70] = np.nan
    with pytest.raises(ValueError, match="counted from row 60 of X"):
        model.predict(X)


def test_too_many_pairs_of_classes_for_the_memory_are_refused(monkeypatch):
    monkeypatch.setattr("seqsvm._runtime.memory.available_memory", lambda: 10**9)
    X = np.random.default_rng(0).normal(size=(1500, 2))
    with pytest.raises(MemoryLimitError, match=r"each pair of 500 classes needs 3\.0 GB"):
        KernelSVC().fit(X, np.arange(1500) % 500)
