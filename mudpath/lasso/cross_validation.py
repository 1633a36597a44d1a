"""The grid of lambdas, the stopping rule and the choice of lambda."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mudpath.backends.interface import Backend
from mudpath.errors import MudpathError
from mudpath.lasso.batched import GRID_SIZE, BatchedPaths, BatchedSolver
from mudpath.lasso.designs import design_of
from mudpath.lasso.estimator import Estimator, load_estimator
from mudpath.lasso.least_squares import LeastSquares
from mudpath.lasso.training import TrainingSets, by_repeat, column_blocks
from mudpath.parallel import blas_threads
from mudpath.progress import Progress, no_progress

SOLVERS = ("batched", "cuml", "sklearn")
PATIENCE = 15
"""A path stops once its error is this many lambdas past its least..."""
RISE = 1.1
"""...and this many times as large."""


def check_solver(solver: str) -> None:
    """Refuse a solver that is unknown or not installed."""
    if solver not in SOLVERS:
        raise MudpathError(f"solver must be one of {', '.join(SOLVERS)}, not {solver!r}.")
    if solver != "batched":
        load_estimator(solver)


@dataclass(frozen=True)
class LassoFits:
    """The models of R responses on n tumours, p predictors and k covariates, in their own units."""

    r2_pred: np.ndarray
    """(R,)"""
    chosen_lambda: np.ndarray
    """(R,)"""
    lambdas: np.ndarray
    """(R, 100)"""
    errors: np.ndarray
    """(R, 100) Mean squared held-out error; NaN past the stop."""
    held_out: np.ndarray
    """(repeats, n, R) Held-out predictions at the chosen lambda."""
    coefficients: sparse.csr_array
    """(R, p) Of the fit on all tumours at the chosen lambda."""
    covariate_coefficients: np.ndarray
    """(R, k) Of the same fit."""
    intercepts: np.ndarray
    """(R,)"""
    r2_covariates: np.ndarray
    """(R,) The `r2_pred` of least squares on the covariates alone, in the same folds."""


class CrossValidatedLasso:
    """What all responses of a cohort share: predictors, folds and their standardisation.

    Each model minimises |y - a - Z g - X b|^2 / 2n + lambda sum_j SD(X_j) |b_j|.

    `predictors` X is (n, p), raw; of columns that are identical in a training set the first takes
    the coefficient. `covariates` Z is (n, k), numeric. `folds` is (repeats, n). `unmerged_width`
    is the number of predictors before identical ones were merged, if they were: it decides where
    the grid ends. A `solver` other than "batched" makes the final fits.
    """

    def __init__(
        self,
        predictors: np.ndarray,
        folds: np.ndarray,
        backend: Backend,
        *,
        covariates: np.ndarray | None = None,
        solver: str = "batched",
        full_path: bool = False,
        unmerged_width: int | None = None,
    ) -> None:
        check_solver(solver)
        tumours, width = predictors.shape
        columns = np.asarray(predictors, np.float64)
        if covariates is None:
            covariates = np.empty((tumours, 0))
        self._first = first = covariates.shape[1]
        """The column of the first predictor."""
        self._columns = columns = np.hstack([covariates, columns]) if first else columns
        self._covariates = LeastSquares(covariates, folds)
        self._sets = sets = TrainingSets.of(columns, folds, first)
        for scales, (kept, _) in zip(sets.scales, self._covariates.factors, strict=True):
            scales[np.setdiff1d(np.arange(first), kept)] = 0
        self._backend, self._full_path = backend, full_path
        end = 0.0001 if tumours >= first + (unmerged_width or width) else 0.01
        self._grid = np.geomspace(1, end, GRID_SIZE)
        self._estimator = None
        if solver != "batched":
            standard = (columns - sets.means[-1])[:, first:] * sets.scales[-1, first:]
            self._estimator = Estimator(solver, self._covariates.residuals(-1, standard.T), backend)
        design = design_of(columns, sets, backend)
        self._solver = BatchedSolver(design, sets, self._covariates, backend)

    def fit(self, responses: np.ndarray, progress: Progress = no_progress) -> LassoFits:
        """Cross-validate each column of `responses` (n, R), then fit it on all tumours."""
        standard, means, deviations = _standardise(responses)
        lambdas = self._lambdas(standard)
        errors, residuals = np.empty_like(lambdas), []
        for batch, paths in self._batches(standard, lambdas, "Fitting models", progress):
            errors[batch] = self._error_curves(paths)
            residuals.append(paths.held_out(np.nanargmin(errors[batch], axis=1)))
        held_out = standard[:, None] - by_repeat(self._sets.members, np.vstack(residuals))
        best = np.nanargmin(errors, axis=1)
        coefficients = self._fit_whole(standard, lambdas, best, progress)
        coefficients.data *= np.repeat(deviations, np.diff(coefficients.indptr))
        lambdas *= deviations[:, None]
        of_covariates, intercepts = self._unpenalised(responses, means, coefficients)
        return LassoFits(
            r2_pred=_r2_pred(errors, deviations),
            chosen_lambda=lambdas[np.arange(len(best)), best],
            lambdas=lambdas,
            errors=errors * deviations[:, None] ** 2,
            held_out=held_out.transpose(1, 2, 0) * deviations + means,
            coefficients=coefficients,
            covariate_coefficients=of_covariates,
            intercepts=intercepts,
            r2_covariates=self._covariates.r2_pred(responses),
        )

    def r2_pred(self, responses: np.ndarray, progress: Progress = no_progress) -> np.ndarray:
        """The `r2_pred` that `fit` would give, (R,), and nothing else: for null fits."""
        standard, _, deviations = _standardise(responses)
        lambdas = self._lambdas(standard)
        errors = np.empty_like(lambdas)
        for batch, paths in self._batches(standard, lambdas, "Null fits", progress):
            errors[batch] = self._error_curves(paths)
        return _r2_pred(errors, deviations)

    def _batches(
        self,
        standard: np.ndarray,
        lambdas: np.ndarray,
        task: str = "",
        progress: Progress = no_progress,
        *,
        whole: bool = False,
    ) -> Iterator[tuple[slice, BatchedPaths]]:
        """Each batch's paths, not yet followed: in every fold, or on the `whole` cohort."""
        sets = np.array([self._sets.whole]) if whole else np.arange(self._sets.whole)
        progress(task, 0, len(standard))
        with blas_threads(1):
            for batch, paths in self._solver.batches(standard, lambdas, sets):
                yield batch, paths
                progress(task, batch.stop, len(standard))

    def _lambdas(self, standard: np.ndarray) -> np.ndarray:
        """(R, 100), from the least lambda at which nothing is selected on all tumours."""
        xp = self._backend.xp
        standard = standard - self._covariates.explained(-1, standard)
        responses, largest = xp.asarray(standard / standard.shape[1]), xp.zeros(len(standard))
        means, scales = self._sets.means[-1:], self._sets.scales[-1:]
        for block, mean, scale in zip(
            *map(column_blocks, (self._columns, means, scales)), strict=True
        ):
            gradients = responses @ xp.asarray((block - mean) * scale)
            largest = xp.maximum(largest, abs(gradients).max(axis=1))
        return np.outer(self._backend.to_host(largest), self._grid)

    def _error_curves(self, paths: BatchedPaths) -> np.ndarray:
        """Follow the folds' paths. Their mean error, (R, 100), NaN past each response's stop."""
        predictions = np.count_nonzero(~self._sets.members)
        while True:
            errors = paths.squares() / predictions
            stops = np.full(len(errors), GRID_SIZE) if self._full_path else _path_ends(errors)
            if not paths.step(stops):
                return errors

    def _fit_whole(
        self, standard: np.ndarray, lambdas: np.ndarray, best: np.ndarray, progress: Progress
    ) -> sparse.csr_array:
        """Coefficients of the raw predictors on all tumours, at each response's best lambda."""
        parts = []
        for batch, paths in self._batches(standard, lambdas, whole=True):
            # The first lambda is the one at which nothing is selected yet.
            stops = np.where(best[batch] > 0, best[batch] + 1, 0)
            while paths.step(stops):
                pass
            parts.append(paths.coefficients())
        coefficients = sparse.vstack(parts, format="csr")[:, self._first :]
        if self._estimator is not None:
            chosen = lambdas[np.arange(len(best)), best]
            left = self._covariates.residuals(-1, standard)
            coefficients = self._estimator.fit(left, chosen, coefficients, progress)
        coefficients.sort_indices()
        coefficients.data *= self._sets.scales[-1, self._first + coefficients.indices]
        return coefficients

    def _unpenalised(
        self, responses: np.ndarray, means: np.ndarray, coefficients: sparse.csr_array
    ) -> tuple[np.ndarray, np.ndarray]:
        """The covariates' coefficients and the intercepts, given the predictors'."""
        of_covariates = np.zeros((len(means), self._first))
        if self._first:
            used = np.unique(coefficients.indices)
            left = responses.T - coefficients[:, used] @ self._columns.T[self._first + used]
            of_covariates = self._covariates.coefficients(-1, left)
        covariates, predictors = np.split(self._sets.means[-1], [self._first])
        return of_covariates, means - coefficients @ predictors - of_covariates @ covariates


def _standardise(responses: np.ndarray) -> tuple[np.ndarray, ...]:
    """Responses as rows of mean 0 and SD 1 (all 0 if constant), their means and their SDs."""
    rows = np.array(responses.T, np.float64, order="C")
    means = rows.mean(axis=1)
    deviations = np.where(np.ptp(rows, axis=1) > 0, rows.std(axis=1), 0)
    rows -= means[:, None]
    rows /= np.where(deviations > 0, deviations, np.inf)[:, None]
    return rows, means, deviations


def _r2_pred(errors: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """From errors of standardised responses; nothing is explained of a constant one."""
    return np.where(deviations > 0, 1 - np.nanmin(errors, axis=1), 0)


def _path_ends(errors: np.ndarray) -> np.ndarray:
    """How many lambdas each curve keeps or, if it has not stopped yet, needs at least."""
    steps = np.arange(GRID_SIZE)
    least = np.fmin.accumulate(errors, axis=1)
    improves = np.diff(least, axis=1, prepend=np.inf) < 0
    best = np.maximum.accumulate(improves * steps, axis=1)
    stops = (steps - best >= PATIENCE) & ~(errors < RISE * least)  # An unknown error may stop it.
    stops[:, -1] = True
    return stops.argmax(axis=1) + 1
