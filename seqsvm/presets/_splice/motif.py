"""The dinucleotide at an intron's end: which ones make a site, and what each does to the odds."""

import numpy as np

from seqsvm._sequence import BASES, UNKNOWN
from seqsvm.presets._splice.consensus import weight_matrix

DINUCLEOTIDES = np.array([first + second for first in f"{BASES}N" for second in f"{BASES}N"])
CANONICAL = {"donor": "GT", "acceptor": "AG"}

_MINOR = {"donor": ("GC", "AT"), "acceptor": ("AC",)}  # of GC-AG and AT-AC introns
_STRAY_SHARE = 0.02  # any other that is rarer than this among the sites is a faulty record


def motif_offset(site: str, junction: int) -> int:
    """Return where the dinucleotide starts in a window with the junction at `junction`."""
    return junction if site == "donor" else junction - 2


def dinucleotides(codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return the index in `DINUCLEOTIDES` of what lies at each of `starts`."""
    return codes[starts] * np.uint8(UNKNOWN + 1) + codes[starts + 1]


def class_of_sites(windows: np.ndarray, labels: np.ndarray, site: str, junction: int) -> int:
    """Return 1, unless class 0 is plainly the sites, as with the labels "donor" and "none"."""
    n_before, weights = weight_matrix(site)
    bases = windows[:, junction - n_before :][:, : len(weights)]
    matches = weights.clip(-2)[np.arange(len(weights)), bases].sum(axis=1)
    first, second = matches[labels == 0], matches[labels == 1]
    standard_error = np.sqrt(first.var() / len(first) + second.var() / len(second))
    has_motif = _shares(windows[labels == 0], site)[motif_offset(site, junction)] >= 0.8
    return 0 if has_motif and first.mean() - second.mean() > max(3 * standard_error, 1) else 1


def check_motif(sites: np.ndarray, site: str, junction: int) -> None:
    """Refuse windows of the other kind of site, or with the junction somewhere else."""
    offset, other = motif_offset(site, junction), "acceptor" if site == "donor" else "donor"
    own, others = _shares(sites, site), _shares(sites, other)
    place, other_place = int(own.argmax()), int(others.argmax())
    found = (
        f"Each {site} has {CANONICAL[site]} at offset {offset} of its window, but only "
        f"{own[offset]:.0%} of the {len(sites):,} training sites do."
    )
    enough = max(own[offset] + 0.15, 0.8)
    if others[other_place] >= max(enough, own[place]):
        raise ValueError(
            f"{found} They look like {other}s: {others[other_place]:.0%} have {CANONICAL[other]} "
            f"at offset {other_place}. Use site={other!r}, "
            f"upstream={other_place - motif_offset(other, 0)}."
        )
    if own[place] >= enough:
        raise ValueError(
            f"{found} {own[place]:.0%} have it at offset {place}: use "
            f"upstream={place - motif_offset(site, 0)}, and the rest as downstream."
        )
    if own[offset] < 0.2:
        raise ValueError(f"{found} Are the windows centred on the junction, on the gene's strand?")


def motif_log_odds(motifs: np.ndarray, is_site: np.ndarray, site: str) -> dict[str, float]:
    """Return what each dinucleotide of the sites adds to the log-odds, the commonest first.

    It is the log of its share among the sites over its share among the rest. Negatives are often
    drawn at GT alone, and then cannot say how common GC is among them: as rare as among the sites,
    or as common as GT, as in a genome. The geometric mean of the two is taken.
    """
    in_sites, in_rest = (np.bincount(motifs[i], minlength=25) for i in (is_site, ~is_site))
    counted = np.isin(DINUCLEOTIDES, [CANONICAL[site], *_MINOR[site]]) & (in_sites > 0)
    counted |= (in_sites > max(_STRAY_SHARE * in_sites.sum(), 1)) & (
        np.char.find(DINUCLEOTIDES, "N") < 0
    )
    kept = [i for i in np.argsort(-in_sites, kind="stable") if counted[i]]
    unsampled = max(in_rest[kept[0]], 1) * np.sqrt(in_sites[kept] / in_sites[kept[0]])
    decoys = np.where(in_rest[kept], in_rest[kept], unsampled)
    log_ratios = np.log(in_sites[kept] / in_sites.sum() * in_rest.sum() / decoys)
    return dict(
        zip(DINUCLEOTIDES[kept].tolist(), log_ratios.clip(max=log_ratios[0]).tolist(), strict=True)
    )


def with_motif(windows: np.ndarray, motif: str, offset: int) -> np.ndarray:
    """Return a copy of rows of codes that all have `motif` at `offset`."""
    windows = windows.copy()
    windows[:, offset : offset + 2] = [BASES.index(base) for base in motif]
    return windows


def _shares(windows: np.ndarray, site: str) -> np.ndarray:
    """Return the share of `windows` that have the canonical dinucleotide at each offset."""
    first, second = map(BASES.index, CANONICAL[site])
    return np.mean((windows[:, :-1] == first) & (windows[:, 1:] == second), axis=0)
