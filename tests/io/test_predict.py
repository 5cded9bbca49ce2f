import csv
import tracemalloc
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from seqsvm import KmerEncoder, LeastSquaresSVC, PlattSVC, PSOSearchCV, SoftVotingEnsemble, TwinSVC
from seqsvm._scoring import _batches
from seqsvm.io import Predictions, predict_fasta, write_fasta
from tests.genome.naive import random_dna

X = ["GGCCGC", "GCGCGG", "ATATTA", "TTAATA", "ACACAC", "CACACA"]
TWO = ["hot", "hot", "cold", "cold", "cold", "cold"]
THREE = ["hot", "hot", "cold", "cold", "mild", "mild"]
HEADERS = [f"r{i} whole header" for i in range(len(X))]


@pytest.fixture
def fasta(tmp_path, monkeypatch):
    monkeypatch.setattr(_batches, "MAX_ROWS", 4)
    write_fasta(X, tmp_path / "new.fa.gz", headers=HEADERS)
    return tmp_path / "new.fa.gz"


def fitted(classifier, y=TWO):
    return make_pipeline(KmerEncoder(2), classifier).fit(X, y)


@pytest.mark.parametrize("y", [TWO, THREE])
def test_the_table_holds_the_models_own_answers(fasta, y):
    model = fitted(LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1), y)
    table = pd.DataFrame(predict_fasta(model, fasta))
    assert table["header"].tolist() == HEADERS
    assert table["label"].tolist() == y
    np.testing.assert_allclose(table["probability"], model.predict_proba(X).max(axis=1))
    np.testing.assert_allclose(table["probability_hot"], model.predict_proba(X)[:, 1])


def test_a_models_threshold_decides_the_label(fasta):
    table = predict_fasta(
        fitted(FixedThresholdClassifier(LogisticRegression(), threshold=0.01)), fasta
    )
    assert set(table["label"]) == {"hot"}
    np.testing.assert_array_equal(table["probability"], table["probability_hot"])


def test_decision_values_are_not_called_probabilities(fasta):
    model = fitted(SVC())
    table = predict_fasta(model, fasta)
    assert list(table) == ["header", "label", "score"]
    np.testing.assert_allclose(table["score"], model.decision_function(X))
    several = predict_fasta(fitted(SVC(), THREE), fasta)
    assert list(several)[2:] == ["score_cold", "score_hot", "score_mild"]


def test_a_refused_record_is_named_by_its_header(fasta):
    write_fasta([*X[:5], "A", "C"], fasta, headers=[*HEADERS[:5], "tiny one", "next"])
    with pytest.raises(ValueError, match="refuses 'tiny one', record 5 of the file"):
        predict_fasta(fitted(SVC()), fasta)


def test_no_record_is_blamed_for_a_wrong_model(fasta):
    with pytest.raises(NotFittedError):
        predict_fasta(SVC(), fasta)
    with pytest.raises(TypeError, match="classifier or regressor first"):
        predict_fasta(fasta, SVC())


def test_a_regressor_gives_values(fasta):
    model = fitted(Ridge(), np.arange(6.0))
    table = predict_fasta(model, fasta)
    assert list(table) == ["header", "value"]
    np.testing.assert_allclose(table["value"], model.predict(X))


@pytest.mark.parametrize("y", [TWO, THREE])
def test_log_odds_in_place_of_probabilities(fasta, y):
    model = fitted(LogisticRegression(), y)
    table = predict_fasta(model, fasta, scale="log_odds")
    assert table["label"].tolist() == model.predict(X).tolist()
    hot = table["log_odds" if y == TWO else "log_odds_hot"]
    np.testing.assert_allclose(expit(hot), model.predict_proba(X)[:, 1])


def test_many_records_fit_in_memory_under_a_model_with_wide_features(tmp_path):
    texts = [random_dna(20, seed) for seed in range(10)]
    model = make_pipeline(KmerEncoder(9), DummyClassifier()).fit(texts, [0, 1] * 5)
    write_fasta(texts * 1000, tmp_path / "many.fa")
    tracemalloc.start()
    table = predict_fasta(model, tmp_path / "many.fa")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(table["label"]) == 10_000
    assert peak < 300e6


@pytest.mark.parametrize(("name", "separator"), [("t.tsv", "\t"), ("t.CSV", ",")])
def test_text_stays_text_and_numbers_stay_exact(tmp_path, name, separator):
    headers = ["=1+1", " @x", "-a", "+b", 'a\tb,"c"\nd']
    table = Predictions(header=np.array(headers), label=np.full(5, -1))
    table["p_a\nb"] = np.full(5, 1 / 3)
    table.write(tmp_path / name)
    lines = (tmp_path / name).read_text().splitlines()
    names, *rows = csv.reader(lines, delimiter=separator)
    assert names == ["header", "label", "p_a b"]
    assert [row[0] for row in rows] == ["'=1+1", "' @x", "'-a", "'+b", 'a b,"c" d']
    assert {(row[1], float(row[2])) for row in rows} == {("-1", 1 / 3)}


def test_a_gzipped_table_and_a_short_display(tmp_path):
    table = Predictions(header=np.array(["a"] * 50), label=np.arange(50))
    table.write(tmp_path / "t.csv.gz")
    assert pd.read_csv(tmp_path / "t.csv.gz")["label"].tolist() == list(range(50))
    assert repr(table).splitlines()[10:] == ["a       9", "... 50 rows"]


@pytest.mark.parametrize("y", [TWO, THREE])
@pytest.mark.parametrize(
    "classifier",
    [
        PlattSVC(),
        TwinSVC(solver="fast"),
        LeastSquaresSVC(),
        SoftVotingEnsemble([("a", LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1))]),
        GridSearchCV(LeastSquaresSVC(), {"C": [1]}, cv=2),
        PSOSearchCV(LeastSquaresSVC(), {"C": [1]}, cv=2, n_particles=2, max_iter=1),
    ],
    ids=lambda classifier: type(classifier).__name__,
)
def test_our_models_see_each_record_once(tmp_path, classifier, y):
    model = fitted(classifier, y)
    write_fasta(X, tmp_path / "new.fa")
    with mock.patch.object(model[0], "transform", wraps=model[0].transform) as transform:
        table = predict_fasta(model, tmp_path / "new.fa")
    assert transform.call_count == 1
    assert table["label"].tolist() == model.predict(X).tolist()


def test_a_subclass_that_predicts_in_its_own_way_is_asked(fasta):
    class AlwaysHot(LeastSquaresSVC):
        def predict(self, X):
            return np.full(len(X), "hot")

    class Declared(AlwaysHot):
        predicts_top_score = False

    for kind in (AlwaysHot, Declared):
        assert set(predict_fasta(fitted(kind()), fasta)["label"]) == {"hot"}


def test_text_is_not_written_under_the_name_of_a_workbook(tmp_path):
    with pytest.raises(ValueError, match="workbook"):
        Predictions(label=np.array([1])).write(tmp_path / "table.xlsx")
    assert not list(tmp_path.iterdir())


def test_the_frame_has_a_row_for_each_record(fasta):
    model = make_pipeline(KmerEncoder(1), LogisticRegression()).fit(X, TWO)
    frame = predict_fasta(model, fasta).to_frame()
    assert frame["header"].tolist() == HEADERS
    assert frame["probability_hot"].tolist() == pytest.approx(model.predict_proba(X)[:, 1])
