"""Final fits by coordinate descent: cuML's Lasso, or scikit-learn's through the same code."""

import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from scipy import sparse

from mudpath.backends.cpu import NumpyBackend
from mudpath.backends.interface import Backend
from mudpath.errors import MudpathError
from mudpath.progress import Progress

_OPTIONS = {"fit_intercept": False, "tol": 1e-8, "max_iter": 100_000}
_OWN_OPTIONS: dict[str, dict[str, Any]] = {
    "sklearn": {"precompute": True},
    "cuml": {"solver": "cd", "output_type": "cupy"},
}
_OPTIMAL = 1e-4
"""The largest breach of the optimality conditions that is accepted, in SDs of the response."""


def load_estimator(library: str) -> Callable[..., Any]:
    try:
        module = import_module(f"{library}.linear_model")
    except ImportError as error:
        older = ' (".[cuml12]" for CUDA 12)' if library == "cuml" else ""
        raise MudpathError(
            f"The {library} solver cannot be loaded ({error}). Install it with "
            f'pip install ".[{library}]"{older} in mudpath\'s folder, or use --solver batched.'
        ) from error
    return partial(module.Lasso, **_OPTIONS, **_OWN_OPTIONS[library])


class Estimator:
    """Minimises |y - X b|^2 / 2n + lambda |b|_1. With cuML the data stays on the device.

    `columns` is X', (p, n). The intercept and the covariates are projected out of it, and out of
    the responses, beforehand.
    """

    def __init__(self, library: str, columns: np.ndarray, backend: Backend) -> None:
        self._library, self._lasso = library, load_estimator(library)
        if library == "cuml" and backend.name != "cuda":
            raise MudpathError("The cuml solver runs on a GPU: use it with --backend cuda.")
        self._backend = backend if library == "cuml" else NumpyBackend()
        self._columns = self._backend.xp.asarray(columns)

    def fit(
        self,
        responses: np.ndarray,
        lambdas: np.ndarray,
        proposed: sparse.csr_array,
        progress: Progress,
    ) -> sparse.csr_array:
        """(R, p) Coefficients of `responses` (R, n) at `lambdas` (R,).

        The libraries visit every column in every sweep, so each fit starts, from zero, with only
        the columns of its row of `proposed`. Any other that violates optimality joins them.
        """
        rows = []
        for index, (response, level) in enumerate(zip(responses, lambdas, strict=True)):
            progress(f"Final fits by {self._library}", index, len(responses))
            working = proposed[[index]].toarray()[0] != 0
            rows.append(sparse.csr_array(self._solve(response, float(level), working)[None]))
        progress(f"Final fits by {self._library}", len(responses), len(responses))
        return sparse.vstack(rows, format="csr")

    def _solve(self, response: np.ndarray, level: float, working: np.ndarray) -> np.ndarray:
        xp, to_host = self._backend.xp, self._backend.to_host
        target, coefficients = xp.asarray(response), np.zeros(len(working))
        while True:
            residuals = target
            if working.any():
                columns = self._columns[xp.asarray(np.flatnonzero(working))].T
                found = self._descend(xp.asfortranarray(columns), target, level)
                coefficients[working], residuals = to_host(found), target - columns @ found
            gradients = to_host(self._columns @ residuals) / len(response)
            signs = np.sign(coefficients)
            breaches = abs(gradients - level * signs) - level * (signs == 0)
            if not breaches[working].max(initial=0) <= _OPTIMAL:
                raise MudpathError(
                    f"The {self._library} solver did not converge: coordinate descent crawls when "
                    "predictors are nearly collinear. Use --solver batched."
                )
            if breaches.max() <= _OPTIMAL:
                return coefficients
            working |= breaches > _OPTIMAL

    def _descend(self, columns: Any, response: Any, level: float) -> Any:
        with warnings.catch_warnings():  # cuML would not warn, so convergence is judged above.
            warnings.filterwarnings("ignore", "Objective did not converge")
            return self._lasso(alpha=level).fit(columns, response).coef_
