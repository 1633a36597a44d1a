"""The CPU as a backend sees it: NumPy and a pool of threads."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from mudpath.backends.interface.scoring import Report
from mudpath.parallel import Item, Output, available_cores, blas_threads, results_in_order

Worker = Callable[[np.ndarray, int], None]
"""Compiled. It claims items from a shared count, and returns once that has reached a limit."""


class Host:
    name = "numpy"
    xp: Any = np
    batch_bytes = 1 << 20

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or available_cores()
        self.description = f"CPU, {self.threads} thread{'s' * (self.threads > 1)}"
        self._pool = ThreadPoolExecutor(self.threads)

    def to_host(self, array: Any) -> np.ndarray:
        return np.asarray(array)

    def spare_bytes(self) -> int:
        return 512 << 20

    def map(self, function: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
        """`function` must not call `map` itself: it would wait for its own threads."""
        # After each product, BLAS's other threads would spin on the cores that ours need.
        with blas_threads(1):
            futures = (self._pool.submit(function, item) for item in items)
            yield from results_in_order(futures, ahead=4 * self.threads)

    def in_pieces(
        self, work: Callable[[int, int], None], total: int, size: int, report: Report | None = None
    ) -> None:
        """`work(start, stop)` over range(total), on all threads.

        The caller's is one of them: short jobs would otherwise be spent waking it.
        """
        waiting, done = deque(range(0, total, size)), []

        def take_pieces(report: Report | None) -> None:
            for start in _drained(waiting):
                work(start, stop := min(start + size, total))
                done.append(stop - start)
                if report:
                    report(sum(done), total)

        with blas_threads(1):
            others = [self._pool.submit(take_pieces, None) for _ in range(self.threads - 1)]
            try:
                take_pieces(report)
            finally:
                waiting.clear()
            for other in others:
                other.result()
        if report:
            report(total, total)

    def in_one_call_each(
        self,
        make_worker: Callable[[], Worker],
        total: int,
        size: int,
        report: Report,
        meanwhile: Callable[[], object],
    ) -> None:
        """Work on range(total) that the caller joins, `size` at a time, after `meanwhile`.

        Between pieces the other threads would wait for the GIL, which `meanwhile` holds. So each
        makes one call, which `claim`s its own.
        """
        claimed, started = np.zeros(1, np.int64), threading.Semaphore(0)

        def to_the_end(worker: Worker) -> None:
            started.release()
            worker(claimed, total)

        own, *workers = (make_worker() for _ in range(self.threads))
        own(claimed, 0)  # Compiling imports modules, which is not safe beside `meanwhile`.
        try:
            others = [self._pool.submit(to_the_end, worker) for worker in workers]
            for _ in others:
                started.acquire()
            meanwhile()
            while (done := int(claimed[0])) < total:
                report(done, total)
                own(claimed, min(done + size, total))
        finally:
            claimed[0] = total  # After an error the others stop too.
        for other in others:
            other.result()
        report(total, total)


@intrinsic
def claim(typing: Any, claimed: Any, count: Any) -> Any:
    """The first of the next `count` items, which no other thread gets."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(claimed)(context, builder, values[0]).data
        return builder.atomic_rmw("add", data, values[1], "monotonic")

    return types.int64(claimed, types.int64), generate


def _drained(items: deque[Item]) -> Iterator[Item]:
    with suppress(IndexError):
        while True:
            yield items.popleft()
