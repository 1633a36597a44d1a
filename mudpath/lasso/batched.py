"""Our solver: every path of a batch of responses at once, on the backend."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from mudpath.backends.interface import Backend
from mudpath.backends.interface.lasso import PASS_LIMIT, PathStates, factor_size
from mudpath.errors import MudpathError
from mudpath.lasso.designs import Columns, Gram, padded
from mudpath.lasso.solver import GRID_SIZE
from mudpath.lasso.training import TrainingSets


class BatchedSolver:
    def __init__(self, design: Gram | Columns, sets: TrainingSets, backend: Backend) -> None:
        self._design, self._sets, self._backend = design, sets, backend
        self._capacity = padded(min(sets.members.shape[1], sets.scales.shape[1]))

    def batches(
        self, responses: np.ndarray, lambdas: np.ndarray, sets: np.ndarray
    ) -> Iterator[tuple[slice, "BatchedPaths"]]:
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
        for place, rows in enumerate(self._sets.members[sets]):
            means = responses[:, rows].mean(axis=1, keepdims=True)
            centred[place, :, :tumours] = xp.asarray(responses - means)
        return PathStates(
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


class BatchedPaths:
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
        return self._backend.to_host(self._by_set(self._states.squares).sum(axis=0))

    def held_out(self, steps: np.ndarray) -> np.ndarray:
        xp = self._backend.xp
        chosen = self._by_set(self._states.held_out)[:, xp.arange(len(steps)), xp.asarray(steps)]
        return self._backend.to_host(chosen).transpose(1, 0, 2)[:, self._held]

    def coefficients(self) -> sparse.csr_array:
        counts, columns, values = map(
            self._backend.to_host,
            (self._states.counts, self._states.columns, self._states.coefficients),
        )
        active = np.arange(columns.shape[1]) < counts[:, None]
        entries = values[active], (active.nonzero()[0], columns[active])
        return sparse.csr_array(entries, shape=(len(counts), self._width))

    def _by_set(self, array: Any) -> Any:
        return array.reshape(len(self._held), -1, *array.shape[1:])
