"""Lasso paths on the CPU: a few paths at a time for each thread."""

import math
import mmap
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any

import numpy as np

from mudpath.backends.cpu import lasso_columns, lasso_gram
from mudpath.backends.cpu.host import Host
from mudpath.backends.cpu.lasso_screen import BUCKETS, PATHS_AT_ONCE, Chain, chain_of, shortlist
from mudpath.backends.interface.lasso import ColumnDesign, GramDesign, PathStates

_CACHE_LINE = 64
_USUAL_MEMORY, _MOST_MEMORY = 300 << 20, 2 << 30
_ENOUGH_PATHS = 160
"""Large cohorts get more than the usual memory, so that all threads have work."""
_GRAM_PATHS_AT_ONCE = 8


class NumpyLasso(Host):
    def paths_at_once(self, bytes_each: int) -> int:
        return max(_USUAL_MEMORY // bytes_each, min(_ENOUGH_PATHS, _MOST_MEMORY // bytes_each))

    def aligned_zeros(self, shape: int | tuple[int, ...], dtype: Any = np.float64) -> np.ndarray:
        size = math.prod(shape if isinstance(shape, tuple) else (shape,)) * np.dtype(dtype).itemsize
        room = np.zeros(size + _CACHE_LINE, np.uint8)
        start = -room.ctypes.data % _CACHE_LINE
        return room[start : start + size].view(dtype).reshape(shape)

    def reserve(self, rows: int, width: int) -> np.ndarray:
        # NumPy would ask for huge pages, and so have all of it mapped and zeroed.
        pages = mmap.mmap(-1, 8 * rows * width, access=mmap.ACCESS_COPY)
        return np.frombuffer(pages).reshape(rows, width)

    def follow_gram_paths(
        self, design: GramDesign, paths: PathStates, starts: np.ndarray, pending: np.ndarray
    ) -> None:
        def follow(groups: Iterator[np.ndarray]) -> None:
            work = self.aligned_zeros((3, paths.columns.shape[1]))
            gradients, scores = self.aligned_zeros((2, starts.shape[1]), np.float32)
            found = np.empty(starts.shape[1], np.int32)
            for group in groups:
                lasso_gram.follow(design, paths, starts, group, work, gradients, found, scores)

        self._share_out(follow, pending, _GRAM_PATHS_AT_ONCE)

    def lasso_screen(self, predictors: np.ndarray, scales: np.ndarray) -> Chain:
        return chain_of(predictors, scales)

    def refine_paths(
        self,
        design: ColumnDesign,
        screen: Chain,
        paths: PathStates,
        residuals: np.ndarray,
        pending: np.ndarray,
    ) -> None:
        def refine(groups: Iterator[np.ndarray]) -> None:
            across = self.aligned_zeros((residuals.shape[1], PATHS_AT_ONCE))
            columns, scores = self.aligned_zeros((2, BUCKETS, PATHS_AT_ONCE))
            work = self.aligned_zeros((3, paths.columns.shape[1]))
            scratch = np.empty(BUCKETS, np.int32), work, self.aligned_zeros(residuals.shape[1])
            for group in groups:
                lanes = group.take(np.arange(PATHS_AT_ONCE), mode="clip")
                across[:] = residuals[lanes].T
                shortlist(screen, paths.sets[lanes], across, paths.levels[lanes], columns, scores)
                lasso_columns.refine(design, paths, residuals, group, columns, scores, *scratch)

        self._share_out(refine, pending, PATHS_AT_ONCE)

    def _share_out(
        self, worker: Callable[[Iterator[np.ndarray]], None], pending: np.ndarray, size: int
    ) -> None:
        """Run `worker` on each thread, all drawing groups of paths from one queue.

        Unlike with `map`, a thread keeps its scratch arrays from one short group to the next.
        """
        size = min(size, math.ceil(len(pending) / self.threads))
        starts = range(0, len(pending), size)
        queue: SimpleQueue[int] = SimpleQueue()
        for start in [*starts, *[-1] * self.threads]:
            queue.put(start)

        def work() -> None:
            worker(pending[start : start + size] for start in iter(queue.get, -1))

        with ThreadPoolExecutor(self.threads) as pool:
            others = [pool.submit(work) for _ in starts[1 : self.threads]]
            work()
        for other in others:
            other.result()
