"""Fitted gapped k-mer models. Without `gamma`, one is a table with a weight for every word."""

import math
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from seqsvm._runtime.memory import require_memory
from seqsvm._runtime.threads import blocks, thread_map
from seqsvm._sequence import BASES, Codes
from seqsvm.kernels._expansion import BlockExpansion
from seqsvm.kernels._gapped import attributions, entries, neighbours
from seqsvm.kernels._gapped.norms import most_words_by_pairs
from seqsvm.kernels._gapped.pairs import pair_seconds
from seqsvm.kernels._gapped.rows import GappedRows, scales_of, spans_of
from seqsvm.kernels._gapped.table import require_table_memory, sum_tables, table_of, table_seconds
from seqsvm.kernels._gapped.windows import Windows, new_bases
from seqsvm.kernels._gapped.words import BASES_PER_TASK, Spans, Words, bag_of_words

Builder = Callable[..., np.ndarray]

# What each kind of table costs, with its fresh memory, counted in convolutions.
_CONVOLUTIONS: dict[Builder, int] = {table_of: 4, attributions.attribution_table: 12}
_ENTRIES_AT_ONCE, _ENTRIES_OF_A_SLIDE = 2**23, 2**19
_POSITIONS_PER_TASK = 1024
_NORM_SECONDS_A_BASE = 2e-8


class GappedExpansion(BlockExpansion):
    """An expansion in any gapped k-mer kernel, from its entries."""

    _SLIDE = 2**11  # the bases of one task

    def of_prepared(self, rows: GappedRows) -> np.ndarray:
        """Return the values of prepared rows; the kernel's `block` tiles and threads by itself."""
        bands = blocks(len(rows), _ENTRIES_AT_ONCE // len(self.support))
        values = [self.kernel.block(rows[band], self.support) @ self.weights for band in bands]
        return np.concatenate(values)

    def windows(self, codes: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
        """Return the values of ``codes[start : start + length]``, for ascending `starts`."""
        similarity, covered = self.support.similarity, new_bases(codes, starts, length)
        # Sliding compares each covered word with a window's worth of others.
        too_long = covered.n_bases * length > len(starts) * most_words_by_pairs(similarity) ** 2
        each = Spans(codes, starts, np.full(len(starts), length))
        if length < similarity.length or too_long or not self._sliding_pays(covered, each):
            return super().windows(codes, starts, length)

        def values(run: slice) -> np.ndarray:
            return self._of_windows(Windows(codes, starts[run], length, similarity))

        return np.concatenate(thread_map(values, covered.runs(max(self._SLIDE, 8 * length))))

    def _sliding_pays(self, covered: Spans, windows: Spans) -> bool:
        against = self.support.spans, self.support.similarity
        alone = min(entries.seconds(windows, *against)) + _NORM_SECONDS_A_BASE * windows.n_bases
        return 4 * pair_seconds(covered, *against) < alone

    def _of_windows(self, windows: Windows) -> np.ndarray:
        similarity, n_words = self.support.similarity, len(windows.words.indices)
        each_alone = windows.words._replace(offsets=np.arange(n_words + 1))

        def raw(others: Words) -> np.ndarray:
            return windows.totals(entries.by_pairs(each_alone, others, similarity))

        runs = blocks(len(self.support), _ENTRIES_OF_A_SLIDE // n_words)
        return self._sum_over_support(raw, scales_of(windows.norms, similarity)[:, None], runs)

    def substitutions(self, codes: np.ndarray, start: int, stop: int) -> np.ndarray:
        """Return values (position, base, function) of one sequence with one base replaced."""
        similarity = self.support.similarity
        if len(codes) < similarity.length:
            return super().substitutions(codes, start, stop)  # which names the fault

        def values(part: slice) -> np.ndarray:
            ends = start + part.start, start + part.stop
            mutants = neighbours.Substitutions(codes, *ends, similarity)
            return self._of_mutants(mutants, scales_of(mutants.norms, similarity)[..., None])

        return np.concatenate(thread_map(values, blocks(stop - start, _POSITIONS_PER_TASK)))

    def _of_mutants(self, mutants: neighbours.Substitutions, scales: np.ndarray) -> np.ndarray:
        similarity = self.support.similarity

        def raw(others: Words) -> np.ndarray:
            parts = mutants.original, mutants.changed
            return mutants.totals(*(entries.by_pairs(words, others, similarity) for words in parts))

        return self._sum_over_support(raw, scales, self.support.spans.runs())

    def _sum_over_support(
        self, raw: Callable[[Words], np.ndarray], scales: np.ndarray, runs: list[slice]
    ) -> np.ndarray:
        """Return the values of rows with `scales`, given their R with a run of support rows."""

        def of_run(run: slice) -> np.ndarray:
            support = self.support[run]
            K = raw(bag_of_words(support.spans, support.similarity))
            K *= scales
            K *= support.scales
            return self.kernel.from_components(iter([K])) @ self.weights[run]

        return np.sum(thread_map(of_run, runs), axis=0)

    def attributions(self, X: Codes) -> np.ndarray:
        """Return GkmExplain's hypothetical scores, of shape (len(X.codes), 4, n_functions).

        The score of the base that a sequence has is its importance; an unknown base has none.
        The importances add up to the expansion, less its value where every ``K`` without `gamma`
        is 0. For `gamma`, a support sequence's share is scaled as its entry is.
        """
        shape = (len(X.codes), len(BASES), self.weights.shape[1])
        job = f"The attributions of {len(X.codes):,} bases"
        require_memory(8 * math.prod(shape), job, "Explain fewer sequences at a time.")
        rows, out = self.kernel.prepare(X), np.empty(shape)
        self._fill_attributions(rows, X.offsets, out)
        return out

    def _fill_attributions(self, rows: GappedRows, offsets: np.ndarray, out: np.ndarray) -> None:
        columns = self.support.spans.runs(2 * BASES_PER_TASK)
        for run in rows.spans.runs(BASES_PER_TASK // 4):
            parts = thread_map(partial(self._attributions_by_pairs, rows[run]), columns)
            out[offsets[run.start] : offsets[run.stop]] = sum(parts)

    def _attributions_by_pairs(self, rows: GappedRows, columns: slice) -> np.ndarray:
        support, gamma = self.support[columns], self.kernel.gamma
        factors = np.tile(support.scales, (len(rows), 1))
        if gamma is not None:
            # An entry's rise from its value at K = 0, over K; GkmExplain takes 0 / 0 as 0.
            K = entries.normalised(rows, support)
            rises = -np.exp(gamma * (K - 1)) * np.expm1(-gamma * K)
            factors *= np.divide(rises, K, out=np.zeros_like(K), where=np.abs(K) > 1e-14)
        scores = [
            attributions.by_pairs(rows, support.spans, factors * column)
            for column in self.weights[columns].T
        ]
        return np.stack(scores, axis=-1)


class WordExpansion(GappedExpansion):
    """``f(x)`` is the sum of the weights of the words of ``x``, over ``sqrt(R(x, x))``.

    These are deltaSVM's weights (Lee et al. 2015, Nat Genet 47:955), to a constant factor.
    """

    _SLIDE = BASES_PER_TASK

    def __init__(self, kernel: Any, support: GappedRows, weights: np.ndarray) -> None:
        super().__init__(kernel, support, weights)
        self.similarity = support.similarity
        self._built: dict[Builder, list[np.ndarray]] = {}
        self._seconds_spent = dict.fromkeys(_CONVOLUTIONS, 0.0)
        self._building = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return WordExpansion, (self.kernel, self.support, self.weights)

    @property
    def tables(self) -> list[np.ndarray]:
        """A column of word weights for each function, built at the first call."""
        return self._tables(table_of)

    def __call__(self, X: Codes) -> np.ndarray:
        """Return the values, of shape (n_rows, n_functions).

        A row that differs from the even row before it in a few bases costs far less than another.
        """
        spans, support = spans_of(X, self.similarity), self.support.spans
        if self._does_without(table_of, pair_seconds(spans, support, self.similarity)):
            return super().__call__(X)
        tables, similarity = self.tables, self.similarity
        edited, firsts, stops = neighbours.find_edits(spans, similarity)
        if not len(edited):
            sums, norms = neighbours.of_sequences(spans, tables, similarity)
            return sums * scales_of(norms, similarity)[:, None]
        sums, norms = np.empty((len(X), len(tables))), np.empty(len(X))

        def score_pairs(run: slice) -> None:
            rows, ends = (edited[run, None] - [1, 0]).ravel(), (firsts[run], stops[run])
            sums[rows], norms[rows] = neighbours.of_edits(spans[rows], *ends, tables, similarity)

        thread_map(score_pairs, spans[edited].runs())
        alone = np.delete(np.arange(len(X)), [edited - 1, edited])
        sums[alone], norms[alone] = neighbours.of_sequences(spans[alone], tables, similarity)
        return sums * scales_of(norms, similarity)[:, None]

    def _sliding_pays(self, covered: Spans, windows: Spans) -> bool:
        # Measured: what a base costs in a slide, in bases of a window that is scored alone.
        cost = 4 if self.similarity.half_life is None else 8
        return cost * covered.n_bases < windows.n_bases

    def _of_windows(self, windows: Windows) -> np.ndarray:
        words = windows.words
        by_word = np.hstack([table[words.indices] for table in self.tables])
        sums = windows.totals(by_word * words.weights[:, None])
        return sums * scales_of(windows.norms, self.similarity)[:, None]

    def _of_mutants(self, mutants: neighbours.Substitutions, scales: np.ndarray) -> np.ndarray:
        sums = (sum_tables(self.tables, words) for words in (mutants.original, mutants.changed))
        return mutants.totals(*sums) * scales

    def _does_without(self, build: Builder, seconds: float) -> bool:
        """Return whether to spend so long on pairs of words rather than build a table.

        The table is built once pairs would have cost more in all, so a small job never pays for it.
        """
        self._seconds_spent[build] += seconds
        building = (
            _CONVOLUTIONS[build] * self.weights.shape[1] * table_seconds(self.similarity.length)
        )
        return build not in self._built and self._seconds_spent[build] < building

    def _tables(self, build: Builder) -> list[np.ndarray]:
        with self._building:
            if build not in self._built:
                require_table_memory(self.similarity.length, 8 * self.weights.shape[1])
                columns = (self.weights * self.support.scales[:, None]).T[:, :, None]
                self._built[build] = [
                    build(self.support.spans, column, self.similarity) for column in columns
                ]
            return self._built[build]

    def _fill_attributions(self, rows: GappedRows, offsets: np.ndarray, out: np.ndarray) -> None:
        seconds = 3 * pair_seconds(rows.spans, self.support.spans, self.similarity)
        if self._does_without(attributions.attribution_table, seconds * self.weights.shape[1]):
            return super()._fill_attributions(rows, offsets, out)
        tables = self._tables(attributions.attribution_table)

        def fill(run: slice) -> None:
            for function, table in enumerate(tables):
                attributions.by_table(
                    rows[run], table, out[offsets[run.start] : offsets[run.stop], :, function]
                )

        thread_map(fill, rows.spans.runs(BASES_PER_TASK // 4))
