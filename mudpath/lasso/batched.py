"""Every lasso path of a batch of responses at once, on the backend.

A path minimises |y - a - Z g - X b|^2 / 2n + lambda |b|_1 over the n tumours of one training set,
for each lambda of a falling grid. X is standardised in that set, and Z holds the covariates. They
are active from the start with a sign of 0, which keeps their gradients at 0 and them from leaving.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from mudpath.backends.interface import Backend
from mudpath.backends.interface.lasso import PASS_LIMIT, PathStates, factor_size, packed
from mudpath.errors import MudpathError
from mudpath.lasso.designs import Columns, Gram, padded
from mudpath.lasso.least_squares import LeastSquares
from mudpath.lasso.training import TrainingSets

GRID_SIZE = 100


class BatchedSolver:
    """The design's first columns are the `covariates`."""

    def __init__(
        self, design: Gram | Columns, sets: TrainingSets, covariates: LeastSquares, backend: Backend
    ) -> None:
        self._design, self._sets, self._backend = design, sets, backend
        self._covariates = covariates
        self._capacity = padded(min(sets.members.shape[1], sets.scales.shape[1]))

    def batches(
        self, responses: np.ndarray, lambdas: np.ndarray, sets: np.ndarray
    ) -> Iterator[tuple[slice, "BatchedPaths"]]:
        """Paths of `responses` (R, n) along falling `lambdas` (R, lambdas) in `sets` (S,).

        They come a slice of the responses at a time, and each batch overwrites the last.
        """
        design, factor = self._design, factor_size(self._capacity)
        numbers = factor + GRID_SIZE * (design.held_rows.shape[1] + 2) + design.numbers_per_path
        size = max(1, min(self._backend.paths_at_once(8 * numbers) // len(sets), len(responses)))
        factors = self._backend.reserve(size * len(sets), factor)
        held, width = design.held_rows[sets] >= 0, self._sets.scales.shape[1]
        for start in range(0, len(responses), size):
            batch = slice(start, min(start + size, len(responses)))
            states = self._start(responses[batch], lambdas[batch], sets, factors)
            yield batch, BatchedPaths(self._backend, states, design.stepper(states), held, width)

    def _start(
        self, responses: np.ndarray, lambdas: np.ndarray, sets: np.ndarray, factors: Any
    ) -> PathStates:
        xp, zeros = self._backend.xp, self._backend.aligned_zeros
        count, tumours = len(sets) * len(responses), responses.shape[1]
        centred = zeros((len(sets), len(responses), padded(tumours)))
        for place, index in enumerate(sets):
            centred[place, :, :tumours] = xp.asarray(self._covariates.residuals(index, responses))
        states = PathStates(
            sets=xp.asarray(np.repeat(sets, len(responses)), np.int32),
            lambdas=xp.asarray(np.tile(lambdas, (len(sets), 1))),
            responses=centred.reshape(count, -1),
            stops=zeros(count, np.int32),
            solved=zeros(count, np.int32),
            levels=xp.asarray(np.tile(lambdas[:, 0], len(sets))),
            passes=zeros(count, np.int32),
            counts=zeros(count, np.int32),
            columns=zeros((count, self._capacity), np.int32),
            signs=zeros((count, self._capacity)),
            coefficients=zeros((count, self._capacity)),
            factors=factors[:count],
            held_out=zeros((count, GRID_SIZE, self._design.held_rows.shape[1])),
            squares=xp.full((count, GRID_SIZE), np.nan),
        )
        for place, index in enumerate(sets):
            paths = slice(place * len(responses), (place + 1) * len(responses))
            kept, factor = self._covariates.factors[index]
            rows = packed(factor)
            states.counts[paths] = len(kept)
            states.columns[paths, : len(kept)] = xp.asarray(kept)
            states.factors[paths, : len(rows)] = xp.asarray(rows)
        return states


class BatchedPaths:
    """The paths of R responses in each of S training sets, followed as far as asked."""

    def __init__(
        self,
        backend: Backend,
        states: PathStates,
        advance: Callable[[np.ndarray], None],
        held: np.ndarray,
        width: int,
    ) -> None:
        """`advance` takes the given paths some way on. `held` (S, H) is False in the padding."""
        self._backend, self._states, self._advance = backend, states, advance
        self._held, self._width = held, width

    def step(self, stops: np.ndarray) -> bool:
        """Go on towards solving each response's first `stops` (R,) lambdas. False once done."""
        states, to_host = self._states, self._backend.to_host
        stops = np.tile(stops, len(self._held))
        pending = np.flatnonzero(to_host(states.solved) < stops)
        if not len(pending):
            return False
        states.stops[:] = self._backend.xp.asarray(stops)
        self._advance(pending)
        if to_host(states.passes).max() >= PASS_LIMIT:
            raise MudpathError(
                "The lasso did not converge: some predictors are so nearly collinear that "
                "rounding decides between them. Remove near-duplicate genes, or round copy "
                "number to three decimals."
            )
        return True

    def squares(self) -> np.ndarray:
        """(R, lambdas) held-out sums of squares over the sets; NaN until all have solved it."""
        return self._backend.to_host(self._by_set(self._states.squares).sum(axis=0))

    def held_out(self, steps: np.ndarray) -> np.ndarray:
        """(R, E) residuals at lambdas `steps` (R,): of each set's held-out tumours in turn."""
        xp = self._backend.xp
        chosen = self._by_set(self._states.held_out)[:, xp.arange(len(steps)), xp.asarray(steps)]
        return self._backend.to_host(chosen).transpose(1, 0, 2)[:, self._held]

    def coefficients(self) -> sparse.csr_array:
        """(S * R, columns) at the last lambda solved, for standardised columns."""
        counts, columns, values = map(
            self._backend.to_host,
            (self._states.counts, self._states.columns, self._states.coefficients),
        )
        active = np.arange(columns.shape[1]) < counts[:, None]
        entries = values[active], (active.nonzero()[0], columns[active])
        return sparse.csr_array(entries, shape=(len(counts), self._width))

    def _by_set(self, array: Any) -> Any:
        return array.reshape(len(self._held), -1, *array.shape[1:])
