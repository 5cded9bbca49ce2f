import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn import model_selection as ms
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from seqsvm import KmerEncoder, PSOSearchCV, evaluate
from seqsvm.encoders import MarkovEncoder
from seqsvm.exceptions import MemoryLimitError
from seqsvm.metrics import measure
from seqsvm.model_selection import SequenceKFold
from tests.model_selection.planted import other_strand, random_dna

X, Y = make_classification(60, 5, weights=[0.6], flip_y=0.2, random_state=0)
RNG = np.random.default_rng(0)
SEQUENCES = [random_dna(RNG, 30) + "GC" * 3 * label for label in Y]


@pytest.mark.parametrize("cv", [ms.LeaveOneOut(), ms.KFold(3, shuffle=True, random_state=0), 4])
def test_predictions_are_those_of_cross_val_predict(cv):
    model = make_pipeline(KmerEncoder(2), GaussianNB())
    result = evaluate(model, SEQUENCES, Y, cv=cv)
    cv = SequenceKFold(4) if cv == 4 else cv
    scores = ms.cross_val_predict(model, SEQUENCES, Y, cv=cv, method="predict_proba")[:, 1]
    assert result.rows.tolist() == list(range(60))
    assert result.y_score == pytest.approx(scores)
    assert np.array_equal(result.y_true, Y)
    assert np.array_equal(result.y_pred, scores > 0.5)
    assert result.figures == pytest.approx(measure(Y, result.y_pred, scores))
    assert [getattr(result, name) for name in result.figures._fields] == list(result.figures)
    for fold, (_, test) in enumerate(cv.split(SEQUENCES, Y)):
        assert (result.fold[test] == fold).all()
    assert not hasattr(model[-1], "classes_")


def test_pos_label_turns_figures_and_scores():
    names = pd.Series(np.array(["hot", "not"])[1 - Y], index=np.arange(60)[::-1], dtype="category")
    named, plain = evaluate(SVC(), X, names, pos_label="hot"), evaluate(SVC(), X, Y)
    assert named.figures == pytest.approx(plain.figures)
    assert named.y_score == pytest.approx(plain.y_score, abs=0.01)
    assert named.per_class["not"].sensitivity == plain.specificity != plain.sensitivity


@pytest.mark.parametrize(
    "cv",
    [
        ms.RepeatedKFold(n_splits=3, n_repeats=4, random_state=0),
        ms.StratifiedShuffleSplit(4, test_size=0.5, random_state=0),
        SequenceKFold(3, n_repeats=4),
    ],
)
def test_repeats_are_pooled_within_and_then_averaged(cv):
    result, expected = evaluate(SVC(), X, Y, cv=cv), []
    splits = list(cv.split(X, Y))
    for number in range(4):
        scores = np.full(60, np.nan)
        for train, test in splits[number * len(splits) // 4 : (number + 1) * len(splits) // 4]:
            scores[test] = SVC().fit(X[train], Y[train]).decision_function(X[test])
        rows = np.flatnonzero(~np.isnan(scores))
        assert np.array_equal(result.rows[result.repeat == number], rows)
        assert result.y_score[result.repeat == number] == pytest.approx(scores[rows])
        expected.append(measure(Y[rows], scores[rows] > 0, scores[rows]))
    assert result.n_repeats == 4
    assert result.figures == pytest.approx(np.mean(expected, axis=0))


def test_hold_outs():
    result = evaluate(SVC(), X, Y, cv=0.25, n_repeats=2, random_state=3)
    assert np.bincount(result.repeat) == pytest.approx([15, 15], abs=1)
    assert "hold-out, 2 repeats" in str(result)
    assert not np.array_equal(result.rows, evaluate(SVC(), X, Y, cv=0.25, n_repeats=2).rows)
    last = np.arange(60) >= 40
    given = evaluate(SVC(), X, Y, cv=[(~last, last)])
    assert given.rows.tolist() == list(range(40, 60))
    assert given.accuracy == SVC().fit(X[:40], Y[:40]).score(X[40:], Y[40:])


def test_a_test_set_of_one_class_leaves_figures_undefined():
    positives = np.flatnonzero(Y)[:5]
    split = (np.setdiff1d(np.arange(60), positives), positives)
    result = evaluate(SVC(), X, Y, cv=[split])
    assert np.isnan([result.specificity, result.mcc, result.roc_auc]).all()
    assert result.sensitivity == result.accuracy
    assert "n/a" in str(result)
    other = (np.arange(30, 60), np.arange(30))
    both = evaluate(SVC(), X, Y, cv=[split, other])
    assert both.mcc == evaluate(SVC(), X, Y, cv=[other]).mcc
    assert np.isfinite(both.interval("mcc")).all()


def test_three_classes():
    X, y = make_classification(90, n_classes=3, n_informative=3, random_state=0)
    y = np.array(["EI", "IE", "N"])[y]
    result = evaluate(GaussianNB(), X, y)
    assert result.mcc == pytest.approx(sk.matthews_corrcoef(y, result.y_pred))
    assert result.roc_auc == pytest.approx(sk.roc_auc_score(y, result.y_score, multi_class="ovr"))
    recalls = [each.sensitivity for each in result.per_class.values()]
    assert recalls == pytest.approx(sk.recall_score(y, result.y_pred, average=None))
    assert result.per_class["IE"].figures == evaluate(GaussianNB(), X, y, pos_label="IE").figures
    assert np.array_equal(result.predictions["y_score_IE"], result.y_score[:, 1])
    assert "class 'IE'" in str(result)
    with pytest.raises(ValueError, match="per_class"):
        result.precision_at(0.1)


def test_a_frame_with_a_sequence_column_in_worker_processes():
    frame = pd.DataFrame({"x": X[:, 0], "dna": SEQUENCES}, index=np.arange(60)[::-1])
    columns = make_column_transformer((KmerEncoder(2), "dna"), remainder="passthrough")
    model = make_pipeline(columns, LinearDiscriminantAnalysis())
    expected = ms.cross_val_predict(model, frame, Y, cv=SequenceKFold(), method="predict_proba")
    assert evaluate(model, frame, Y, n_jobs=2).y_score == pytest.approx(expected[:, 1])


def test_leaks_of_the_users_splitter_are_counted():
    model, X = make_pipeline(KmerEncoder(2), SVC()), [*SEQUENCES[:57], *SEQUENCES[:3]]
    groups = np.arange(60) // 8
    leaky = evaluate(model, X, Y, cv=ms.KFold(2), groups=groups)
    assert np.flatnonzero(leaky.copy_in_training).tolist() == [0, 1, 2, 57, 58, 59]
    assert leaky.n_copies_in_training == 6
    assert "copy in training: 6" in str(leaky)
    assert "member of their group in training: 20" in str(leaky)
    assert "training" not in str(evaluate(model, X, Y, cv=2, groups=groups))
    assert not evaluate(
        model, X, Y, cv=ms.GroupKFold(2), groups=np.arange(60) % 57
    ).group_in_training.any()


class RefusesLeaks(GaussianNB):
    """The last feature is the group."""

    def fit(self, X, y):
        self.seen_ = set(X[:, -1])
        return super().fit(X, y)

    def predict(self, X):
        if self.seen_ & set(X[:, -1]):
            raise RuntimeError("leak")
        return super().predict(X)


def test_inner_folds_respect_groups_and_a_failed_fit_is_raised():
    groups = np.arange(60) % 20
    marked = np.column_stack([X, groups])
    search = ms.GridSearchCV(RefusesLeaks(), {"var_smoothing": [1e-9]}, cv=2, error_score="raise")
    outer = list(SequenceKFold(3).split(X, Y, groups))
    assert len(evaluate(make_pipeline(search), marked, Y, cv=outer, groups=groups).rows) == 60
    with pytest.raises(RuntimeError, match="leak"):
        evaluate(search, marked, Y, cv=outer)


def test_a_model_without_scores():
    result = evaluate(OutputCodeClassifier(SVC(), code_size=5, random_state=0), X, Y)
    assert result.y_score is None
    assert np.isnan(result.roc_auc)
    assert "y_score" not in result.predictions
    assert str(result).count("n/a") == 6


def test_the_result_prints_tabulates_and_pickles():
    result = evaluate(SVC(), X, Y)
    _, _, figures, lows, _ = str(pickle.loads(pickle.dumps(result))).splitlines()
    assert figures.split()[2:6] == [
        *(f"{100 * v:.2f}" for v in result.figures[:3]),
        f"{result.mcc:.3f}",
    ]
    assert lows.split()[2] == f"{100 * result.interval('sensitivity')[0]:.2f}"
    table = pd.DataFrame(result.predictions)
    assert (table.y_true == table.y_pred).mean() == result.accuracy
    assert result.precision_at(Y.mean()) == pytest.approx(sk.precision_score(Y, result.y_pred))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": np.ones(60, int)}, "only one class, 1"),
        ({"y": np.arange(60) < 3}, "Class True has 3 rows: too few to split into 5"),
        ({"groups": Y * 2 + np.arange(60) % 2}, "rows in 2 groups"),
        ({"y": Y + 1}, "pos_label"),
        ({"y": Y[:9]}, "X has 60 rows, but y has 9"),
        ({"y": X[:, 0]}, "class labels"),
        ({"y": np.sort(Y), "cv": [(range(9), range(9, 60))]}, "no row of class 1"),
        ({"groups": [1, 2]}, "groups has 2"),
        ({"groups": [None] * 60}, "groups has no value at row 0"),
        ({"cv": 1}, "number of folds"),
        ({"cv": True}, "number of folds"),
        ({"cv": 10**12}, "too few to split"),
        ({"cv": 5.0}, "fraction to hold out"),
        ({"cv": 1.0}, "fraction to hold out"),
        ({"cv": "loo"}, "LeaveOneOut"),
        ({"cv": ms.LeaveOneOut}, "LeaveOneOut"),
        ({"cv": []}, "no splits"),
        ({"cv": (range(40), range(40, 60))}, "pairs of row numbers"),
        ({"cv": [(range(40), [60])]}, "from 0 to 59"),
        ({"cv": [(range(40), [-1])]}, "from 0 to 59"),
        ({"cv": ms.KFold(), "n_repeats": 2}, "n_repeats"),
        ({"n_repeats": 0}, "n_repeats"),
        ({"X": "ACGT"}, "bare sequence"),
        ({"X": X[:, 0]}, "reshape"),
        ({"model": SVC(C=-1)}, "'C' parameter"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(ValueError, match=message):
        evaluate(**{"model": SVC(), "X": X, "y": Y, **change})


@pytest.mark.parametrize("model", [SVC, make_pipeline, KmerEncoder()])
def test_a_predictor_is_needed(model):
    with pytest.raises(TypeError, match="must be a classifier"):
        evaluate(model, SEQUENCES, Y)


def test_too_many_splits_are_refused_before_they_are_listed():
    with pytest.raises(MemoryLimitError, match="splits"):
        evaluate(SVC(), X, Y, cv=ms.LeavePOut(20))


def test_leaks_are_marked_in_input_order():
    cv = ms.PredefinedSplit(np.arange(60) % 2)
    result = evaluate(SVC(), X[[*range(59), 2]], Y, cv=cv)
    assert np.flatnonzero(result.copy_in_training).tolist() == [2, 59]
    assert np.flatnonzero(result.group_in_training).tolist() == [2, 59]


class Unsorted(GaussianNB):
    def fit(self, X, y):
        super().fit(X, 1 - y)
        self.classes_ = np.array([1, 0])
        return self


class Abstains(GaussianNB):
    def predict(self, X):
        return np.full(len(X), -1)


class Unsure(GaussianNB):
    def predict_proba(self, X):
        return np.full((len(X), 2), np.nan)


def test_models_with_unusual_output():
    assert evaluate(Unsorted(), X, Y).y_score == pytest.approx(evaluate(GaussianNB(), X, Y).y_score)
    with pytest.raises(ValueError, match="predicted -1"):
        evaluate(Abstains(), X, Y)
    with pytest.raises(ValueError, match="predict_proba gave NaN"):
        evaluate(Unsure(), X, Y)


def test_small_hold_outs_that_share_no_row_are_still_repeats():
    result = evaluate(SVC(), X, Y, cv=0.04, n_repeats=3)
    assert result.n_repeats == 3
    assert not result.fold.any()


def test_a_bad_record_is_named_by_its_place_in_x():
    with pytest.raises(ValueError, match="Record 59 has '-'"):
        evaluate(make_pipeline(MarkovEncoder(1), SVC()), [*SEQUENCES[:59], "AC-GT"], Y)


def test_text_that_is_not_dna():
    texts = [f"Sample {i}: {'high' if label else 'low'} activity!" for i, label in enumerate(Y)]
    model = make_pipeline(CountVectorizer(), MultinomialNB())
    result = evaluate(model, texts * 2, np.tile(Y, 2), groups=np.arange(120) // 2)
    assert result.accuracy == 1
    assert len(set(result.groups)) == 30


def test_measured_values_given_to_a_classifier_point_to_regression():
    rows = np.arange(2000)
    for y in (rows, rows / 7, rows.astype(str)):
        with pytest.raises(ValueError, match="use a regressor"):
            evaluate(SVC(), rows[:, None], y)


@pytest.mark.parametrize("cv", [5, 0.5, "jackknife"])
def test_random_labels_give_chance_despite_barcodes_and_reverse_complements(cv):
    rng = np.random.default_rng(0)
    originals, y = [random_dna(rng, 60) for _ in range(60)], np.arange(180) % 2
    frame = pd.DataFrame(
        {
            "barcode": [random_dna(rng, 12) for _ in y],
            "sequence": [*originals, *originals, *map(other_strand, originals)],
            "primer": random_dna(rng, 20),
        }
    )
    columns = make_column_transformer((KmerEncoder(4, canonical=True), "sequence"))
    model = make_pipeline(columns, KNeighborsClassifier(1))
    result = evaluate(model, frame, y, cv=cv)
    assert np.array_equal(result.groups, result.rows % 60)
    assert result.roc_auc < 0.65
    leaky = evaluate(model, frame, y, cv=ms.KFold(3))
    assert (leaky.roc_auc, leaky.n_copies_in_training) == (1, 180)


def test_the_report_on_many_classes_holds_the_scores_once():
    result = evaluate(DummyClassifier(), np.arange(3000.0)[:, None], np.arange(3000) % 60)
    tracemalloc.start()
    repr(result)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * result.class_scores.nbytes


def test_chromosomes_that_pandas_read_as_numbers_and_as_text():
    names = [str(1 + i % 9) for i in range(54)] + ["X"] * 6
    mixed = pd.Series([*map(int, names[:30]), *names[30:]], dtype=object)
    search = PSOSearchCV(SVC(), {"C": [0.1, 1, 10]}, max_iter=1, cv=2, random_state=0)
    found, expected = (evaluate(search, X, Y, cv=2, groups=each) for each in (mixed, names))
    assert np.array_equal(found.groups, expected.groups)
    assert np.array_equal(found.y_score, expected.y_score)
    scores = [search.fit(X, Y, each).best_score_ for each in (mixed, mixed.to_frame(), names)]
    assert len(set(scores)) == 1


def test_measured_values_in_an_object_array_are_no_classes():
    found, expected = (next(SequenceKFold().split(X, X[:, 0].astype(t))) for t in (object, float))
    assert np.array_equal(found[1], expected[1])
