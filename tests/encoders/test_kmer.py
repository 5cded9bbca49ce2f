import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqsvm import KmerEncoder
from seqsvm._runtime import memory
from seqsvm.exceptions import MemoryLimitError
from tests.encoders import formulas
from tests.encoders.formulas import dna, other_strand, random_dna

both_layouts = pytest.mark.parametrize("sparse_output", [False, True])


def features_of(X, *args, **options):
    features = KmerEncoder(*args, **options).fit_transform(X)
    return features.toarray() if options.get("sparse_output") else features


@both_layouts
@given(X=dna(5), k=st.integers(1, 5), canonical=st.booleans(), normalize=st.booleans())
def test_equals_the_formula(X, k, canonical, normalize, sparse_output):
    found = features_of(X, k, canonical=canonical, normalize=normalize, sparse_output=sparse_output)
    assert found.tolist() == [formulas.kmer(s, k, canonical, normalize) for s in X]


@both_layouts
@pytest.mark.parametrize("k", [1, 3, 6, 8])  # at 8, a long record has few words for its columns
def test_long_records_lose_no_word_where_the_work_is_cut(k, sparse_output):
    lengths = [4095 + k, 4096 + k, 8191 + k]
    X = random_dna([*lengths, 270_000]) + random_dna(lengths, unknown=0.0005) + ["ACGTACGT"]
    found = features_of(X, k, sparse_output=sparse_output)
    assert found.tolist() == [formulas.kmer(sequence, k) for sequence in X]


@pytest.mark.parametrize("k", [7, 11, 14, 15, 16, 17, 30, 31])
def test_long_words_are_sparse_and_sorted(k):
    X = [s + s + "T" * 33 for s in random_dna(range(20, 90), unknown=0.01)]
    features = KmerEncoder(k, normalize=False, sparse_output=True).fit_transform(X)
    assert features.shape == (len(X), 4**k)
    assert features.indices.dtype == (np.int32 if k < 16 else np.int64)
    digits = str.maketrans("ACGT", "0123")
    for row, sequence in enumerate(X):
        counts = sorted(formulas.kmer_counts(sequence, k).items())
        stored = slice(*features.indptr[row : row + 2])
        assert features.indices[stored].tolist() == [int(w.translate(digits), 4) for w, _ in counts]
        assert features.data[stored].tolist() == [count for _, count in counts]


def test_rows_that_are_sorted_in_several_blocks():
    X = random_dna([2_000] * 150, unknown=0.001)
    np.testing.assert_array_equal(features_of(X, 6, sparse_output=True), features_of(X, 6))


def test_sparse_output_stores_no_zeros():
    features = KmerEncoder(1, sparse_output=True).fit_transform(["CCCCCC", "AAATTT", "GGGG"])
    assert features.indices.tolist() == [1, 0, 3, 2]


@both_layouts
@pytest.mark.parametrize("canonical", [False, True])
def test_several_lengths_stand_side_by_side(canonical, sparse_output):
    X, lengths = random_dna([30, 50]), (3, 1, 4)
    options = {"canonical": canonical, "sparse_output": sparse_output}
    parts = [features_of(X, k, **options) for k in lengths]
    np.testing.assert_array_equal(features_of(X, lengths, **options), np.hstack(parts))
    names = KmerEncoder(lengths, **options).fit(X).get_feature_names_out()
    assert names.tolist() == [name for k in lengths for name in formulas.kmer_names(k, canonical)]


def test_canonical_counts_ignore_the_strand():
    X = random_dna([200], unknown=0.02)
    features = features_of([X[0], other_strand(X[0])], 8, canonical=True)
    np.testing.assert_array_equal(features[0], features[1])


@both_layouts
@pytest.mark.parametrize("k", [1, 6])
def test_a_count_never_wraps_around(k, sparse_output):
    options = {"normalize": False, "dtype": np.uint8, "sparse_output": sparse_output}
    features = features_of(["A" * (254 + k)], k, **options)
    assert (features.dtype, features[0, 0]) == (np.uint8, 255)
    with pytest.raises(ValueError, match=f"Record 1 holds one {k}-mer 256 times, which uint8"):
        features_of(["ACGTAC", "A" * (255 + k) + "C"], k, **options)


@both_layouts
def test_float32_is_the_rounded_frequency(sparse_output):
    X = random_dna([40, 900])
    found = features_of(X, 3, dtype="float32", sparse_output=sparse_output)
    np.testing.assert_array_equal(found, features_of(X, 3).astype(np.float32), strict=True)


@both_layouts
def test_records_with_nothing_to_count_are_named(sparse_output):
    encoder = KmerEncoder((1, 4), sparse_output=sparse_output)
    for method in (encoder.fit, encoder.fit(["ACGT"]).transform):
        with pytest.raises(ValueError, match=r"Record 1 .* 3 bases, but k=4 needs at least 4"):
            method(["ACGT", "ACG"])
    with pytest.raises(ValueError, match="Record 2 has no 4-mer to count"):
        encoder.transform(["A" * 300_000, "ACGT", "ACGNACGNA"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"k": k}, "k must be an integer from 1 to 31") for k in (0, 32, 2.0, "3", None, True)),
        ({"k": ()}, "one or more different"),
        ({"k": (2, 2)}, "one or more different"),
        ({"k": 13, "canonical": True}, "canonical=True, k must be an integer from 1 to 12"),
        ({"dtype": "int32"}, "pass normalize=False"),
        *(({"dtype": dtype}, "dtype must be") for dtype in ("float16", "bool", "nonsense", ">f8")),
        *(
            ({flag: "no"}, f"{flag} must be")
            for flag in ("normalize", "canonical", "sparse_output")
        ),
    ],
)
def test_wrong_parameters(options, message):
    with pytest.raises(ValueError, match=message):
        KmerEncoder(**options).fit(["ACGT" * 10])


def test_dense_14_mers_are_refused_and_sparse_ones_are_not(monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 8 * 10**9)
    X = random_dna([50] * 100)
    with pytest.raises(MemoryLimitError, match=r"214\.7 GB.*sparse_output=True"):
        KmerEncoder(14).fit_transform(X)
    encoder = KmerEncoder(14, sparse_output=True)
    assert encoder.fit_transform(X).nnz == 100 * 37
    with pytest.raises(MemoryLimitError, match="Naming 268,435,456 k-mers"):
        encoder.get_feature_names_out()


@pytest.mark.parametrize(("n_bytes", "job"), [(3_000, "Listing the 14-mers"), (5_000, "sparse")])
def test_sparse_counts_that_cannot_fit_are_refused(monkeypatch, n_bytes, job):
    monkeypatch.setattr(memory, "_WORTH_CHECKING", 0)
    monkeypatch.setattr(memory, "available_memory", lambda: n_bytes)
    with pytest.raises(MemoryLimitError, match=job):
        KmerEncoder(14, sparse_output=True).fit_transform(random_dna([1_000]))
