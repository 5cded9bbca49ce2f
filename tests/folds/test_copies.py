import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import model_selection as ms
from sklearn.cluster import KMeans
from sklearn.svm import SVC, SVR

from seqsvm import OneHotEncoder
from seqsvm._folds import copy_numbers, draw_folds, fold_keys
from seqsvm._sequence import encode
from tests.model_selection.planted import other_strand, random_dna

RNG = np.random.default_rng(0)
ORIGINALS = [random_dna(RNG, 20) for _ in range(99)] + ["ACGTNNACGGTTTACGATCA"]
THRICE = [*ORIGINALS, *(s.lower() for s in ORIGINALS), *map(other_strand, ORIGINALS)]
EXPECTED = np.arange(300) % 100
Y = EXPECTED % 2


def column(n_distinct, length):
    words = [random_dna(RNG, length) for _ in range(n_distinct)]
    return [words[i] for i in RNG.permutation(300) % n_distinct]


@pytest.mark.parametrize(
    "X",
    [
        THRICE,
        encode(THRICE),
        *(OneHotEncoder(order).fit_transform(THRICE) for order in ("AGCT", "ATCG", "ACTG")),
        OneHotEncoder(sparse_output=True).fit_transform(THRICE),
        pd.DataFrame(OneHotEncoder().fit_transform(THRICE)),
        [f"not DNA at all, {i}" for i in EXPECTED],
        [s[:9] + "-" + s[9:] for s in ORIGINALS] * 3,
        ["MK" + s.translate(str.maketrans("ACGT", "LIFE"))[:12] for s in ORIGINALS] * 3,
    ],
)
def test_copies_are_found_on_either_strand_and_in_any_text(X):
    assert np.array_equal(copy_numbers(X), EXPECTED)


@pytest.mark.parametrize(
    "others",
    [
        {"barcode": column(300, 12)},
        {"barcode": column(300, 40)},
        *(
            {"barcode": [gone if i % 5 == 0 else s for i, s in enumerate(column(300, 40))]}
            for gone in (None, "", "NA")
        ),
        {"reused_barcode": column(150, 10)},
        {"barcode": column(300, 12), "primer": column(1, 25)},
        {"primer": column(4, 25), "adapter": column(1, 90), "allele": column(4, 1)},
        {"primer": [ORIGINALS[i % 12] + "ACGTA" for i in EXPECTED]},
    ],
)
def test_other_dna_columns_neither_hide_copies_nor_chain_rows(others):
    frame = pd.DataFrame({**others, "sequence": THRICE, "x": np.arange(300)})
    assert np.array_equal(copy_numbers(frame), EXPECTED)


def test_a_small_frame_whose_barcodes_are_as_long_as_its_sequences():
    frame = pd.DataFrame({"barcode": ORIGINALS[40:], "sequence": ORIGINALS[:10] * 6})
    assert np.array_equal(copy_numbers(frame), np.arange(60) % 10)


def test_a_column_of_names_does_not_hide_equal_features():
    features = pd.DataFrame(np.random.default_rng(1).normal(size=(100, 4))[EXPECTED])
    frame = features.assign(name=[f"row {i}" for i in range(300)], tissue="gut")
    assert np.array_equal(copy_numbers(frame), EXPECTED)
    assert np.array_equal(copy_numbers(frame[["name", "tissue"]]), np.arange(300))


def test_few_sequences_with_many_barcodes_each():
    frame = pd.DataFrame({"barcode": column(300, 12), "sequence": ORIGINALS[:10] * 30})
    assert np.array_equal(copy_numbers(frame), np.arange(300) % 10)


@pytest.mark.parametrize(
    "X",
    [
        1e9 + RNG.normal(size=(50, 3)),
        np.eye(52),
        np.zeros((50, 0)),
        RNG.normal(size=(50, 2, 4)),
        ["liver", "gut"] * 25,
        [{"x": i} for i in range(50)],
        [[0] * (i + 1) for i in range(50)],
        pd.DataFrame({"x": range(50), "primer": ORIGINALS[0]}),
    ],
)
def test_rows_that_are_no_copies(X):
    assert np.array_equal(copy_numbers(X), np.arange(len(X)))


def test_a_key_is_the_same_on_both_strands_in_any_container():
    keys = fold_keys(encode(THRICE), None)
    assert np.array_equal(keys, keys[EXPECTED])
    assert len(set(keys)) == 100
    frame = pd.DataFrame({"barcode": column(300, 12), "s": THRICE, "adapter": ORIGINALS[0] * 2})
    for X in (THRICE, np.array(THRICE), frame):
        assert np.array_equal(fold_keys(X, None), keys)


@pytest.mark.parametrize(
    ("estimator", "y", "plain", "grouped"),
    [
        (SVC(), Y[:100], ms.StratifiedKFold, ms.StratifiedGroupKFold),
        (SVR(), RNG.normal(size=100), ms.KFold, ms.GroupKFold),
        (KMeans(), None, ms.KFold, ms.GroupKFold),
    ],
)
@pytest.mark.parametrize("groups", [None, RNG.permutation(100), RNG.choice([*"abcdefghij"], 100)])
def test_without_copies_the_folds_are_scikit_learns(estimator, y, plain, grouped, groups):
    expected = (plain if groups is None else grouped)(5).split(ORIGINALS, y, groups)
    np.testing.assert_equal(draw_folds(None, estimator, ORIGINALS, y, groups), list(expected))


@pytest.mark.parametrize("groups", [None, np.arange(300) // 2])
@pytest.mark.parametrize("X", [THRICE, sparse.coo_array(OneHotEncoder().fit_transform(THRICE))])
def test_drawn_folds_cut_neither_copies_nor_groups(X, groups):
    splits = draw_folds(4, SVC(), X, Y, groups)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(300))
    for train, test in splits:
        assert len(train) + len(test) == 300
        assert 0.4 < Y[test].mean() < 0.6
        for numbers in (EXPECTED, EXPECTED if groups is None else groups):
            assert not set(numbers[train]) & set(numbers[test])


def test_too_few_distinct_rows_are_refused():
    with pytest.raises(ValueError, match="only 2 groups or sets of copies"):
        draw_folds(3, SVC(), ORIGINALS[:2] * 9, Y[:18], None)
