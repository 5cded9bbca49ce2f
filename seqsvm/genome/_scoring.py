"""Score the windows of a chunk: the task that a worker runs."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from seqsvm._scoring import Scorer, score_accepted
from seqsvm._sequence import UNKNOWN, reverse_complement, text_to_codes
from seqsvm.genome._candidates import holds_motif, window_sums
from seqsvm.genome._chunks import Chunk
from seqsvm.genome._contigs import other_strand

MOSTLY_UNKNOWN = "windows that are more than half unknown"
REFUSED = "windows with unknown bases that the model refused"


class Plan(NamedTuple):
    """The checked arguments of a scan."""

    window: int
    step: int
    motifs: list[np.ndarray]
    motif_offset: int
    strands: str
    threshold: float | None


class Found(NamedTuple):
    """The hits of a chunk."""

    start: np.ndarray
    score: np.ndarray
    contig: np.ndarray
    minus: np.ndarray
    n_scored: int
    skipped: Counter[str]


def scan_chunk(job: tuple[Scorer, Plan], chunk: Chunk) -> Found:
    """Return the hits in a chunk, by position and then by strand."""
    scorer, plan = job
    codes = text_to_codes(chunk.text)
    wanted = _on_grid(chunk, plan)
    if plan.motifs:
        masks = (holds_motif(codes, plan.window, bases, plan.motif_offset) for bases in plan.motifs)
        wanted &= np.logical_or.reduce(list(masks))
    n_wanted = np.count_nonzero(wanted)
    n_unknown = window_sums(codes == UNKNOWN, plan.window)
    wanted &= n_unknown <= plan.window // 2
    n_usable, has_unknown = np.count_nonzero(wanted), n_unknown > 0

    places, scores, n_scored = [], [], 0
    for minus in map("+-".index, plan.strands):
        # The minus strand is scored as a plus strand of its own, on which the starts ascend.
        turn = slice(None, None, -1 if minus else 1)
        starts = np.flatnonzero(wanted[minus, turn])
        bases = reverse_complement(codes) if minus else codes
        text = None if scorer.takes_codes else other_strand(chunk.text) if minus else chunk.text
        values = _score_strand(scorer, plan, bases, text, starts, has_unknown[turn][starts])
        n_scored += len(values) - int(np.count_nonzero(np.isnan(values)))
        hit = values > -np.inf if plan.threshold is None else values >= plan.threshold
        at = len(n_unknown) - 1 - starts[hit] if minus else starts[hit]
        places.append(2 * at[turn] + minus)
        scores.append(values[hit][turn])

    place = np.concatenate(places)
    order = np.argsort(place, kind="stable")  # merges two sorted runs, in linear time
    place = place[order]
    contigs, piece_starts, sizes, _ = chunk.pieces.T
    piece_offsets = sizes.cumsum() - sizes
    n_hits = np.diff(place.searchsorted(2 * piece_offsets), append=len(place))
    return Found(
        start=(place >> 1) + (piece_starts - piece_offsets).repeat(n_hits),
        score=np.concatenate(scores)[order],
        contig=contigs.astype(np.int32).repeat(n_hits),
        minus=(place & 1).astype(bool),
        n_scored=n_scored,
        skipped=Counter(
            {MOSTLY_UNKNOWN: int(n_wanted - n_usable), REFUSED: int(n_usable - n_scored)}
        ),
    )


def _score_strand(
    scorer: Scorer,
    plan: Plan,
    codes: np.ndarray,
    text: str | None,
    starts: np.ndarray,
    has_unknown: np.ndarray,
) -> np.ndarray:
    score = scorer.positive_windows if plan.threshold is None else scorer.windows
    return score_accepted(lambda rows: score(codes, starts[rows], plan.window, text), has_unknown)


def _on_grid(chunk: Chunk, plan: Plan) -> np.ndarray:
    """Mark the windows inside a piece that are whole steps from their own strand's 5' end."""
    plus, minus = mask = np.zeros((2, len(chunk.text) - plan.window + 1), bool)
    offset = 0
    for _, start, size, length in chunk.pieces.tolist():
        stop = offset + size - plan.window + 1
        plus[offset + -start % plan.step : stop : plan.step] = "+" in plan.strands
        first = offset + (length - plan.window - start) % plan.step
        minus[first : stop : plan.step] = "-" in plan.strands
        offset += size
    return mask
