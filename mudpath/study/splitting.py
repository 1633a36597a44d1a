"""One permutation run on many workers.

A permutation depends on its number alone. So a backend can hand ranges of them to workers and pass
on what comes back, and the analysis above it sees what it would see on one machine.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from mudpath.backends.cpu.rows import LANES
from mudpath.backends.interface import Backend
from mudpath.backends.interface.permutations import (
    Imputation,
    MutationMatrix,
    WksProblem,
    WksSums,
    batches,
    bitset_words,
    swap_seconds,
)
from mudpath.machine import Machine
from mudpath.options.declaration import Options
from mudpath.parallel import available_cores, results_in_order

Draw = Callable[[Backend, range], np.ndarray]

# A range must be long enough to hide the cost of sending it, and its result fit in a message.
_LEAST_CORE_SECONDS, _MOST_BYTES = 0.25, 2**25
_RANGES_PER_WORKER = 4


class SplitBackend:
    """`here` does everything but draw long nulls, which workers do on the backend `choice`."""

    def __init__(self, here: Backend, client: Any, choice: str, threads: int | None) -> None:
        self._here, self._client, self._machine = here, client, (choice, threads)
        self.description = f"{here.description}, with permutations on a Dask cluster"

    def __getattr__(self, name: str) -> Any:
        return getattr(self._here, name)

    def wks_sums(
        self,
        problem: WksProblem,
        imputation: Imputation,
        key: int,
        observed: np.ndarray,
        permutations: range,
        report: Callable[[int], None],
    ) -> WksSums:
        draw = partial(_wks_sums, problem, imputation, key, observed)
        sums = np.zeros((len(WksSums._fields), *observed.shape[1:]))
        for part, found in self._drawn(draw, permutations, problem.core_seconds(1)):
            sums += found
            report(part.stop - permutations.start)
        return WksSums(*sums)

    def swap_chains(
        self, matrix: MutationMatrix, rounds: int, key: int, chains: range
    ) -> Iterator[tuple[Any, Any]]:
        """Shuffled matrices are large, and only a lone one is read, so workers send none."""
        if len(chains) == 1:
            return self._here.swap_chains(matrix, rounds, key, chains)
        size = 8 * (len(matrix.set_start) - 1) * bitset_words(matrix.tumours)
        draw = partial(_coverage, matrix, rounds, key)
        drawn = self._drawn(draw, chains, swap_seconds(len(matrix.gene)), size)
        return ((None, self._here.xp.asarray(coverage)) for _, coverage in drawn)

    def _drawn(
        self, draw: Draw, numbers: range, seconds_each: float, bytes_each: int = 0
    ) -> Iterator[tuple[range, np.ndarray]]:
        workers = max(1, len(self._client.nthreads()))
        length = max(
            len(numbers) / workers / _RANGES_PER_WORKER, _LEAST_CORE_SECONDS / seconds_each
        )
        length = LANES * (int(min(length, _MOST_BYTES / max(bytes_each, 1))) // LANES + 1)
        if len(numbers) <= length:
            yield numbers, draw(self._here, numbers)
            return
        sent = self._client.submit(_kept, draw, pure=False)
        share = seconds_each * len(numbers) / workers
        futures = (
            self._client.submit(_on_worker, sent, part, share, *self._machine, pure=False)
            for part in batches(numbers, length)
        )
        yield from zip(
            batches(numbers, length), results_in_order(futures, 2 * workers), strict=True
        )


def _wks_sums(
    problem: WksProblem,
    imputation: Imputation,
    key: int,
    observed: np.ndarray,
    backend: Backend,
    numbers: range,
) -> np.ndarray:
    return np.array(
        backend.wks_sums(problem, imputation, key, observed, numbers, lambda done: None)
    )


def _coverage(
    matrix: MutationMatrix, rounds: int, key: int, backend: Backend, numbers: range
) -> np.ndarray:
    drawn = backend.swap_chains(matrix, rounds, key, numbers)
    return np.concatenate([backend.to_host(coverage) for _, coverage in drawn])


def worker_threads() -> int:
    """A task's share of the cores, on a worker that may run several at once."""
    from distributed import get_worker

    return max(1, available_cores() // get_worker().state.nthreads)


def _kept(draw: Draw) -> Draw:
    """Unlike scattered data, the result of a task is made again if its worker dies."""
    return draw


@cache
def _machine(choice: Any, threads: int) -> Machine:
    return Machine(Options(backend=choice, threads=threads))


def _on_worker(
    draw: Draw, numbers: range, core_seconds: float, choice: str, threads: int | None
) -> np.ndarray:
    """`core_seconds` is the worker's share of the whole run."""
    return draw(_machine(choice, threads or worker_threads()).backend_for(core_seconds), numbers)
