"""Pictures of what `seqsvm.explain` finds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import entr

from seqsvm._runtime.extras import import_extra
from seqsvm._runtime.parameters import check_integer
from seqsvm._sequence import BASES, decode
from seqsvm.explain import Attributions, KmerImportance, Motif, Motifs, Mutagenesis

_PLOT_OF = {
    Attributions: "plot_attributions",
    KmerImportance: "plot_kmers",
    Motif: "plot_motifs",
    Motifs: "plot_motifs",
    Mutagenesis: "plot_logo or plot_mutagenesis",
}
# The customary hues of the bases, in Okabe and Ito's shades, which colour-blind readers tell apart.
_BASE_COLORS = {"A": "#009E73", "C": "#0072B2", "G": "#E69F00", "T": "#D55E00"}
_RAISES, _LOWERS = "#B2182B", "#2166AC"
_LONGEST_LOGO = 1000
_ROW_HEIGHT, _SMALLEST_LETTER = 2.5, 0.01  # in bits


def plot_mutagenesis(result: Mutagenesis, *, ax: Any = None, colorbar: bool = True) -> Any:
    """Draw the score change of each substitution as a heat map; dots mark the bases that are there.

    Parameters
    ----------
    result : Mutagenesis
        From `seqsvm.explain.mutagenesis`.
    ax : matplotlib Axes, optional
        Where to draw; by default a new figure.
    colorbar : bool, default=True
        Whether to draw the scale.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> result = Mutagenesis("GT", 0.9, np.array([[-0.5, -0.4, 0, -0.6], [-0.2, -0.1, -0.3, 0]]))
    >>> plot_mutagenesis(result).get_ylabel()
    'New base'
    """
    _require(result, Mutagenesis, "mutagenesis")
    ax = _axes(ax, (10, 2))
    limit = np.abs(result.changes).max() or 1.0
    _label_positions(ax, result.start, len(result.sequence))
    image = ax.imshow(
        result.changes.T,
        cmap="RdBu_r",
        vmin=-limit,
        vmax=limit,
        aspect="auto",
        extent=(*ax.get_xlim(), len(BASES) - 0.5, -0.5),
    )
    rows, bases = np.nonzero(result.is_reference)
    size = min(3.0, 300 / len(result.sequence))
    ax.plot(result.start + rows, bases, "o", color="0.3", markersize=size, markeredgewidth=0)
    ax.set_yticks(range(len(BASES)), list(BASES))
    ax.set_ylabel("New base")
    if colorbar:  # an inset leaves the map as wide as a logo drawn above it
        ax.figure.colorbar(image, cax=ax.inset_axes((1.01, 0, 0.015, 1)), label="Score change")
    return ax


def plot_logo(result: Mutagenesis, *, ax: Any = None) -> Any:
    """Draw a sequence with each base as tall as the mean fall in score when it is changed.

    A base that speaks against the positive class hangs below the line.

    Parameters
    ----------
    result : Mutagenesis
        From `seqsvm.explain.mutagenesis`, of at most 1,000 positions.
    ax : matplotlib Axes, optional
        Where to draw; by default a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> result = Mutagenesis("GT", 0.9, np.array([[-0.5, -0.4, 0, -0.6], [-0.2, -0.1, -0.3, 0]]))
    >>> plot_logo(result).get_ylabel()
    'Importance'
    """
    _require(result, Mutagenesis, "mutagenesis")
    remedy = "Give mutagenesis a start and a stop, or use plot_mutagenesis."
    return _draw_importance(ax, result.sequence, result.importance, result.start, remedy)


def plot_attributions(
    result: Attributions, row: int = 0, *, start: int = 0, stop: int | None = None, ax: Any = None
) -> Any:
    """Draw one of the explained sequences, with each base as tall as its importance.

    Parameters
    ----------
    result : Attributions
        From `seqsvm.explain.attributions`.
    row : int, default=0
        Which sequence.
    start, stop : int, optional
        Draw only these positions, of which there may be 1,000.
    ax : matplotlib Axes, optional
        Where to draw; by default a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> one_hot = np.eye(4)[None]
    >>> result = Attributions(one_hot, one_hot, np.array([4]), "gkmexplain")
    >>> len(plot_attributions(result, start=1).patches)
    3
    """
    _require(result, Attributions, "attributions")
    length = int(result.lengths[check_integer("row", row, 0, len(result.lengths) - 1)])
    start = check_integer("start", start, 0, length - 1)
    stop = length if stop is None else check_integer("stop", stop, start + 1, length)
    one_hot = result.one_hot[row, start:stop]
    heights = (one_hot * result.hypothetical[row, start:stop]).sum(axis=1)
    sequence = decode(one_hot.argmax(axis=1))  # an unknown base has no height
    return _draw_importance(ax, sequence, heights, start, "Give a start and a stop.")


def plot_motifs(motifs: Motif | Sequence[Motif], *, ax: Any = None) -> Any:
    """Draw a sheet of logos, one under another, each with its name, strength, effect and sites.

    A stack is as tall as its column's information, from 0 to 2 bits (Schneider and Stephens 1990).

    Parameters
    ----------
    motifs : Motifs, or one Motif
        From `seqsvm.explain.find_motifs`.
    ax : matplotlib Axes, optional
        Where to draw; by default a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> len(plot_motifs([Motif("example", np.eye(4))]).patches)
    4
    """
    motifs = list(motifs) if isinstance(motifs, Sequence) else [motifs]
    for motif in motifs:
        _require(motif, Motif, "find_motifs")
    width = max([12, *(len(motif.matrix) for motif in motifs)])
    ax = _axes(ax, (2.2 + 0.3 * width, 0.6 + 1.0 * max(len(motifs), 1)))
    floors = -_ROW_HEIGHT * np.arange(len(motifs))
    for floor, motif in zip(floors, motifs, strict=True):
        bits = 2 - entr(motif.matrix).sum(axis=1, keepdims=True) / np.log(2)
        for position, heights in enumerate(motif.matrix * bits, 1):
            order = np.argsort(heights)
            for base, top in zip(order, floor + heights[order].cumsum(), strict=True):
                if heights[base] > _SMALLEST_LETTER:
                    _draw_letter(ax, position, BASES[base], top - heights[base], top)
        ax.plot([0.4, 0.4, len(bits) + 0.5], [floor + 2, floor, floor], color="0.3", linewidth=0.5)
    labels = [
        f"{m.name}\nstrength {m.strength:.3g}\neffect {m.effect:+.3g}\n{len(m.sites):,} sites"
        for m in motifs
    ]
    ax.set_yticks(floors + 1, labels, parse_math=False, usetex=False, fontsize="small")
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(min(floors, default=0) - 0.2, 2.2)
    ax.spines[["top", "right", "left"]].set_visible(False)
    _label_positions(ax, 1, width)
    ax.set_xlim(left=0.3)
    if not motifs:
        ax.text(0.5, 0.5, "No motifs", ha="center", transform=ax.transAxes)
    return ax


def plot_kmers(result: KmerImportance, n: int = 15, *, ax: Any = None) -> Any:
    """Draw a bar for each of the `n` k-mers that move the score most, up or down.

    Parameters
    ----------
    result : KmerImportance
        From `seqsvm.explain.kmer_importance`.
    n : int, default=15
        The number of bars.
    ax : matplotlib Axes, optional
        Where to draw; by default a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> result = KmerImportance(np.array(["GT"]), np.array([0.2]), np.array([0.4]), np.array([9]))
    >>> plot_kmers(result).get_yticklabels()[0].get_text()
    'GT'
    """
    _require(result, KmerImportance, "kmer_importance")
    shown = np.sort(np.argsort(-np.abs(result.importance), kind="stable")[: check_integer("n", n)])
    ax = _axes(ax, (5, min(1 + 0.22 * len(shown), 20)))
    values = result.importance[shown]
    ax.barh(range(len(shown)), values, color=np.where(values > 0, _RAISES, _LOWERS))
    ax.set_yticks(range(len(shown)), result.kmers[shown], family="monospace", parse_math=False)
    ax.set_ylim(len(shown) - 0.4, -0.6)
    ax.axvline(0, color="0.3", linewidth=0.5)
    ax.set_xlabel("Contribution to the mean score")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _require(result: Any, kind: type, source: str) -> None:
    if not isinstance(result, kind):
        plots = [name for drawn, name in _PLOT_OF.items() if isinstance(result, drawn)]
        raise TypeError(
            f"This plots the result of seqsvm.explain.{source}; got {type(result).__name__}."
            + (f" Use {plots[0]} for that." if plots else "")
        )


def _axes(ax: Any, size: tuple[float, float]) -> Any:
    if ax is not None:
        return ax
    return import_extra("matplotlib.pyplot", "plot").subplots(figsize=size, layout="constrained")[1]


def _draw_importance(ax: Any, sequence: str, heights: np.ndarray, start: int, remedy: str) -> Any:
    if len(sequence) > _LONGEST_LOGO:
        raise ValueError(
            f"A logo can show {_LONGEST_LOGO:,} positions; got {len(sequence):,}. {remedy}"
        )
    ax = _axes(ax, (10, 2))
    for position, (base, height) in enumerate(zip(sequence, heights, strict=True), start):
        if height and base in _BASE_COLORS:
            _draw_letter(ax, position, base, min(height, 0), max(height, 0))
    margin = 0.05 * (np.abs(heights).max() or 1.0)
    ax.set_ylim(min(heights.min(), 0) - margin, max(heights.max(), 0) + margin)
    ax.axhline(0, color="0.3", linewidth=0.5)
    ax.set_ylabel("Importance")
    ax.spines[["top", "right"]].set_visible(False)
    _label_positions(ax, start, len(sequence))
    return ax


def _draw_letter(ax: Any, position: int, base: str, floor: float, ceiling: float) -> None:
    glyph = import_extra("logomaker", "plot").Glyph
    glyph(position, base, float(floor), float(ceiling), ax=ax, color=_BASE_COLORS[base])


def _label_positions(ax: Any, start: int, length: int) -> None:
    ax.set_xlim(start - 0.5, start + length - 0.5)
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    ax.ticklabel_format(axis="x", style="plain", useOffset=False)
    ax.set_xlabel("Position")
