"""A few lasso paths, on Gram matrices and on shortlists, far enough for columns to leave."""

import numpy as np

from mudpath.backends.interface import Backend
from mudpath.lasso.batched import GRID_SIZE, BatchedSolver
from mudpath.lasso.designs import Columns, Gram
from mudpath.lasso.least_squares import LeastSquares
from mudpath.lasso.training import TrainingSets
from mudpath.randomness import generator

TOLERANCE = 1e-7
_STEPS = 8


def results(backend: Backend) -> dict[str, np.ndarray]:
    random = generator(0, "lasso check")
    predictors = random.standard_normal((45, 150)).cumsum(axis=1)
    predictors[:, :50] *= random.random((45, 50)) < 0.1
    folds = np.arange(45)[None] % 5
    sets, covariates = TrainingSets.of(predictors, folds, 2), LeastSquares(predictors[:, :2], folds)
    responses = random.standard_normal((1, 45))
    lambdas = 0.5 ** np.arange(1.0, GRID_SIZE + 1)[None]
    found = {}
    designs: dict[str, Gram | Columns] = {
        "gram": Gram(predictors, sets, backend),
        "shortlist": Columns(predictors, sets, backend),
    }
    for name, design in designs.items():
        solver = BatchedSolver(design, sets, covariates, backend)
        _, paths = next(solver.batches(responses, lambdas, np.arange(2)))
        while paths.step(np.array([_STEPS])):
            pass
        found[f"{name} errors"] = paths.squares()
        found[f"{name} coefficients"] = paths.coefficients().toarray()
    return found
