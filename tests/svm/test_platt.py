import numpy as np
import pytest
from sklearn import config_context
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.svm import SVC

from seqsvm import PlattSVC, evaluate
from seqsvm._folds import assign_folds, row_keys, text_keys
from tests.svm.oracles import blobs, platt_line


@pytest.mark.parametrize(
    "params",
    [
        {"C": 1.0, "gamma": 0.2},
        {"C": 300.0, "gamma": 0.01},
        {"C": 2.0, "gamma": 0.1, "class_weight": {0: 1.0, 1: 4.0}},
        {"C": 0.5, "kernel": "linear"},
    ],
)
@pytest.mark.parametrize("grouped", [False, True])
def test_equals_libsvm_with_a_sigmoid_on_the_same_folds(params, grouped):
    X, y = blobs(150)
    groups = np.arange(150) // 4 if grouped else None
    folds = assign_folds(text_keys(groups) if grouped else row_keys(X), y)
    held_out = np.empty(150)
    for fold in range(5):
        inner = SVC(tol=1e-9, **params).fit(X[folds != fold], y[folds != fold])
        held_out[folds == fold] = inner.decision_function(X[folds == fold])
    weights = np.array([params.get("class_weight", [1.0, 1.0])[label] for label in y])
    slope, intercept = platt_line(held_out, y, weights)
    expected = slope * SVC(tol=1e-9, **params).fit(X, y).decision_function(X) + intercept

    model = PlattSVC(**params).fit(X, y, groups)
    np.testing.assert_allclose(model.decision_function(X), expected, atol=1e-3)
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], 1 / (1 + np.exp(-expected)), atol=1e-3)


@pytest.mark.parametrize("classes", [2, 4])
def test_labels_probabilities_and_scores_agree(classes):
    X, y = blobs(200, classes=classes)
    model = PlattSVC().fit(X, y)
    probabilities = model.predict_proba(X)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(model.predict(X), probabilities.argmax(axis=1))


def test_a_fit_is_deterministic_and_ignores_row_order():
    X, y = blobs()
    order = np.random.default_rng(0).permutation(len(y))
    first = PlattSVC().fit(X, y).predict_proba(X)
    np.testing.assert_array_equal(PlattSVC().fit(X, y).predict_proba(X), first)
    np.testing.assert_allclose(
        PlattSVC().fit(X[order], y[order]).predict_proba(X), first, atol=1e-7
    )


def test_copies_do_not_make_noise_look_certain():
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.normal(size=(80, 20)), (3, 1)), np.tile(rng.integers(2, size=80), 3)
    assert PlattSVC(100).fit(X, y).predict_proba(X).max() < 0.85


@pytest.mark.parametrize("n_each", [1, 2, 3, 4])
@pytest.mark.parametrize("seed", range(5))
def test_tiny_classes_are_learned(n_each, seed):
    y = np.repeat([0, 1], n_each)
    X = np.random.default_rng(seed).normal(size=(2 * n_each, 3)) / 10 + y[:, None]
    np.testing.assert_array_equal(PlattSVC(10).fit(X, y).predict(X), y)


def test_groups_arrive_by_metadata_routing():
    X, y = blobs()
    groups = np.arange(len(y)) // 6
    with config_context(enable_metadata_routing=True):
        result = cross_validate(
            PlattSVC(),
            X,
            y,
            cv=GroupKFold(2),
            params={"groups": groups},
            return_estimator=True,
            return_indices=True,
        )
    train = result["indices"]["train"][0]
    expected = PlattSVC().fit(X[train], y[train], groups[train])
    np.testing.assert_allclose(result["estimator"][0].intercept_, expected.intercept_)
    assert not np.allclose(expected.intercept_, PlattSVC().fit(X[train], y[train]).intercept_)


def test_unscaled_features_converge():
    """On the way no variable is free, and the right step is then shorter than 1e-14."""
    X, y = load_breast_cancer(return_X_y=True)
    ours, libsvm = (svm(kernel="linear").fit(X[::2], y[::2]) for svm in (PlattSVC, SVC))
    assert np.corrcoef(ours.decision_function(X), libsvm.decision_function(X))[0, 1] > 0.999


@pytest.mark.parametrize("case", ["a whole class", "nearly all rows"])
def test_a_dominant_group_does_not_spoil_the_probabilities(case):
    rng, y = np.random.default_rng(0), np.arange(1200) % 2
    X = rng.normal(size=(1200, 60)) + 0.2 * y[:, None]
    in_one = y == 1 if case == "a whole class" else rng.random(1200) < 0.97
    groups = np.where(in_one, 0, 1 + np.arange(1200) % 40)
    grouped, plain = (
        PlattSVC(C=10).fit(X[:300], y[:300], given).predict_proba(X[300:])[:, 1]
        for given in (groups[:300], None)
    )
    assert grouped.mean() == pytest.approx(0.5, abs=0.05)
    np.testing.assert_allclose(grouped, plain, atol=0.15)


def test_a_jackknife_in_which_a_group_comes_to_dominate_equals_real_fits():
    rng, y = np.random.default_rng(0), np.arange(160) % 2
    X = rng.normal(size=(160, 5)) + y[:, None]
    groups = np.where(np.arange(160) < 120, 0, np.arange(160) // 2)  # just three quarters
    splits = [(np.delete(np.arange(160), row), np.array([row])) for row in range(160)]
    model = PlattSVC(gamma=0.2)
    found = evaluate(model, X, y, cv=splits, groups=groups).y_score
    for train, test in splits[::7]:
        expected = model.fit(X[train], y[train], groups[train]).predict_proba(X[test])[:, 1]
        np.testing.assert_allclose(found[test], expected, atol=1e-5)
