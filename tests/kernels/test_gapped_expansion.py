import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from seqsvm._sequence import Codes, encode
from seqsvm.kernels import Expansion, GappedKmerKernel
from seqsvm.kernels._expansion import BlockExpansion
from seqsvm.kernels._gapped import expansion, neighbours
from seqsvm.kernels._gapped.expansion import WordExpansion
from tests.kernels import gapped_formulas as formulas
from tests.kernels.gapped_formulas import random_sequences, reverse_complement
from tests.kernels.test_gapped import KERNELS, relatives

WEIGHTS = np.random.default_rng(0).normal(size=(len(relatives()), 2))
LINEAR = [kernel for kernel in KERNELS if kernel.gamma is None]


def expansions(kernel):
    """The kernel's own expansion, and one that computes every entry."""
    rows = kernel.prepare(encode(relatives()))
    return kernel.expansion(rows, WEIGHTS), BlockExpansion(kernel, rows, WEIGHTS)


def awkward_codes():
    """A hairpin, a tandem repeat, and unknown bases alone, close together and in a run."""
    a, b = relatives()[:2]
    text = f"N{a[:25]}{reverse_complement(a[:25])}{'CAT' * 9}N{b[:15]}NAN{b}NNNN{a[20:]}{'A' * 15}"
    return encode([text]).codes


@pytest.fixture
def _always_by_table(monkeypatch):
    monkeypatch.setattr(WordExpansion, "_does_without", lambda *_: False)


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_windows_and_substitutions_equal_scores_from_scratch(kernel, monkeypatch):
    fast, plain = expansions(kernel)
    monkeypatch.setattr(fast, "_sliding_pays", lambda *_: True)
    codes = awkward_codes()
    for starts in (np.arange(len(codes) - 39), np.array([3, 3, 4, 30, 70, 135]), np.array([9])):
        assert_allclose(
            fast.windows(codes, starts, 40), plain.windows(codes, starts, 40), atol=1e-9
        )
    for start, stop in ((0, len(codes)), (70, 83)):
        expected = plain.substitutions(codes, start, stop)
        assert_allclose(fast.substitutions(codes, start, stop), expected, atol=1e-9)


@pytest.mark.parametrize("half_life", [None, 9])
@pytest.mark.parametrize(("gamma", "n_bases"), [(None, 150_000), (1.5, 9_000)])
def test_windows_slide_across_tasks_and_gaps(half_life, gamma, n_bases, monkeypatch):
    fast, _ = expansions(GappedKmerKernel(9, 6, 2, half_life=half_life, gamma=gamma))
    rng = np.random.default_rng(0)
    codes = rng.integers(4, size=n_bases).astype(np.uint8)
    starts = np.delete(np.flatnonzero(rng.random(n_bases - 49) < 0.9), slice(1000, 1200))
    expected = Expansion.windows(fast, codes, starts[::7], 50)
    monkeypatch.setattr(expansion, "_ENTRIES_OF_A_SLIDE", 5000)
    monkeypatch.setattr(Expansion, "windows", None)  # no window is scored alone
    assert_allclose(fast.windows(codes, starts, 50)[::7], expected, atol=1e-9)


@pytest.mark.parametrize("length", [10, 12])
def test_a_window_without_a_word_is_refused(length):
    fast, _ = expansions(GappedKmerKernel())
    with pytest.raises(ValueError, match=r"is too short|has no word to count"):
        fast.windows(awkward_codes(), np.arange(150), length)


@pytest.mark.usefixtures("_always_by_table")
@pytest.mark.parametrize("kernel", LINEAR, ids=repr)
def test_pairs_of_alleles_equal_scores_from_scratch(kernel):
    fast, plain = expansions(kernel)
    rng, codes = np.random.default_rng(0), awkward_codes()
    matrix = np.tile(codes, (2 * len(codes) + 1, 1))
    for position, row in enumerate(matrix[1::2]):
        changed = row[position : position + rng.choice([1, 1, 3, 60])]
        changed[:] = rng.integers(5, size=len(changed))
    X = Codes.from_matrix(matrix)
    values = fast(X)
    assert_allclose(values, plain(X), atol=1e-9)
    same = (matrix[1::2] == codes).all(axis=1)
    assert_array_equal(values[1::2][same], values[:-1:2][same])
    edited = neighbours.find_edits(kernel.prepare(X).spans, kernel.similarity())[0]
    assert len(edited) > 100 or kernel.half_life or kernel.length < 5


@pytest.mark.parametrize("by_table", [False, True])
@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_attributions_equal_the_double_loop(kernel, by_table, monkeypatch):
    monkeypatch.setattr(WordExpansion, "_does_without", lambda *_: not by_table)
    X = [relatives()[4][8:40], reverse_complement(relatives()[2])[20:]]
    scores = expansions(kernel)[0].attributions(encode(X))
    expected = [formulas.hypothetical_scores(x, relatives(), WEIGHTS[:, 1], kernel) for x in X]
    assert_allclose(scores[..., 1], np.concatenate(expected), atol=1e-7)


@pytest.mark.parametrize("gamma", [None, 2.0])
def test_importances_add_up_to_the_score(gamma):
    fast, _ = expansions(GappedKmerKernel(8, 6, gamma=gamma))
    X = encode(random_sequences([40] * 300))
    importances = fast.attributions(X)[np.arange(len(X.codes)), X.codes].reshape(300, 40, 2)
    floor = 0 if gamma is None else np.exp(-gamma) * WEIGHTS.sum(axis=0)
    assert_allclose(importances.sum(axis=1), fast(X) - floor, atol=1e-9)


@pytest.mark.usefixtures("_always_by_table")
def test_a_pickle_leaves_the_table_out():
    fast, _ = expansions(GappedKmerKernel(9, 6))
    values, data = fast(encode(relatives())), pickle.dumps(fast)
    assert len(data) < 5000
    assert_array_equal(pickle.loads(data)(encode(relatives())), values)
