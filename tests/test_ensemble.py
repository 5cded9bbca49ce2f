import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GroupKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from seqsvm import KmerEncoder, LeastSquaresSVC, PlattSVC, SoftVotingEnsemble, TwinSVC, evaluate
from seqsvm._folds import assign_folds, fold_keys, row_keys
from seqsvm.datasets import load_splice_junctions
from seqsvm.presets import ThresholdVotingEnsemble
from tests.svm.oracles import blobs, platt_line

X, y = blobs(150)


@parametrize_with_checks([SoftVotingEnsemble([("a", PlattSVC()), ("b", LeastSquaresSVC())])])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_equals_scikit_learns_soft_vote(n_jobs):
    members = [("svm", PlattSVC()), ("gone", "drop"), ("bayes", GaussianNB())]
    ours = SoftVotingEnsemble(members, weights=[3, 5, 1], n_jobs=n_jobs).fit(X, y)
    stock = VotingClassifier(members, voting="soft", weights=[3, 5, 1]).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), stock.predict_proba(X), atol=1e-9)
    np.testing.assert_array_equal(ours.predict(X), stock.predict(X))
    each = ours.predict_member_proba(X)
    assert list(each) == ["svm", "bayes"]
    np.testing.assert_allclose(each["bayes"], GaussianNB().fit(X, y).predict_proba(X))


def test_a_decision_function_is_calibrated_on_held_out_folds():
    member, folds, held_out = TwinSVC(gamma=0.5), assign_folds(row_keys(X), y), np.empty(150)
    for fold in range(5):
        inner = clone(member).fit(X[folds != fold], y[folds != fold])
        held_out[folds == fold] = inner.decision_function(X[folds == fold])
    slope, intercept = platt_line(held_out, y, np.ones(150))
    log_odds = slope * clone(member).fit(X, y).decision_function(X) + intercept
    probabilities = SoftVotingEnsemble([("twin", member)]).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(probabilities[:, 1], 1 / (1 + np.exp(-log_odds)), atol=1e-4)


def test_any_container_and_spelling_gives_the_same_calibration():
    windows, labels = (column[::20] for column in load_splice_junctions(return_X_y=True))
    model = SoftVotingEnsemble([("ridge", make_pipeline(KmerEncoder(2), RidgeClassifier(0.01)))])
    expected = model.fit(windows, labels).predict_proba(windows)
    lower = [window.lower().encode() for window in windows]
    for same in (
        lower,
        pd.Series(windows, index=np.arange(160)[::-1]),
        pd.DataFrame({"dna": windows}),
    ):
        np.testing.assert_allclose(model.fit(same, labels).predict_proba(same), expected)


def test_nested_parameters():
    members = [("svm", PlattSVC()), ("other", GaussianNB())]
    model = SoftVotingEnsemble(members).set_params(
        svm__C=7, other=TwinSVC(), other__c1=3, weights=[1, 2]
    )
    params = clone(model).get_params()
    assert (params["svm__C"], params["other__c1"], params["weights"]) == (7, 3, [1, 2])
    assert isinstance(members[1][1], GaussianNB)
    assert model.fit(X, y).named_estimators_.svm.C == 7


@pytest.mark.parametrize(
    ("members", "weights", "message"),
    [
        ([], None, "list of .name, classifier. pairs"),
        ([PlattSVC()], None, "list of .name, classifier. pairs"),
        ([("a", PlattSVC())] * 2, None, "'a' must be unique"),
        ([("a", StandardScaler())], None, "'a' has neither"),
        ([("a", PlattSVC())], [1, 2], "each of the 1 members"),
        ([("a", PlattSVC())], [-1], "weight of 'a' must be"),
        ([("a", PlattSVC())], [0], "weight above 0"),
    ],
)
def test_wrong_members_are_named(members, weights, message):
    with pytest.raises(ValueError, match=message):
        SoftVotingEnsemble(members, weights=weights).fit(X, y)


def test_copies_share_an_inner_fold_however_they_are_spelt_or_named():
    spellings = ["ACGTACGTTT", "acgu acgu uu", "ACGTACGTTA"]
    for rows in (spellings, pd.DataFrame({"id": ["a", "b", "c"], "dna": spellings})):
        first, copy, other = fold_keys(rows, None)
        assert first == copy != other
    assert len(set(fold_keys(["hello", "world"], None))) == 2


@pytest.mark.parametrize("member", [PlattSVC(), LeastSquaresSVC()])
def test_a_single_group_is_still_calibrated_on_held_out_rows(member):
    model, groups = SoftVotingEnsemble([("a", member)]), np.arange(150) // 75
    train, test = groups == 0, groups == 1
    expected = clone(model).fit(X[train], y[train]).predict_proba(X[test])
    found = clone(model).fit(X[train], y[train], groups[train]).predict_proba(X[test])
    np.testing.assert_allclose(found, expected)
    shared = evaluate(model, X, y, cv=GroupKFold(2), groups=groups).class_scores[test]
    np.testing.assert_allclose(shared, expected, atol=1e-6)


@pytest.mark.parametrize("kind", [SoftVotingEnsemble, ThresholdVotingEnsemble])
def test_shared_fits_break_a_tie_as_predict_does(kind):
    model = kind([("blind", DummyClassifier(strategy="uniform"))])
    assert set(evaluate(model, X, y).y_pred) == set(model.fit(X, y).predict(X))


@pytest.mark.parametrize("n_labels", [20, 300])
def test_groups_of_another_length_are_refused(n_labels):
    with pytest.raises(ValueError, match="one label for each of the 150 rows"):
        SoftVotingEnsemble([("a", TwinSVC())]).fit(X, y, np.arange(n_labels))
