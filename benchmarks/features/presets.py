"""Our own presets, the two baselines, and the encoders that were added for them."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from sklearn.base import clone

from seqsvm import encoders, presets

Case = tuple[str, str, Callable[[], object]]


def labelled(n: int, length: int, seed: int = 0) -> tuple[list[str], np.ndarray]:
    """Return random sequences, of which class 1 is a little richer in G and C."""
    rng, y = np.random.default_rng(seed), np.arange(n) % 2
    is_strong = rng.random((n, length)) < (0.45 + y / np.sqrt(length))[:, None]
    letters = np.frombuffer(b"ATCG", np.uint8)[2 * is_strong + rng.integers(2, size=(n, length))]
    return [row.tobytes().decode() for row in letters], y


def encoder_cases() -> Iterator[Case]:
    parts = {
        "WindowSlicer": encoders.WindowSlicer(48, 73),
        "PositionalKmerEncoder": encoders.PositionalKmerEncoder(),
        "RegionKmerEncoder": encoders.RegionKmerEncoder(regions=[(0, 70), (70, 140)]),
        "FrameKmerEncoder": encoders.FrameKmerEncoder(),
        "FrameAligner": encoders.FrameAligner(),
        "GCLengthEncoder": encoders.GCLengthEncoder(),
        "DiversityEncoder": encoders.DiversityEncoder(),
        "MarkovEncoder": encoders.MarkovEncoder(),
        "MarkovEncoder, coding": encoders.MarkovEncoder(3, kind="coding"),
    }
    X, y = labelled(50_000, 140)
    for name, encoder in parts.items():
        fitted = clone(encoder).fit(X[:100], y[:100])
        yield f"{name} transform", "1 x 140 nt", partial(fitted.transform, X[:1])
        for n in (5_000, 50_000):
            call = partial(encoder.fit_transform, X[:n], y[:n])
            yield f"{name} fit_transform", f"{n:,} x 140 nt", call


def preset_cases() -> Iterator[Case]:
    for make, n, length in [
        (presets.make_splice_classifier, 4_400, 140),
        (presets.make_hotspot_classifier, 1_000, 1_500),
        (presets.make_idqd, 1_000, 1_500),
        (presets.make_irspot_psednc, 1_000, 1_500),
    ]:
        (X, y), (new, _) = labelled(n, length), labelled(10 * n, length, seed=1)
        if make is presets.make_splice_classifier:
            X, new = ([f"{x[:70]}GT{x[72:]}" for x in rows] for rows in (X, new))
        for size in (n // 10, n):
            call = partial(make().fit, X[:size], y[:size])
            yield f"{make.__name__} fit", f"{size:,} x {length:,} nt", call
        fitted = make().fit(X, y)
        for size in (1, n, 10 * n):
            call = partial(fitted.predict_proba, new[:size])
            yield f"{make.__name__} predict_proba", f"{size:,} x {length:,} nt", call


def cases() -> Iterator[Case]:
    yield from encoder_cases()
    yield from preset_cases()
