"""Score batches of haplotypes on workers, and join the results in order."""

from collections.abc import Iterator
from operator import call

import numpy as np

from seqsvm._runtime.progress import progress_bar
from seqsvm._runtime.workers import Workers
from seqsvm.genome._variants import causes
from seqsvm.genome._variants.effects import Columns, Haplotypes
from seqsvm.genome._variants.models import Effects

_BATCH_BASES = 2**22


def batch_size(effects: Effects) -> int:
    """Return the variants in a batch. It ignores the workers, so results do not depend on them."""
    return max(min(effects.max_batch, _BATCH_BASES // (4 * effects.flank + 1)), 1)


def score_batches(
    effects: Effects,
    batches: Iterator[tuple[Columns, Haplotypes]],
    n_jobs: int | None,
    progress: bool | None,
) -> Columns:
    """Return one table from batches of columns, with haplotypes for the rows without a cause."""
    tables: list[Columns] = []

    def haplotypes() -> Iterator[Haplotypes]:
        for table, batch in batches:  # the tables stay here, since no worker needs them
            tables.append(table)
            yield batch

    with progress_bar(progress, desc="Scoring", unit=" alleles", unit_scale=True) as bar:
        for i, (_, scores) in enumerate(Workers(n_jobs).stream(call, effects, haplotypes())):
            tables[i] = _with_scores(tables[i], scores)
            bar.update(len(tables[i]["cause"]))
    return {name: np.concatenate([table.pop(name) for table in tables]) for name in [*tables[0]]}


def _with_scores(table: Columns, scores: Columns) -> Columns:
    """Return `table` with the `scores` of its rows that have no cause, and blanks in the rest."""
    cause = table.pop("cause")
    rows = np.flatnonzero(cause == causes.SCORED)
    is_scored = ~np.isnan(scores["effect"])
    cause[rows[~is_scored]] = causes.UNKNOWN_BASES
    for name, values in scores.items():
        blank = {"f": np.nan, "i": 0, "O": ""}[values.dtype.kind]
        table[name] = np.full(len(cause), blank, values.dtype)
        table[name][rows[is_scored]] = values[is_scored]
    return table | {"cause": cause}
