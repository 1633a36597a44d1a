"""Lasso paths on the GPU: one block of threads for each path."""

from typing import Any, NamedTuple

import numpy as np

from mudpath.backends.cuda.device import Device
from mudpath.backends.interface import lasso
from mudpath.backends.interface.lasso import BUCKETS, ColumnDesign, GramDesign, PathStates

_MOST_MEMORY = 24 << 30
"""Enough for far more paths than can run at once, and it leaves a large GPU to others too."""
_SHARED_WITH_VECTOR = 32 << 10
"""Bytes. A block that took more shared memory for its vector would crowd out the other blocks."""
_RESIDUAL_GAIN = 256
"""Brings weighted residuals, and gradients, into the middle of half precision's range."""


class Screen(NamedTuple):
    """The standardised columns in half precision, for tensor cores, with buckets interleaved."""

    columns: Any
    """(slots, width) float16"""
    gains: Any
    """(S, slots) float32 What turns a product with them into a gradient in each training set."""
    column_at: Any
    """(slots,) int32"""
    slot_of: Any
    """(p,) int32"""


class CudaLasso(Device):
    def paths_at_once(self, bytes_each: int) -> int:
        return min(self.free_memory() // 2, _MOST_MEMORY) // bytes_each

    def aligned_zeros(self, shape: int | tuple[int, ...], dtype: Any = np.float64) -> Any:
        return self.xp.zeros(shape, dtype)

    def reserve(self, rows: int, width: int) -> Any:
        return self.xp.empty((rows, width))

    def follow_gram_paths(
        self, design: GramDesign, paths: PathStates, starts: Any, pending: np.ndarray
    ) -> None:
        kernel, (_, predictors, stride) = "lasso_gram.follow", design.coarse.shape
        work_size = 3 * paths.columns.shape[1] + stride // 2
        shared = 8 * work_size <= self.shared_room(kernel)
        self._launch_paths(
            kernel,
            paths,
            self.to_device(pending, np.int32),
            shared_bytes=8 * work_size * shared,
            work=None if shared else self.xp.empty((len(pending), work_size)),
            work_size=work_size,
            **design._asdict(),
            starts=starts,
            predictors=predictors,
            stride=stride,
            quantum=lasso.QUANTUM,
        )

    def lasso_screen(self, design: ColumnDesign, order: np.ndarray) -> Screen:
        xp, size = self.xp, -(-len(order) // BUCKETS)
        bucket, place = np.divmod(np.argsort(order), size)
        slot_of = xp.asarray(BUCKETS * place + bucket, np.int32)
        column_at = xp.zeros(BUCKETS * size, np.int32)
        column_at[slot_of] = xp.arange(len(order), dtype=np.int32)
        scales = design.scales[-1]
        gains = xp.zeros((len(design.scales), len(column_at)), np.float32)
        gains[:, slot_of] = design.scales / xp.where(scales > 0, scales * _RESIDUAL_GAIN, np.inf)

        columns = xp.zeros((len(column_at), design.weights.shape[1]), np.float16)
        owners = xp.searchsorted(design.starts, xp.arange(len(design.rows)), side="right") - 1
        columns[slot_of[owners], design.rows] = design.values * scales[owners]
        dense = xp.flatnonzero(design.dense_index >= 0)
        most = max(1, self.batch_bytes // (8 * columns.shape[1]))
        for start in range(0, len(dense), most):
            some = dense[start : start + most]
            columns[slot_of[some]] = design.dense[start : start + most] * scales[some, None]
        return Screen(columns, gains, column_at, slot_of)

    def refine_paths(
        self,
        design: ColumnDesign,
        screen: Screen,
        paths: PathStates,
        residuals: Any,
        pending: np.ndarray,
    ) -> None:
        kernel, (slots, width) = "lasso_columns.refine", screen.columns.shape
        work_size, room = 3 * paths.columns.shape[1] + BUCKETS, self.shared_room(kernel)
        shared_work = 8 * work_size <= room
        shared_vector = 8 * (work_size + width) <= min(room, _SHARED_WITH_VECTOR)

        def refine(start: int, stop: int) -> None:
            some = self.to_device(pending[start:stop], np.int32)
            rough = (residuals[some] * _RESIDUAL_GAIN).astype(np.float16)
            # Zeros, or compute-sanitizer takes what cuBLAS's bulk copies write for unwritten.
            estimates = self.xp.zeros((len(some), slots), np.float16)
            self._launch_paths(
                kernel,
                paths,
                some,
                shared_bytes=8 * (work_size * shared_work + width * shared_vector),
                work=None if shared_work else self.xp.empty((len(some), work_size)),
                vectors=None if shared_vector else self.xp.empty((len(some), width)),
                work_size=work_size,
                **design._asdict(),
                estimates=self.xp.matmul(rough, screen.columns.T, out=estimates).view(np.uint16),
                gains=screen.gains,
                column_at=screen.column_at,
                slot_of=screen.slot_of,
                residuals=residuals,
                predictors=len(screen.slot_of),
                slots=slots,
                buckets=BUCKETS,
                shortlist_share=lasso.SHORTLIST_SHARE,
            )

        list(self.in_batches(refine, len(pending), 2 * slots + 26 * width + 8 * work_size))

    def _launch_paths(self, kernel: str, paths: PathStates, pending: Any, **arguments: Any) -> None:
        self.launch(
            kernel,
            len(pending),
            self.block_size(kernel),
            pending,
            width=paths.responses.shape[1],
            grid_size=paths.held_out.shape[1],
            held=paths.held_out.shape[2],
            capacity=paths.columns.shape[1],
            factor_size=paths.factors.shape[1],
            tolerance=lasso.TOLERANCE,
            drift=lasso.DRIFT,
            smallest_pivot=lasso.SMALLEST_PIVOT,
            pass_limit=lasso.PASS_LIMIT,
            **paths._asdict(),
            **arguments,
        )
