"""What cross-validation asks of a solver."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
from scipy import sparse

GRID_SIZE = 100


class Paths(Protocol):
    """The lasso paths of R responses in each of S training sets, followed as far as asked."""

    def step(self, stops: np.ndarray) -> bool:
        """Go on towards solving each response's first `stops` (R,) lambdas. False once done."""

    def squares(self) -> np.ndarray:
        """(R, lambdas) held-out sums of squares over the sets; NaN until all have solved it."""

    def held_out(self, steps: np.ndarray) -> np.ndarray:
        """(R, E) residuals at lambdas `steps` (R,): of each set's held-out tumours in turn."""

    def coefficients(self) -> sparse.csr_array:
        """(R * S, p) at the last lambda solved, for standardised columns."""


class Solver(Protocol):
    def batches(
        self, responses: np.ndarray, lambdas: np.ndarray, sets: np.ndarray
    ) -> Iterator[tuple[slice, Paths]]:
        """Paths of `responses` (R, n) along falling `lambdas` (R, lambdas) in `sets` (S,).

        They come a slice of the responses at a time, and each batch may overwrite the last.
        """
