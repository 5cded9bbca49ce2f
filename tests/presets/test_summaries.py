import numpy as np
import pytest
from numpy.testing import assert_allclose

from seqsvm._sequence import encode
from seqsvm.presets._automatic import summaries
from tests.explain.models import random_sequences

TABLE = np.random.default_rng(0).normal(size=4**3).astype(np.float32)
TEXT = "NCG" + "N".join(random_sequences(20, 130)) + "CA" * 40 + "NNN" + "A" * 30


def running_means(values, width):
    width = min(width, len(values))
    return np.array([np.mean(values[i : i + width]) for i in range(len(values) - width + 1)])


def spread(values, width):
    return np.sqrt(np.mean((running_means(values, width) - np.mean(values)) ** 2))


def peaks(values, width):
    means = running_means(values, width)
    excess = np.maximum(means - 0.5, 0) ** 2
    centrality = 1 - abs(2 * (np.arange(len(means)) + 0.5) / len(means) - 1)
    return means.max(), means.min(), excess.mean() ** 0.5, np.mean(excess * centrality**2) ** 0.5


def composition(text):
    signs = [[0 if c == "N" else 2 * (c in up) - 1 for c in text] for up in ("CG", "AG", "AC")]
    words = [word for i in range(len(text) - 4) if "N" not in (word := text[i : i + 5])]
    n_known = max(len(text) - text.count("N"), 1)
    return [
        sum(signs[0]) / n_known,
        (text.count("CG") / n_known) ** 0.5,
        np.log(len(text)),
        ((len(words) - len(set(words))) / n_known) ** 0.5,
        *peaks(signs[0], 16)[:2],
        *(spread(values, width) for values in signs for width in (4, 16, 40)),
    ]


def profile(text):
    words = [text[i : i + 3].translate(str.maketrans("ACGT", "0123")) for i in range(len(text) - 2)]
    values = [0 if "N" in word else float(TABLE[int(word, 4)]) for word in words] or [0]
    top, bottom, _, central = peaks(values, 16)
    first = np.mean(values), spread(values, 1), max(values)
    return [*first, *peaks(values, 4), top, bottom, central]


@pytest.mark.parametrize(
    ("summary", "formula"),
    [
        (summaries.composition(), composition),
        (summaries.Summary(summaries._profile, TABLE), profile),
    ],
)
def test_summaries_of_sequences_and_of_windows_equal_plain_loops(summary, formula):
    X = ["C", "GN", "NNNN", TEXT[:4], TEXT[:20], TEXT[3:300], TEXT[-150:]]
    assert_allclose(summary(encode(X)), [formula(text) for text in X], atol=1e-7)
    starts = np.delete(np.arange(0, len(TEXT) - 49, 7), slice(30, 50))
    expected = [formula(TEXT[at : at + 50]) for at in starts]
    assert_allclose(summary.windows(encode([TEXT]).codes, starts, 50), expected, atol=1e-7)
