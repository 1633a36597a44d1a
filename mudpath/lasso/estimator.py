"""Paths from any Lasso with scikit-learn's estimator interface: scikit-learn's own, or cuML's."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from scipy import sparse

from mudpath.backends.cpu import NumpyBackend
from mudpath.backends.interface import Backend
from mudpath.errors import MudpathError
from mudpath.lasso.solver import GRID_SIZE
from mudpath.lasso.training import TrainingSets

_OPTIONS = {"fit_intercept": False, "tol": 1e-8, "max_iter": 100_000}
_OWN_OPTIONS: dict[str, dict[str, Any]] = {
    "sklearn": {"precompute": True},
    "cuml": {"solver": "cd", "output_type": "cupy"},
}
_ENTERS = 1e-7
"""A column joins the working set when its gradient exceeds lambda by this much."""
_CONVERGED = 1e-4
"""The largest breach of the optimality conditions that is accepted, in SDs of the response."""


def load_estimator(library: str) -> Callable[..., Any]:
    try:
        module = import_module(f"{library}.linear_model")
    except ImportError as error:
        raise MudpathError(
            f"The {library} solver cannot be loaded ({error}). Install it with "
            f'pip install ".[{library}]" in mudpath\'s folder, or use --solver batched.'
        ) from error
    return partial(module.Lasso, **_OPTIONS, **_OWN_OPTIONS[library])


class EstimatorSolver:
    """One response, training set and lambda at a time. With cuML the data stays on the device."""

    def __init__(
        self, library: str, predictors: np.ndarray, sets: TrainingSets, backend: Backend
    ) -> None:
        self._library, self._estimator = library, load_estimator(library)
        if library == "cuml" and backend.name != "cuda":
            raise MudpathError("The cuml solver runs on a GPU: use it with --backend cuda.")
        self.backend = backend if library == "cuml" else NumpyBackend()
        xp = self.backend.xp
        self.members, self.width = sets.members, predictors.shape[1]
        self._centred = xp.asarray(predictors - sets.means[-1])
        self._means, self._scales = xp.asarray(sets.means - sets.means[-1]), xp.asarray(sets.scales)

    def batches(
        self, responses: np.ndarray, lambdas: np.ndarray, sets: np.ndarray
    ) -> Iterator[tuple[slice, "EstimatorPaths"]]:
        for index, (response, grid) in enumerate(zip(responses, lambdas, strict=True)):
            yield slice(index, index + 1), EstimatorPaths(self, response, grid, sets)

    def solve(self, index: int, response: Any, level: float, coefficients: Any) -> Any:
        """Update `coefficients` (p,) to the lasso in one training set; return all n residuals.

        The estimators visit every column in every sweep, and cuML has no warm start, so they get
        only the columns that were in the last solution or are found to violate optimality.
        """
        xp = self.backend.xp
        rows = xp.asarray(self.members[index])
        response = response - response[rows].mean()
        means, scales = self._means[index], self._scales[index]
        working, size = coefficients != 0, int(self.members[index].sum())
        while True:
            columns = (self._centred[:, working] - means[working]) * scales[working]
            if columns.shape[1]:
                coefficients[working] = self._fit(columns[rows], response[rows], level)
            residuals = response - columns @ coefficients[working]
            gradients = (residuals * rows) @ self._centred * scales / size
            entering = (abs(gradients) > level + _ENTERS) & ~working
            if not entering.any():
                self._require_optimal(gradients, coefficients, level)
                return residuals
            working |= entering

    def _fit(self, columns: Any, response: Any, level: float) -> Any:
        columns = self.backend.xp.asfortranarray(columns)
        with warnings.catch_warnings():  # cuML would not warn, so convergence is judged here.
            warnings.filterwarnings("ignore", "Objective did not converge")
            return self._estimator(alpha=level).fit(columns, response).coef_

    def _require_optimal(self, gradients: Any, coefficients: Any, level: float) -> None:
        signs = self.backend.xp.sign(coefficients)
        breach = float((abs(gradients - level * signs) - level * (signs == 0)).max())
        if not breach <= _CONVERGED:
            raise MudpathError(
                f"The {self._library} solver did not converge: coordinate descent crawls when "
                "predictors are nearly collinear. Use --solver batched."
            )


class EstimatorPaths:
    def __init__(
        self, solver: EstimatorSolver, response: np.ndarray, lambdas: np.ndarray, sets: np.ndarray
    ) -> None:
        xp = solver.backend.xp
        self._solver, self._lambdas, self._sets = solver, lambdas, sets
        self._response = xp.asarray(response)
        self._coefficients = xp.zeros((len(sets), solver.width))
        self._held = xp.asarray(~solver.members[sets])
        self._held_out = xp.full((GRID_SIZE, int(self._held.sum())), np.nan)
        self._solved = 0

    def step(self, stops: np.ndarray) -> bool:
        if self._solved >= stops[0]:
            return False
        level = float(self._lambdas[self._solved])
        residuals = [
            self._solver.solve(index, self._response, level, coefficients)
            for index, coefficients in zip(self._sets, self._coefficients, strict=True)
        ]
        self._held_out[self._solved] = self._solver.backend.xp.stack(residuals)[self._held]
        self._solved += 1
        return True

    def squares(self) -> np.ndarray:
        return self._solver.backend.to_host((self._held_out**2).sum(axis=1))[None]

    def held_out(self, steps: np.ndarray) -> np.ndarray:
        return self._solver.backend.to_host(self._held_out[int(steps[0])])[None]

    def coefficients(self) -> sparse.csr_array:
        return sparse.csr_array(self._solver.backend.to_host(self._coefficients))
