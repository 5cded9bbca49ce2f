"""The largest gain and loss of a splice site near a change.

These are the delta scores of SpliceAI (Jaganathan et al., Cell 2019), from models of one site.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from seqsvm._scoring import Scorer, geometry_of, score_accepted
from seqsvm._sequence import UNKNOWN, reverse_complement, text_to_codes
from seqsvm.genome._candidates import resolve_window
from seqsvm.genome._variants.effects import Columns, Haplotypes
from seqsvm.genome._variants.haplotypes import Changes

SITES = {"donor": "GT", "acceptor": "AG"}


class _Places(NamedTuple):
    """Each place near a change, in both haplotypes, at which a motif's leftmost base may lie."""

    haplotype: np.ndarray
    """Twice the change's number, and one more for its alternative."""
    offset: np.ndarray
    """From the change's first base."""
    origins: np.ndarray
    """The number of each haplotype's place at offset 0."""


class SiteModel:
    """A classifier of windows that have one of some motifs at an offset."""

    def __init__(
        self, site: str, model: Any, window: int | None, offset: int | None, pos_label: Any
    ) -> None:
        self.scorer = Scorer(model, pos_label=pos_label, scale="log_odds")
        if self.scorer.kind == "value":
            raise TypeError(f"The {site} model must be a classifier; got {model!r:.80}.")
        known = geometry_of(model)
        self.window = resolve_window(known, window)
        motifs, own_offset = known.motifs, known.motif_offset
        if motifs and SITES.get(site, motifs[0]) != motifs[0]:
            raise ValueError(f"The {site} model was trained on {motifs[0]}, not on {SITES[site]}.")
        if motifs and offset not in (None, own_offset):
            raise ValueError(f"motif_offset={offset}, but the {site} model's is {own_offset}.")
        self.motifs = [text_to_codes(motif) for motif in motifs or [SITES[site]]]
        self.width = len(self.motifs[0])
        offset = own_offset if motifs else offset
        if offset is None or offset not in range(self.window - self.width + 1):
            raise ValueError(
                f"The {site} model does not know where its windows have their {SITES[site]}. Pass "
                f"motif_offset={{{site!r}: <offset from 0>}}; got {offset!r}."
            )
        self.offset = int(offset)
        self.flank = max(self.offset, self.window - self.offset - self.width)

    def log_odds(self, codes: np.ndarray, at: np.ndarray) -> np.ndarray:
        """Return the score of a site at each of ascending places: -inf where there is no motif."""
        holds_motif = np.zeros(len(at), bool)
        bases = [codes[at + i] for i in range(self.width)]
        for motif in self.motifs:
            holds_motif |= np.all([row == base for row, base in zip(bases, motif, strict=True)], 0)
        starts = at[holds_motif] - self.offset
        unknown = np.flatnonzero(codes == UNKNOWN)
        n_unknown = unknown.searchsorted(starts + self.window) - unknown.searchsorted(starts)
        usable = np.flatnonzero(2 * n_unknown <= self.window)
        found = np.full(len(starts), np.nan)
        found[usable] = score_accepted(
            lambda rows: self.scorer.windows(codes, starts[usable[rows]], self.window),
            n_unknown[usable] > 0,
        )
        scores = np.full(len(at), -np.inf)
        scores[holds_motif] = found
        return scores


class SiteEffects:
    """Scores every site within `distance` of a change, in both haplotypes; see `WindowEffects`."""

    default_strand = "both"
    max_batch = 2**10  # each variant has hundreds of places

    def __init__(self, models: Mapping[str, SiteModel], distance: int) -> None:
        self.models, self.distance = models, distance
        self.flank = distance + max(model.flank + model.width for model in models.values())
        self.descriptions = {"effect": "The largest change in a site's log-odds, by seqsvm"}
        for site in models:
            for event in ("gain", "loss"):
                name, what = f"{site}_{event}", f"the largest {event} of a {site}"
                self.descriptions |= {
                    name: f"The change in probability at {what}",
                    f"{name}_pos": f"The position of {what}: its motif's first base",
                    f"{name}_strand": f"The strand of {what}",
                }

    def lengths(self, changes: Changes) -> np.ndarray:
        """Return the bases to cut from each haplotype."""
        return changes.n_bases + changes.repeat[:, None] + 2 * self.flank

    def __call__(self, haplotypes: Haplotypes) -> Columns:
        """Return the columns."""
        columns, effects = {}, []
        for site, model in self.models.items():
            places = _places(haplotypes.changes, self.distance, model.width)
            scores = self._scores(model, haplotypes, places)
            # A site counts as kept if the other haplotype has it under either alignment.
            minus, place = np.nonzero(scores[:, :-1] != -np.inf)
            own = scores[minus, place]
            counterparts = _counterparts(haplotypes.changes, places, place, model.width)
            other = scores[minus, counterparts].max(axis=0)
            haplotype, n_haplotypes = places.haplotype[place], len(haplotypes.codes)
            # log(1 + odds) follows the log-odds of a likely site, and is 0 where there is none.
            with np.errstate(invalid="ignore"):
                excess = np.logaddexp(0, own) - np.logaddexp(0, other)
            loss, gain = _largest(excess, haplotype, n_haplotypes)[0].reshape(-1, 2).T
            effects += [gain, 0 - loss]

            delta, best = _largest(expit(own) - expit(other), haplotype, n_haplotypes)
            offset = np.append(places.offset[place] + minus * (model.width - 1), 0)[best]
            position = np.where(best < 0, 0, _positions(haplotypes.changes, offset))
            strand = np.array(["+", "-", ""], object)[np.append(minus, 2)[best]]
            for event, side in (("gain", slice(1, None, 2)), ("loss", slice(0, None, 2))):
                name = f"{site}_{event}"
                columns[name] = delta[side]
                columns |= {f"{name}_pos": position[side], f"{name}_strand": strand[side]}
        return {"effect": np.choose(np.abs(effects).argmax(axis=0), effects), **columns}

    def _scores(self, model: SiteModel, haplotypes: Haplotypes, places: _Places) -> np.ndarray:
        """Return the log-odds (strand, place), and a last place that is never a site."""
        sequences, _, strands = haplotypes
        at = sequences.offsets[places.haplotype] + self.flank + places.offset
        plus, minus = (np.flatnonzero(wanted[places.haplotype // 2]) for wanted in strands.T)
        scores = np.full((2, len(at) + 1), -np.inf)
        scores[0, plus] = model.log_odds(sequences.codes, at[plus])
        mirrored = len(sequences.codes) - model.width - at[minus[::-1]]
        scores[1, minus[::-1]] = model.log_odds(reverse_complement(sequences.codes), mirrored)
        return scores


def _places(changes: Changes, distance: int, width: int) -> _Places:
    """List the places whose motif has a base within `distance` of the change or its repeat."""
    before = distance + width - 1
    counts = (before + changes.n_bases + changes.repeat[:, None] + distance).ravel()
    origins = counts.cumsum() - counts + before
    haplotype = np.arange(len(counts)).repeat(counts)
    return _Places(haplotype, np.arange(len(haplotype)) - origins.repeat(counts), origins)


def _counterparts(changes: Changes, places: _Places, chosen: np.ndarray, width: int) -> np.ndarray:
    """Return the same places in the other haplotype, aligned from the left and the right, or -1."""
    haplotype, offset, origins = places.haplotype[chosen], places.offset[chosen], places.origins
    own, other = changes.n_bases.ravel(), changes.n_bases[:, ::-1].ravel()
    last_from_left = np.minimum(own, other) + changes.repeat.repeat(2) - width
    growth, same_offset = (other - own)[haplotype], origins[haplotype ^ 1] + offset
    from_left = np.where((offset <= last_from_left[haplotype]) | (growth == 0), same_offset, -1)
    from_right = np.where(offset >= np.maximum(-growth, 0), same_offset + growth, -1)
    return np.stack([from_left, from_right])


def _largest(values: np.ndarray, group: np.ndarray, n_groups: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each group's largest value and its index, or 0 and -1 if none is above 0."""
    largest, index = np.zeros(n_groups), np.full(n_groups, -1)
    with np.errstate(invalid="ignore"):  # a site without a score leaves its group without one
        np.maximum.at(largest, group, values)
    winners = np.flatnonzero((values == largest[group]) & (values > 0))
    np.maximum.at(index, group[winners], winners)
    return largest, index


def _positions(changes: Changes, offsets: np.ndarray) -> np.ndarray:
    """Return where a base of each haplotype is in the reference, counted from 1.

    An inserted base, which has no place of its own, gets that of the reference base before it.
    """
    n_ref, own = changes.n_bases[:, 0].repeat(2), changes.n_bases.ravel()
    in_ref = np.where(offsets >= own, offsets - own + n_ref, np.minimum(offsets, n_ref - 1))
    return changes.start.repeat(2) + in_ref + 1
