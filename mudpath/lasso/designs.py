"""The two forms in which the batched solver keeps the predictors on the backend."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mudpath.backends.interface import Backend
from mudpath.backends.interface.lasso import (
    ALIGNMENT,
    QUANTUM,
    ColumnDesign,
    GramDesign,
    PathStates,
)
from mudpath.lasso.training import TrainingSets, column_blocks

_SPARSE_SHARE = 0.12
"""Up to this share of non-zeros, visiting them one by one beats a dense loop."""
GRAM_MEMORY = 900 << 20
"""Bytes. With ten folds this holds the Gram matrices of 2,900 predictors."""


def design_of(predictors: np.ndarray, sets: TrainingSets, backend: Backend) -> "Gram | Columns":
    gram_bytes = len(sets.members) * predictors.shape[1] ** 2 * (8 + 2)
    return (Gram if gram_bytes <= GRAM_MEMORY else Columns)(predictors, sets, backend)


def padded(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT


class _Design:
    """A design's `stepper(paths)` gives the function that takes pending paths some way on."""

    def __init__(self, sets: TrainingSets, backend: Backend) -> None:
        self._backend = backend
        members = sets.members
        self.held_rows = np.full((len(members), padded((~members).sum(axis=1).max())), -1, np.int32)
        for listed, rows in zip(self.held_rows, members, strict=True):
            listed[: np.count_nonzero(~rows)] = np.flatnonzero(~rows)
        self._scales = backend.xp.asarray(sets.scales)
        self._weights = backend.aligned_zeros((len(members), padded(members.shape[1])))
        self._weights[:, : members.shape[1]] = backend.xp.asarray(
            members / members.sum(axis=1, keepdims=True)
        )


class Gram(_Design):
    """Each training set's correlations, when they fit in memory."""

    def __init__(self, predictors: np.ndarray, sets: TrainingSets, backend: Backend) -> None:
        super().__init__(sets, backend)
        xp, zeros = backend.xp, backend.aligned_zeros
        count, width = sets.scales.shape
        self.numbers_per_path = padded(width)
        self._centred = xp.asarray(predictors - sets.means[-1])
        self._arrays = GramDesign(
            exact=zeros((count, width, width)),
            coarse=zeros((count, width, padded(width)), np.int16),
            held_columns=zeros((count, width, self.held_rows.shape[1])),
            held_rows=xp.asarray(self.held_rows),
        )
        raw = xp.asarray(predictors)
        for index, rows in enumerate(sets.members):
            standard = (raw - xp.asarray(sets.means[index])) * self._scales[index]
            training = standard[xp.asarray(rows)] / np.sqrt(rows.sum())
            gram = xp.matmul(training.T, training, out=self._arrays.exact[index])
            self._arrays.coarse[index, :, :width] = xp.rint(gram / QUANTUM)
            self._arrays.held_columns[index, :, : (~rows).sum()] = standard[xp.asarray(~rows)].T

    def stepper(self, paths: PathStates) -> Callable[[np.ndarray], None]:
        tumours, width = self._centred.shape
        weighted = (paths.responses * self._weights[paths.sets])[:, :tumours]
        gradients = self._backend.aligned_zeros((len(weighted), padded(width)))
        gradients[:, :width] = (weighted @ self._centred) * self._scales[paths.sets]
        return partial(self._backend.follow_gram_paths, self._arrays, paths, gradients)


class Columns(_Design):
    """The columns themselves, less their medians, which leaves mutations sparse."""

    def __init__(self, predictors: np.ndarray, sets: TrainingSets, backend: Backend) -> None:
        super().__init__(sets, backend)
        xp = backend.xp
        self.numbers_per_path = 2 * padded(len(predictors))
        medians, lengths, rows, values = map(
            np.concatenate, zip(*map(_compress, column_blocks(predictors)), strict=True)
        )
        self._arrays = ColumnDesign(
            starts=xp.asarray(np.concatenate([[0], np.cumsum(lengths)])),
            rows=xp.asarray(rows),
            values=xp.asarray(values),
            means=xp.asarray(sets.means - medians),
            scales=self._scales,
            weights=self._weights,
            held_rows=xp.asarray(self.held_rows),
        )
        self._screen = backend.lasso_screen(predictors, sets.scales)

    def stepper(self, paths: PathStates) -> Callable[[np.ndarray], None]:
        residuals = self._backend.aligned_zeros(paths.responses.shape)
        residuals[:] = paths.responses * self._weights[paths.sets]
        return partial(self._backend.refine_paths, self._arrays, self._screen, paths, residuals)


def _compress(block: np.ndarray) -> tuple[np.ndarray, ...]:
    """Medians of the columns of (n, some), and their lengths, rows and values as stored."""
    tumours, width = block.shape
    medians = np.median(block, axis=0)
    columns = np.zeros((width, padded(tumours)))
    columns[:, :tumours] = (block - medians).T
    stored = columns != 0
    stored[stored.mean(axis=1) > _SPARSE_SHARE] = True
    return medians, stored.sum(axis=1), stored.nonzero()[1].astype(np.int32), columns[stored]
