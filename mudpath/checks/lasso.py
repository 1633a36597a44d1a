"""Lasso paths on Gram matrices and on shortlists, by each way that real cohorts take."""

from copy import copy
from typing import Any

import numpy as np

from mudpath.backends.interface import Backend
from mudpath.lasso.batched import GRID_SIZE, BatchedSolver
from mudpath.lasso.columns import ColumnMatrix
from mudpath.lasso.designs import Columns, Gram
from mudpath.lasso.least_squares import LeastSquares
from mudpath.lasso.training import TrainingSets
from mudpath.randomness import generator

TOLERANCE = 1e-7


def results(backend: Backend) -> dict[str, np.ndarray]:
    cramped: Any = copy(backend)
    cramped.shared_limit = 0
    return {
        # Far enough for columns to leave.
        **_paths("short", backend, tumours=45, covariates=0, predictors=150, steps=8),
        **_paths("global scratch", cramped, tumours=45, covariates=2, predictors=150, steps=4),
        # Covariates make an active set long at once, and room for more takes over 48 KB of
        # shared memory. Columns share buckets, and the vector of tumours is in global memory.
        **_paths("long", backend, tumours=2100, covariates=310, predictors=260, steps=4, room=2112),
    }


def _paths(
    name: str,
    backend: Backend,
    *,
    tumours: int,
    covariates: int,
    predictors: int,
    steps: int,
    room: int | None = None,
) -> dict[str, np.ndarray]:
    random = generator(0, "lasso check")
    segments = random.standard_normal((tumours, predictors)) * (
        random.random((tumours, predictors)) < 0.3
    )
    columns = np.hstack([random.standard_normal((tumours, covariates)), segments.cumsum(axis=1)])
    rare = slice(covariates // 8, covariates + predictors // 3)
    columns[:, rare] *= random.random(columns[:, rare].shape) < (0.1 if tumours < 100 else 0.01)
    folds = np.arange(tumours)[None] % 2
    matrix = ColumnMatrix(columns[:, :covariates], columns[:, covariates:], backend)
    sets, baseline = TrainingSets.of(matrix, folds), LeastSquares(columns[:, :covariates], folds)
    responses = random.standard_normal((1, tumours))
    lambdas = 3.4 / np.sqrt(tumours) * 0.6 ** np.arange(GRID_SIZE)[None]
    found = {}
    for design in (Gram, Columns):
        solver = BatchedSolver(design(matrix, sets), baseline)
        paths = solver.start(responses, lambdas, np.arange(1 if room else 2), room)
        title = f"{design.__name__}, {name}"
        found[f"{title}: failed"] = paths.follow(lambda some, _: some + steps, np.arange(1))
        found[f"{title}: errors"] = paths.squares()
        found[f"{title}: coefficients"] = paths.coefficients().toarray()
    return found
