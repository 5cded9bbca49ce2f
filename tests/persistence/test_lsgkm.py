import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

from seqsvm import KernelSVC, KernelSVR, LeastSquaresSVC, PlattSVC, TwinSVC
from seqsvm.io import load_fasta, read_fasta
from seqsvm.kernels import GappedKmerKernel, WeightedDegreeKernel
from seqsvm.persistence import load_lsgkm_model, load_model, save_lsgkm_model, save_model
from tests.kernels.gapped_formulas import matrix, random_sequences

REFERENCES = {
    "default": KernelSVC(kernel=GappedKmerKernel()),
    "R_w3_l10_k6": KernelSVC(
        kernel=GappedKmerKernel(10, 6, both_strands=False), class_weight={1: 3}
    ),
    "t0_l10_k6_d4": KernelSVC(kernel=GappedKmerKernel(10, 6, 4, filter=None)),
    "t1_l8_k5_d2": KernelSVC(kernel=GappedKmerKernel(8, 5, 2, filter="full")),
    "t3_c10_g2": KernelSVC(10, kernel=GappedKmerKernel(gamma=2)),
    "t4": KernelSVC(kernel=GappedKmerKernel(half_life=50)),
    "t5_c10_g2": KernelSVC(10, kernel=GappedKmerKernel(half_life=50, gamma=2)),
    "svr_c1": KernelSVR(kernel=GappedKmerKernel()),
}
X = random_sequences([30] * 24)
Y = np.arange(24) % 2
SMALL = GappedKmerKernel(6, 4, 2)
TEXT = """svm_type c_svc
kernel_type wgkmrbf
L 5
k 3
d 2
norc 1
gamma 2
M 9
H 2.5
nr_class 2
total_sv 3
rho 0.25
label 1 -1
nr_sv 2 1
SV
1 ACGGTCATG
0.5 TTGACCA
-1.5 GGATCATGCA
"""


def scores(model, X):
    return getattr(model, "decision_function", model.predict)(X)


def load_text(text, folder):
    (folder / "model.txt").write_bytes(text.encode())
    return load_lsgkm_model(folder / "model.txt")


@pytest.mark.parametrize("name", REFERENCES)
def test_reference_models_are_matched_loaded_trained_and_saved(name, data_home, tmp_path):
    folder = data_home / "lsgkm_reference"
    test = [record.sequence for record in read_fasta(folder / "test.fa")]
    expected = np.loadtxt(folder / f"{name}.scores.txt", usecols=1)
    loaded, model = load_lsgkm_model(folder / f"{name}.model.txt.gz"), REFERENCES[name]
    assert type(loaded) is type(model)
    assert loaded.kernel.get_params() == model.kernel.get_params()
    assert_allclose(scores(loaded, test), expected, atol=1e-5)

    if isinstance(model, KernelSVR):
        table = np.loadtxt(folder / "regression.tsv", dtype=str)
        model.fit(table[:, 0], table[:, 1].astype(float))
    else:
        model.fit(*load_fasta({1: folder / "positives.fa", -1: folder / "negatives.fa"}))
    assert_allclose(scores(model, test), expected, atol=2e-3)

    save_lsgkm_model(loaded, tmp_path / "again.txt")
    original = gzip.decompress((folder / f"{name}.model.txt.gz").read_bytes()).decode()
    assert (tmp_path / "again.txt").read_text().split("SV\n")[0] == original.split("SV\n")[0]


def test_the_published_nanog_model(data_home):
    folder = data_home / "nanog"
    test, _ = load_fasta({1: folder / "positives_test.fa.gz", 0: folder / "negatives_test.fa.gz"})
    model = load_lsgkm_model(folder / "lsgkm.model.txt.gz")
    expected = np.loadtxt(folder / "lsgkm_test_scores.txt")
    assert_allclose(model.decision_function(test), expected, atol=1e-5)


@pytest.mark.parametrize(
    "model",
    [
        PlattSVC(kernel=SMALL),
        LeastSquaresSVC(kernel=0.5 * SMALL),
        KernelSVR(kernel=GappedKmerKernel(7, 4, half_life=2.5, peak_weight=255, gamma=1 / 3)),
        KernelSVC(kernel=GappedKmerKernel(6, 4, 3, filter=None)),
        GridSearchCV(KernelSVC(kernel=SMALL), {"C": [0.1, 1]}, cv=2),
    ],
)
def test_saved_models_score_as_before(model, tmp_path):
    save_lsgkm_model(model.fit(X, Y), tmp_path / "model.txt.gz")
    loaded = load_lsgkm_model(tmp_path / "model.txt.gz")
    assert_allclose(scores(loaded, X), scores(model, X), atol=1e-12)
    save_model(loaded, tmp_path / "model.skops")
    assert_allclose(scores(load_model(tmp_path / "model.skops"), X), scores(model, X), atol=1e-12)


@pytest.mark.parametrize(
    ("model", "first", "y", "message"),
    [
        (KernelSVC(kernel=SMALL), X[0][:9] + "N" + X[0][10:], Y, "unknown bases"),
        (KernelSVC(kernel=SMALL), "ACGGT" * 410, Y, "2,047 of 2,050"),
        (KernelSVC(kernel=SMALL), X[0], np.arange(24) % 3, "with 3 classes"),
        (TwinSVC(kernel=SMALL), X[0], Y, "needs a KernelSVC"),
        (KernelSVC(kernel=SMALL + SMALL), X[0], Y, "one GappedKmerKernel"),
        (KernelSVC(kernel=WeightedDegreeKernel()), X[0], Y, "one GappedKmerKernel"),
        (KernelSVC(kernel=GappedKmerKernel(filter=None, gamma=1)), X[0], Y, "filter='truncated'"),
        (KernelSVC(kernel=GappedKmerKernel(8, 3, 5, filter=None)), X[0], Y, "at most 4"),
        (KernelSVC(kernel=GappedKmerKernel(2, 2, 0)), X[0], Y, "length of at least 3"),
        (KernelSVC(kernel=GappedKmerKernel(half_life=9, peak_weight=256)), X[0], Y, "at most 255"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_model_that_lsgkm_would_score_differently_is_refused(model, first, y, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        save_lsgkm_model(model.fit([first, *X[1:]], y), tmp_path / "model.txt")
    assert not list(tmp_path.iterdir())


def test_an_unfitted_model_is_refused(tmp_path):
    with pytest.raises(NotFittedError):
        save_lsgkm_model(KernelSVC(kernel=SMALL), tmp_path / "model.txt")


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", " \r\n\r\n").replace(" ", "\t"),
        TEXT.replace("TTGACCA", "ttgNccR"),  # LS-GKM trained on these as A
    ],
)
def test_a_file_gives_the_score_of_the_formula(text, tmp_path):
    kernel = GappedKmerKernel(5, 3, 2, both_strands=False, gamma=2, peak_weight=9, half_life=2.5)
    K = matrix(X[:3], ["ACGGTCATG", "TTGACCA", "GGATCATGCA"], kernel)
    assert_allclose(load_text(text, tmp_path).decision_function(X[:3]), K @ [1, 0.5, -1.5] - 0.25)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (TEXT, "", "empty or cut short"),
        (TEXT, ">chr1\nACGT\n", "line 1 starts with '>chr1'"),
        ("c_svc", "one_class", "svm_type must be c_svc or epsilon_svr"),
        ("wgkmrbf", "rbf", "kernel_type must be gkm_cnt or"),
        ("L 5", "L 40", "length must be an integer from 1 to 12"),
        ("k 3", "k 6", "k must be at most length"),
        ("d 2", "d 2.5", "d must be an integer; got '2.5'"),
        ("d 2", "d 2\nd 1", "line 6 gives d a second time"),
        ("gamma 2\n", "", "header has no gamma"),
        ("0.25", "0,25", "rho must be a finite number"),
        ("nr_class 2", "nr_class 3", "nr_class must be 2"),
        ("label 1 -1", "label -1 1", "label must be 1 -1"),
        ("total_sv 3", "total_sv 2", "line 18 lies past the 2 sequences"),
        ("total_sv 3", "total_sv 4000000000000", "holds 3 support sequences"),
        ("0.5 ", "nan ", "coefficient on line 17 must be a finite number"),
        ("0.5 ", "", "line 17 is damaged"),
        ("TTGACCA", "TTG-CCA", "line 17 is damaged"),
        ("TTGACCA", "TTGA", "line 17 has 4 bases, fewer than L = 5"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_file_is_refused_with_the_cause(old, new, message, tmp_path):
    with pytest.raises(ValueError, match=f"model.txt cannot be read.*{message}"):
        load_text(TEXT.replace(old, new), tmp_path)


def test_a_vanishing_half_life_does_not_overflow(tmp_path):
    tiny, small = (load_text(TEXT.replace("2.5", H), tmp_path) for H in ("1e-320", "0.1"))
    assert_allclose(tiny.decision_function(X), small.decision_function(X))


def test_a_file_that_is_cut_anywhere_is_refused(tmp_path):
    for size in range(len(TEXT)):
        with pytest.raises(ValueError, match="cannot be read"):
            load_text(TEXT[:size], tmp_path)
    (tmp_path / "model.gz").write_bytes(gzip.compress(TEXT.encode())[:-6])
    with pytest.raises(ValueError, match="truncated or damaged gzip"):
        load_lsgkm_model(tmp_path / "model.gz")


@given(st.integers(0, len(TEXT)), st.integers(0, 6), st.text("0129e-. \nAN\0", max_size=5))
def test_any_edit_gives_finite_scores_or_our_error(tmp_path_factory, at, size, new):
    try:
        model = load_text(TEXT[:at] + new + TEXT[at + size :], tmp_path_factory.getbasetemp())
    except ValueError as error:
        outcome = "cannot be read as an LS-GKM model" in str(error)
    else:
        outcome = np.isfinite(model.decision_function(X[:2])).all()
    assert outcome


def test_load_model_names_the_loader_of_lsgkm_files(tmp_path):
    save_lsgkm_model(KernelSVC(kernel=SMALL).fit(X, Y), path := tmp_path / "model.txt.gz")
    with pytest.raises(ValueError, match="use load_lsgkm_model"):
        load_model(path)
