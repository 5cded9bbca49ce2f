import os
import signal

import joblib
import numpy as np
import pytest
import sklearn
from scipy.stats import loguniform
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from seqsvm import KernelSVC, PSOSearchCV, TwinSVC
from seqsvm._runtime.workers import Workers
from seqsvm.explain import _attributions, attributions, find_motifs
from seqsvm.kernels import GappedKmerKernel, WeightedDegreeKernel, WordExpansion
from seqsvm.model_selection import evaluate
from seqsvm.presets import make_sequence_classifier
from tests.explain.test_motifs import plant
from tests.model_selection.landscape import assert_same_search

pytestmark = pytest.mark.filterwarnings("ignore::seqsvm.exceptions.SearchBoundWarning")

X, y = make_classification(80, 5, flip_y=0.2, random_state=0)


@pytest.fixture
def on_cluster(dask_client):
    dask_client.wait_for_workers(2, timeout=60)
    return lambda: joblib.parallel_config(backend="dask")


def search(model=None, **settings):
    space = {"C": loguniform(0.01, 100), "gamma": loguniform(0.01, 10)}
    return PSOSearchCV(
        model or SVC(), space, n_particles=4, max_iter=3, cv=2, random_state=0, **settings
    )


def where(*arguments):
    return os.getpid(), arguments, sklearn.get_config()["assume_finite"]


def test_tasks_run_elsewhere_with_their_arguments_and_our_configuration(on_cluster):
    with on_cluster(), sklearn.config_context(assume_finite=True):
        workers = Workers()
        a, b = workers.share((len, "a")), workers.share([1])
        tasks = [(i, b, a) if i % 2 else (a, (len, "x")) for i in range(21)]
        pids, arguments, settings = zip(*workers.map(where, tasks), strict=True)
        assert (workers.count, workers.map(where, [])) == (2, [])
        assert Workers(n_jobs=1).map(os.getpid, [()]) == [os.getpid()]
    assert os.getpid() not in pids
    assert all(settings)
    assert list(arguments) == [
        (i, [1], (len, "a")) if i % 2 else ((len, "a"), (len, "x")) for i in range(21)
    ]


def test_the_error_of_a_task_reaches_the_caller(on_cluster):
    with on_cluster(), pytest.raises(ZeroDivisionError):
        Workers().map(divmod, [(1, 1), (1, 0)])


class CountedRows(list):
    """Counts how often this process sends it."""

    sent = 0

    def __reduce__(self):
        CountedRows.sent += 1
        return list, (list(self),)


@pytest.mark.parametrize("train_scores", [False, True])
def test_a_search_sends_its_data_once_and_equals_one_process(on_cluster, train_scores):
    CountedRows.sent = 0
    with on_cluster():
        spread = search(return_train_score=train_scores).fit(CountedRows(X.tolist()), y)
    assert CountedRows.sent == 1
    assert_same_search(spread, search(return_train_score=train_scores).fit(X, y))


def test_evaluate_equals_one_process(on_cluster):
    with on_cluster():
        spread = evaluate(search(), X, y, cv=3)
    np.testing.assert_array_equal(spread.y_score, evaluate(search(), X, y, cv=3).y_score)


def test_string_kernels_are_evaluated_and_tuned_as_in_one_process(on_cluster):
    X, y, _ = plant(["TGACTCAG"], n=120, length=30)
    model = KernelSVC(kernel=GappedKmerKernel(6, 4, 2) + WeightedDegreeKernel(3))
    space = {"C": loguniform(0.1, 10), "kernel__k1__k": [3, 4]}
    swarm = PSOSearchCV(model, space, n_particles=3, max_iter=2, cv=2, random_state=0)

    def run():
        scores = [evaluate(m, X, y, cv=2).y_score for m in (model, make_sequence_classifier())]
        return scores, clone(swarm).fit(X, y)

    with on_cluster():
        scores, searched = run()
    expected_scores, expected = run()
    np.testing.assert_allclose(scores, expected_scores, atol=1e-9)
    assert_same_search(searched, expected)


@pytest.mark.parametrize("method", ["gkmexplain", "mutagenesis"])
def test_attributions_and_motifs_equal_one_process(on_cluster, method, monkeypatch):
    X, y, _ = plant(["TGACTCAG"], n=120, length=30)
    model = KernelSVC(kernel=GappedKmerKernel(6, 4, 2)).fit(X, y)
    monkeypatch.setattr(_attributions, "_BASES_FROM_TABLES", 100)
    monkeypatch.setattr(_attributions, "_BASES_AT_ONCE", 100)
    expected, motifs = attributions(model, X, method=method), find_motifs(model, X)
    for name in ("attributions", "substitutions"):
        monkeypatch.setattr(WordExpansion, name, None)  # in this process alone
    with on_cluster():
        spread, spread_motifs = attributions(model, X, method=method), find_motifs(model, X)
    np.testing.assert_allclose(spread.hypothetical, expected.hypothetical, atol=1e-12)
    np.testing.assert_array_equal(spread_motifs[0].sites, motifs[0].sites)


def test_searches_nested_in_cluster_tasks_do_not_deadlock(on_cluster):
    with on_cluster():
        spread = cross_val_score(search(), X, y, cv=3, n_jobs=-1)
    np.testing.assert_array_equal(spread, cross_val_score(search(), X, y, cv=3))


class Fatal(SVC):
    """Kills the process that fits it, once, as soon as the file `trigger` exists."""

    def __init__(self, C=1.0, gamma=1.0, trigger=None):
        super().__init__(C=C, gamma=gamma)
        self.trigger = trigger

    def fit(self, X, y):
        try:
            self.trigger.unlink()
        except FileNotFoundError:
            return super().fit(X, y)
        os.kill(os.getpid(), signal.SIGKILL)


def test_a_search_survives_a_worker_killed_in_a_fit(on_cluster, tmp_path):
    trigger = tmp_path / "die"

    def arm(now):
        if now.iteration == 1:
            trigger.touch()

    with on_cluster():
        spread = search(Fatal(trigger=trigger), callback=arm, refit=False).fit(X, y)
    assert not trigger.exists()
    assert_same_search(spread, search().fit(X, y))


def add_or_die(shared, number, trigger):
    if trigger.exists():
        trigger.unlink()
        os.kill(os.getpid(), signal.SIGKILL)
    return shared + number


def test_data_that_dies_with_its_only_holder_is_sent_again(on_cluster, tmp_path):
    trigger = tmp_path / "die"
    trigger.touch()
    with on_cluster():
        workers = Workers()
        assert workers.map(add_or_die, [(workers.share(40), 2, trigger)]) == [42]
    assert not trigger.exists()


def test_cost_paths_survive_a_dead_worker_and_a_resume(on_cluster, dask_client, tmp_path):
    def twin_search(**settings):
        space = dict.fromkeys(["c1", "c2", "gamma"], loguniform(0.01, 10))
        swarm = {"n_particles": 4, "max_iter": 4, "resolution": 9, "random_state": 0}
        return PSOSearchCV(
            TwinSVC(solver="fast"), space, scoring="roc_auc", cv=2, **swarm, **settings
        )

    def kill_then_stop(now):
        if now.iteration == 1:
            os.kill(min(dask_client.run(os.getpid).values()), signal.SIGKILL)
        return now.iteration == 3

    with on_cluster():
        twin_search(checkpoint=tmp_path, callback=kill_then_stop).fit(X, y)
    assert_same_search(twin_search(checkpoint=tmp_path).fit(X, y), twin_search().fit(X, y))
