"""Run tasks where ``n_jobs`` and the active joblib backend say."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

import joblib
from joblib.parallel import get_active_backend
from sklearn.utils.parallel import Parallel, delayed

from seqsvm._runtime.cluster import Cluster, Shared
from seqsvm._runtime.progress import ticking_bar
from seqsvm._runtime.threads import blocks, thread_count, thread_map

T = TypeVar("T")
R = TypeVar("R")

_ITEMS_FOR_EACH_WORKER = 16


class Workers:
    """Where tasks run: this process, joblib's processes, or a Dask cluster.

    Parameters
    ----------
    n_jobs : int or None
        As in scikit-learn. On a cluster, anything but 1 means all of it, as it does in joblib.
    progress : bool or None
        Whether `map` shows a bar; None shows one on a terminal, for work that lasts.
    """

    def __init__(self, n_jobs: int | None = None, progress: bool | None = False) -> None:
        self.n_jobs = n_jobs
        self.progress = progress

    @property
    def count(self) -> int:
        """The number of workers; 1 means this process."""
        if cluster := self._cluster():
            return max(cluster.thread_count(), 2)  # even its only worker is not this process
        return int(joblib.effective_n_jobs(self.n_jobs))

    def share(self, value: Any) -> Any:
        """Send `value` once; a task that has the result as an argument receives `value`."""
        return Shared(value) if self._cluster() else value

    def _cluster(self) -> Cluster | None:
        return None if self.n_jobs == 1 else Cluster.active()

    def map(
        self, function: Callable[..., R], tasks: Sequence[tuple[Any, ...]], *, threads: bool = False
    ) -> list[R]:
        """Return ``function(*task)`` for each task.

        `threads` says that the function is thread-safe and releases the GIL, so that this
        process can run several tasks at once when there are no other workers.
        """
        if not tasks:
            return []
        with ticking_bar(self.progress, total=len(tasks), unit="task") as bar:
            if cluster := self._cluster():
                return cluster.map(function, tasks, bar.update)

            def counted(result: R) -> R:
                bar.update()
                return result

            if self.count > 1:
                streams = get_active_backend()[0].supports_return_generator
                parallel = Parallel(self.n_jobs, return_as="generator" if streams else "list")
                return [counted(r) for r in parallel(delayed(function)(*task) for task in tasks)]
            if threads and len(tasks) >= thread_count():
                return thread_map(lambda task: counted(function(*task)), tasks)
            return [counted(function(*task)) for task in tasks]

    def stream(
        self, function: Callable[[Any, T], R], common: Any, items: Iterable[T]
    ) -> Iterator[tuple[T, R]]:
        """Yield each item with ``function(common, item)``, in order, holding few at once."""
        shared, waiting = self.share(common), iter(items)
        n = self.count
        while held := list(islice(waiting, 1 if n == 1 else _ITEMS_FOR_EACH_WORKER * n)):
            # A joblib worker unpickles a model, and builds its tables, again for each task.
            size = 1 if self._cluster() else -(-len(held) // n)
            tasks = [(function, shared, held[run]) for run in blocks(len(held), size)]
            yield from zip(held, chain.from_iterable(self.map(_for_each, tasks)), strict=True)


def _for_each(function: Callable[[Any, T], R], common: Any, items: list[T]) -> list[R]:
    return [function(common, item) for item in items]
