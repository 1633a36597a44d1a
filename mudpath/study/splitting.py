"""One permutation run on many workers.

A permutation depends on its number alone. So a backend can hand ranges of them to workers and pass
their batches on in order, and the analysis above it sees what it would see on one machine.
"""

from collections import deque
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from mudpath.backends import get_backend
from mudpath.backends.cpu.gene_scores import LANES
from mudpath.backends.cpu.host import available_cores
from mudpath.backends.interface import Backend
from mudpath.backends.interface.permutations import (
    Imputation,
    MutationMatrix,
    WksProblem,
    batches,
)

# A range is about a second of a core's work, which hides the cost of sending it.
_DRAWS_PER_RANGE, _BYTES_PER_RANGE = 2**27, 2**25
_RANGES_PER_WORKER = 2


class _Null:
    """A backend's operation with all its arguments but the range."""

    def __init__(self, operation: str, *arguments: Any) -> None:
        self.operation, self.arguments = operation, arguments

    def draw(self, backend: Backend, numbers: range) -> Iterator[Any]:
        """Of a pair only the second: shuffled matrices are large, and only a lone one is read."""
        for batch in getattr(backend, self.operation)(*self.arguments, numbers):
            yield batch[1] if isinstance(batch, tuple) else batch


class SplitBackend:
    """`here` does everything but draw long nulls, which workers do on the backend `choice`."""

    def __init__(
        self, here: Backend, client: Any, choice: str | Backend, threads: int | None
    ) -> None:
        self._here, self._client, self._machine = here, client, (choice, threads)
        self.description = f"{here.description}, with permutations on a Dask cluster"

    def __getattr__(self, name: str) -> Any:
        return getattr(self._here, name)

    def wks_tails(
        self, problem: WksProblem, imputation: Imputation, key: int, permutations: range
    ) -> Iterator[Any]:
        null = _Null("wks_tails", problem, imputation, key)
        return self._drawn(null, permutations, len(problem.gene) + len(problem.member_gene))

    def uniform_hits(
        self, throws: int, tumours: int, covered: int, key: int, permutations: range
    ) -> Iterator[Any]:
        null = _Null("uniform_hits", throws, tumours, covered, key)
        return self._drawn(null, permutations, throws)

    def swap_chains(
        self, matrix: MutationMatrix, rounds: int, key: int, chains: range
    ) -> Iterator[tuple[Any, Any]]:
        if len(chains) == 1:
            return self._here.swap_chains(matrix, rounds, key, chains)
        null = _Null("swap_chains", matrix, rounds, key)
        return ((None, coverage) for coverage in self._drawn(null, chains, 128 * rounds))

    def _drawn(self, null: _Null, numbers: range, draws: int) -> Iterator[Any]:
        """`draws` is the work of one permutation."""
        (one,) = null.draw(self._here, numbers[:1])
        size = self._here.to_host(one).nbytes
        length = min(_DRAWS_PER_RANGE // (draws + 1), _BYTES_PER_RANGE // size)
        length += LANES - length % LANES  # Whole batches, so that sums round as on one machine.
        if len(numbers) <= length:
            yield from null.draw(self._here, numbers)
            return
        sent = self._client.submit(_kept, null, pure=False)
        most = _RANGES_PER_WORKER * max(1, len(self._client.nthreads()))
        running: deque[Any] = deque()
        for part in batches(numbers, length):
            running.append(self._client.submit(_draw, sent, part, *self._machine, pure=False))
            if len(running) > most:
                yield from self._received(running.popleft())
        while running:
            yield from self._received(running.popleft())

    def _received(self, future: Any) -> list[Any]:
        joined, ends = future.result()
        on_device = self._here.xp.asarray(joined)
        return [on_device[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def worker_threads() -> int:
    """A task's share of the cores, on a worker that may run several at once."""
    from distributed import get_worker

    return max(1, available_cores() // get_worker().state.nthreads)


def _kept(null: _Null) -> _Null:
    """Unlike scattered data, the result of a task is made again if its worker dies."""
    return null


_backend = cache(get_backend)


def _draw(
    null: _Null, numbers: range, choice: str, threads: int | None
) -> tuple[np.ndarray, list[int]]:
    backend = _backend(choice, threads or worker_threads())
    drawn = [backend.to_host(batch) for batch in null.draw(backend, numbers)]
    return np.concatenate(drawn), np.cumsum([len(batch) for batch in drawn]).tolist()
