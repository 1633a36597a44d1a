"""GSVA and ssGSEA on the GPU. CuPy sorts; our kernels smooth, rank and walk."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mudpath.backends.cuda.device import WARP, Device
from mudpath.backends.interface.scoring import GeneSets, Report, ScoringOperations, level_scale
from mudpath.backends.interface.smoothing import HORNER, Smoothing, in_bandwidths, in_roots

_MOST_GRID_ROWS = 65535
_BYTES_A_CELL = 96  # A matrix, its order, and the copies that CuPy sorts them in.


class CudaScoring(Device):
    def kernel_cdf(
        self,
        expression: np.ndarray,
        smoothing: Smoothing | None,
        report: Report,
        new: np.ndarray | None = None,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> Any:
        genes, tumours = expression.shape
        levels = self.xp.empty((expression if new is None else new).shape, np.int64)
        columns = tumours if new is None else tumours + new.shape[1]
        first = columns - levels.shape[1]
        if smoothing is not None:
            tables = self.to_device(HORNER), self.to_device(smoothing.transfers)

        def fill(start: int, stop: int) -> int:
            values = self.to_device(expression[start:stop])
            if new is not None:
                values = self.xp.hstack([values, added := self.to_device(new[start:stop])])
            if smoothing is None:
                counts = self._count_lower(values, self.xp.argsort(-values))[0][:, first:]
                if new is not None:
                    counts = counts - self._count_lower(added, self.xp.argsort(-added))[0]
                levels[start:stop] = counts
                return stop
            self.launch_over(
                "kernel_cdf.smoothed_levels",
                len(values) * WARP,
                _places(values, tumours, smoothing),
                *values.shape,
                tumours,
                first,
                *tables,
                tabulated=len(smoothing.transfers),
                scale=level_scale(tumours),
                levels=levels[start:stop],
            )
            return stop

        for done in self.in_batches(fill, genes, _BYTES_A_CELL * columns):
            report(done, genes)
        meanwhile()  # The last launch is still running.
        return levels

    def set_walk(self, levels: Any, sets: GeneSets, report: Report) -> np.ndarray:
        def ranked(start: int, stop: int) -> tuple[Any, ...]:
            by_tumour = self.to_device(levels[:, start:stop].T)
            return (self._positions(self.xp.argsort(-by_tumour)),)

        return self._walk("set_walk.excursions", ranked, levels.shape, sets, report)

    def walk_area(self, expression: np.ndarray, sets: GeneSets, report: Report) -> np.ndarray:
        def ranked(start: int, stop: int) -> tuple[Any, ...]:
            values = self.to_device(expression[:, start:stop].T)
            order = self.xp.argsort(-values)
            at_or_below, below = self._count_lower(values, order)
            ranks = (at_or_below + below + 1) // 2
            return self._positions(order), ranks.astype(np.float64) ** 0.25

        return self._walk("set_walk.area", ranked, expression.shape, sets, report)

    # These two take the CPU less time than moving the matrix here would.
    def z_scores(self, expression: np.ndarray, sets: GeneSets, report: Report) -> np.ndarray:
        return self._host().z_scores(expression, sets, report)

    def plage(self, expression: np.ndarray, sets: GeneSets, report: Report) -> np.ndarray:
        return self._host().plage(expression, sets, report)

    def _host(self) -> ScoringOperations:
        from mudpath.backends.cpu.scoring import NumpyScoring  # Only these need numba.

        return NumpyScoring(self.threads)

    def _walk(
        self,
        kernel: str,
        ranked: Callable[[int, int], tuple[Any, ...]],
        shape: tuple[int, ...],
        sets: GeneSets,
        report: Report,
    ) -> np.ndarray:
        """Run `kernel` on batches of tumours; `ranked` gives a batch's leading arguments."""
        genes, tumours = shape
        members, offsets = self.to_device(sets.members), self.to_device(sets.offsets)
        scores = np.empty((len(sets), tumours))

        def fill(start: int, stop: int) -> int:
            found = self.xp.empty((len(sets), stop - start))
            arguments = (*ranked(start, stop), genes, members, offsets, len(sets), found)
            self.launch_over(kernel, len(sets) * WARP, *arguments, rows=stop - start)
            scores[:, start:stop] = self.to_host(found)
            return stop

        bytes_each = _BYTES_A_CELL * genes + 8 * len(sets)
        for done in self.in_batches(fill, tumours, bytes_each, _MOST_GRID_ROWS):
            report(done, tumours)
        return scores

    def _positions(self, order: Any) -> Any:
        """CuPy's sort is stable, so of two tied genes the earlier row has the earlier position."""
        positions = self.xp.empty(order.shape, np.int32)
        self.launch_over(
            "ranks.positions", order.size, order, order.size, order.shape[1], positions
        )
        return positions

    def _count_lower(self, values: Any, descending: Any) -> tuple[Any, Any]:
        """For each value, how many in its row are no larger, and how many are smaller."""
        at_or_below, below = self.xp.empty((2, *values.shape), np.int32)
        arguments = values, descending, values.size, values.shape[1], at_or_below, below
        self.launch_over("ranks.count_lower", values.size, *arguments)
        return at_or_below, below


def _places(values: Any, sources: int, smoothing: Smoothing) -> Any:
    """Of (genes, tumours) on the axis that their first columns set."""
    if smoothing.of_counts:
        places = in_roots(values)
    else:
        own = values[:, :sources]
        lowest, deviation = own.min(axis=1, keepdims=True), own.std(axis=1, ddof=1, keepdims=True)
        places = in_bandwidths(values, lowest, deviation)
    return places.clip(1, smoothing.end(sources))
