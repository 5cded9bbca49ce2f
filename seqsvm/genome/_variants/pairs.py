"""Score pairs of a reference sequence and an alternative one."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from seqsvm._runtime.memory import require_memory
from seqsvm._runtime.parameters import check_flag
from seqsvm._runtime.threads import blocks
from seqsvm._scoring import Scorer, geometry_of
from seqsvm._sequence import Codes, decode, encode
from seqsvm.genome._variants import causes
from seqsvm.genome._variants.batches import batch_size, score_batches
from seqsvm.genome._variants.effects import Columns, Haplotypes, WindowEffects
from seqsvm.genome._variants.haplotypes import Edits, cut_haplotypes, normalise
from seqsvm.genome._variants.models import (
    Effects,
    check_strand,
    effects_for,
    site_models,
    strand_mask,
)
from seqsvm.genome._variants.result import VariantEffects

_CHANCE_MATCH = 20  # shifted ends may agree for so many bases, as in a run of A
_LEAST_ANCHOR = 10  # aligned bases that show an end to be shifted, and not changed


def score_pairs(
    model: Any,
    ref: Any,
    alt: Any,
    *,
    window: int | None = None,
    strand: str = "+",
    distance: int = 50,
    motif_offset: int | Mapping[str, int] | None = None,
    pos_label: Any = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> VariantEffects:
    """Return the effect of each alternative sequence: its score less that of its reference.

    The sequences, such as the inserts of a reporter assay, are scored whole. With `window`, or
    with splice models on anything but their own windows, each reference is instead taken for a
    contig, and its change is scored as by `score_variants`. Bases past its ends are unknown.

    Parameters
    ----------
    model : fitted classifier or regressor, or dict
        Any that takes sequences, or ``{"donor": model, "acceptor": model}``.
    ref, alt : sequences
        As many of each, or one reference for all the alternatives.
    window : int, optional
        Score only so many bases, centred on the change.
    strand : {"+", "-", "both"}, default="+"
        Read the sequences as given, reverse-complemented, or both ways.
    distance, motif_offset, pos_label, n_jobs, progress
        As in `score_variants`.

    Returns
    -------
    VariantEffects
        A row for each pair. The position of a splice site counts from 1 in the reference.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> from seqsvm import KmerEncoder
    >>> model = make_pipeline(KmerEncoder(k=1), LinearRegression()).fit(["AAAA", "GGGG"], [0, 4])
    >>> score_pairs(model, ["AAGA"], ["AAAA", "GAGG"]).effect.round(2)
    array([-1.,  2.])
    """
    refs, alts = _encode("ref", [ref] if isinstance(ref, str) else ref), _encode("alt", alt)
    if len(refs) not in (1, len(alts)):
        raise ValueError(f"Each alt needs its ref; got {len(refs):,} ref and {len(alts):,} alt.")
    strand = check_strand(strand)
    progress = None if progress is None else check_flag("progress", progress)
    is_whole = window is None and motif_offset is None and not isinstance(model, Mapping)
    if is_whole and site_models(model):
        is_whole = refs.common_length == alts.common_length == geometry_of(model).length
    effects: Effects
    if is_whole:
        scorer = Scorer(model, pos_label=pos_label, scale="log_odds")
        effects = WindowEffects(scorer, int(alts.lengths.mean()))
    else:
        effects = effects_for(model, window, motif_offset, distance, pos_label)
    batches = _batches(refs, alts, effects, strand, is_whole)
    try:
        table = score_batches(effects, batches, n_jobs, progress)
    except ValueError:
        if is_whole:
            _name_refused_length(scorer, {"ref": refs, "alt": alts})
        raise
    return VariantEffects(table, effects.descriptions)


def _name_refused_length(scorer: Scorer, sides: dict[str, Codes]) -> None:
    """Raise an error for a sequence whose length the model refuses, with its pair's number."""
    for name, sequences in sides.items():
        for row in (sequences.lengths.argmin(), sequences.lengths.argmax()):
            try:
                scorer(sequences[row : row + 1])
            except ValueError as error:
                raise ValueError(
                    f"The model refuses {name} {row}, of {sequences.lengths[row]} bases. Pass "
                    f"window to score only the bases about each change. Given it alone: {error}"
                ) from None


def _encode(name: str, sequences: Any) -> Codes:
    try:
        return encode(sequences)
    except ValueError as error:
        raise ValueError(f"In {name}: {error}") from None


def _batches(
    refs: Codes, alts: Codes, effects: Effects, strand: str, is_whole: bool
) -> Iterator[tuple[Columns, Haplotypes]]:
    for batch in blocks(len(alts), batch_size(effects)):
        ref, alt = refs[np.arange(batch.start, batch.stop) % len(refs)], alts[batch]
        edits = Edits(ref, np.zeros(len(ref), np.int64), ref.lengths, alt)
        if is_whole:
            changes = normalise(edits)
            starts, lengths = edits.at, np.column_stack([ref.lengths, alt.lengths])
        else:
            edits = edits._replace(alt=_with_ends_of_ref(edits))
            changes = normalise(edits)
            starts, lengths = changes.start - effects.flank, effects.lengths(changes)
        codes = cut_haplotypes(edits, np.arange(len(ref)), starts, lengths)
        table = {"cause": np.full(len(ref), causes.SCORED, object)}
        yield table, Haplotypes(codes, changes, strand_mask(strand, len(ref)))


def _with_ends_of_ref(edits: Edits) -> Codes:
    """Return the alternatives, made to start and end where their references do.

    An assay's inserts are often of one length, so an indel adds or drops bases at an end too.
    Without this, all from the indel to that end would count as changed. Bases that were
    substituted at an end stay.
    """
    from Bio.Align import PairwiseAligner

    changes, alts = normalise(edits), list(edits.alt)
    unchanged = np.minimum(changes.start, edits.n_ref - changes.start - changes.n_bases[:, 0])
    aligner = PairwiseAligner(
        mismatch_score=-3, open_gap_score=-5, extend_gap_score=-0.5, end_gap_score=0
    )
    for row, ref in enumerate(edits.context):
        if unchanged[row] < _CHANCE_MATCH and changes.n_bases[row].min() > 1:
            require_memory(len(ref) * len(alts[row]), "Aligning a pair", "Use score_variants.")
            alt = alts[row]
            in_ref, in_alt = aligner.align(decode(ref), decode(alt))[0].aligned
            if len(in_ref):
                # The right end goes first, so that the left one's positions still hold.
                tails = len(ref) - in_ref[-1, 1], len(alt) - in_alt[-1, 1]
                if _is_shifted(in_ref[-1], *tails):
                    alt = np.concatenate([alt[: in_alt[-1, 1]], ref[in_ref[-1, 1] :]])
                if _is_shifted(in_ref[0], in_ref[0, 0], in_alt[0, 0]):
                    alt = np.concatenate([ref[: in_ref[0, 0]], alt[in_alt[0, 0] :]])
                alts[row] = alt
    return Codes(np.concatenate(alts), np.cumsum([0, *map(len, alts)]))


def _is_shifted(block: np.ndarray, ref_beyond: int, alt_beyond: int) -> bool:
    """Return whether an outermost aligned block is long, and one sequence ends with it."""
    return bool(block[1] - block[0] >= _LEAST_ANCHOR and min(ref_beyond, alt_beyond) == 0)
