"""The CPU as a backend sees it: NumPy and a pool of threads."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any, TypeVar

import numba
import numpy as np
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Output = TypeVar("Output")

# Plain threads around GIL-free functions compile several times faster than numba's parallel
# loops, balance uneven work, and are safe inside other programs' threads and forks.
compiled = numba.njit(cache=True, nogil=True, error_model="numpy")
inlined = numba.njit(cache=True, nogil=True, error_model="numpy", inline="always")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@lru_cache(maxsize=1)
def _thread_pools(modules_imported: int) -> ThreadpoolController:
    """The search for libraries takes a millisecond, and only an import can add one."""
    return ThreadpoolController()


def one_blas_thread() -> AbstractContextManager[object]:
    """After each product, BLAS's other threads would spin on the cores that ours need."""
    return _thread_pools(len(sys.modules)).limit(limits=1, user_api="blas")


class Host:
    name = "numpy"
    xp: Any = np

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or available_cores()
        self.description = f"CPU, {self.threads} thread{'s' * (self.threads > 1)}"

    def to_host(self, array: Any) -> np.ndarray:
        return np.asarray(array)

    def map(self, function: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
        """`function` of each item, in order, on all threads, with one BLAS thread each."""
        pool = ThreadPoolExecutor(self.threads)
        running: deque[Future[Output]] = deque()
        try:
            with one_blas_thread():
                for item in items:
                    running.append(pool.submit(function, item))
                    # Only a few results wait for the caller, however many items there are.
                    if len(running) > 4 * self.threads:
                        yield running.popleft().result()
                while running:
                    yield running.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
