"""How many threads may run, and work spread over them."""

import math
import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Output = TypeVar("Output")

_CGROUP = Path("/sys/fs/cgroup")
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])


def available_cores() -> int:
    """Those that this process may run on, within its container's CPU quota."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    for names in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # No such file, or a quota of "max".
            quota, period = map(int, " ".join((_CGROUP / n).read_text() for n in names).split())
            if quota > 0:
                cores = min(cores, math.ceil(quota / period))
    return cores


@lru_cache(maxsize=1)
def _thread_pools(modules_imported: int) -> ThreadpoolController:
    """The search for libraries takes a millisecond, and only an import can add one."""
    return ThreadpoolController()


def blas_threads(count: int) -> AbstractContextManager[object]:
    return _thread_pools(len(sys.modules)).limit(limits=count, user_api="blas")


def results_in_order(futures: Iterable[Any], ahead: int) -> Iterator[Any]:
    """Takes `futures` lazily, so that only `ahead` results wait however many there are."""
    running: deque[Any] = deque()
    try:
        for future in futures:
            running.append(future)
            if len(running) > ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()
