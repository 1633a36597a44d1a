"""Lasso paths on the CPU: a few paths at a time for each thread."""

import math
import mmap
from typing import Any

import numpy as np

from mudpath.backends.cpu import lasso_columns, lasso_gram
from mudpath.backends.cpu.active_set import Work
from mudpath.backends.cpu.host import Host
from mudpath.backends.cpu.lasso_screen import LANES, Chain, Screening, chain_of
from mudpath.backends.interface.lasso import BUCKETS, ColumnDesign, GramDesign, PathStates

_CACHE_LINE = 64
_MOST_MEMORY = 1 << 30
_MOST_PATHS = 2560
_FEWEST_SHARES = 8
"""Several shares even out a thread's work, but each is set up under the GIL, so few are made."""


class NumpyLasso(Host):
    def paths_at_once(self, bytes_each: int) -> int:
        return min(_MOST_PATHS, _MOST_MEMORY // bytes_each)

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
        def follow(share: np.ndarray) -> None:
            gradients, scores = self.aligned_zeros((2, starts.shape[1]), np.float32)
            found = np.empty(starts.shape[1], np.int32)
            scratch = lasso_gram.Scratch(self._work(paths), gradients, found, scores)
            lasso_gram.follow(design, paths, starts, share, scratch)

        list(self.map(follow, self._shares(pending)))

    def lasso_screen(self, design: ColumnDesign, order: np.ndarray) -> Chain:
        return chain_of(design, order)

    def refine_paths(
        self,
        design: ColumnDesign,
        screen: Chain,
        paths: PathStates,
        residuals: np.ndarray,
        pending: np.ndarray,
    ) -> None:
        sets, width = paths.sets[pending], residuals.shape[1]
        within_set = np.arange(len(pending)) - np.searchsorted(sets, sets)
        bounds = np.append(np.flatnonzero(within_set % LANES == 0), len(pending))

        def refine(groups: np.ndarray) -> None:
            screening = Screening(
                self.aligned_zeros((width, LANES), np.float32),
                np.empty(LANES, np.float32),
                np.zeros(len(screen.order), np.uint32),
                *np.empty((2, BUCKETS, LANES), np.float32),
            )
            lists, scores = np.empty((2, BUCKETS), np.int32), np.empty(BUCKETS, np.float32)
            scratch = lasso_columns.Scratch(
                self._work(paths), screening, lists[0], lists[1], scores, self.aligned_zeros(width)
            )
            own = bounds[groups[0] : groups[-1] + 2]
            lasso_columns.refine(design, screen, paths, residuals, pending, own, scratch)

        list(self.map(refine, self._shares(np.arange(len(bounds) - 1))))

    def _work(self, paths: PathStates) -> Work:
        return Work(*self.aligned_zeros((3, paths.columns.shape[1])))

    def _shares(self, items: np.ndarray) -> list[np.ndarray]:
        shares = self.threads * math.ceil(_FEWEST_SHARES / self.threads)
        return np.array_split(items, min(len(items), shares))
