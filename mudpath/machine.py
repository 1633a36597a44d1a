"""Where one analysis computes, and how it reports the time that takes."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow

from mudpath import checks
from mudpath.backends import GpuUnavailable, find_gpu, get_backend
from mudpath.backends.interface import Backend
from mudpath.errors import MudpathError
from mudpath.options.declaration import Options
from mudpath.parallel import available_cores, blas_threads
from mudpath.progress import Progress, no_progress

# Seconds to start a GPU, and to compile and check the kernels the first time; and the CPU cores
# that one float64 unit of it is worth. These round the figures in docs/running/gpu.md.
_START, _FIRST_START = 2.0, 40.0
_CORES_A_UNIT = 1 / 200
_FLOAT64_UNITS = {(7, 0): 32, (8, 0): 32, (9, 0): 64, (10, 0): 64}
"""In a multiprocessor, by compute capability. Other cards, such as the T4 and L4, have 2."""


class Machine:
    def __init__(self, options: Options) -> None:
        self.progress: Progress = options.progress or no_progress
        self.timings: defaultdict[str, float] = defaultdict(float)
        """Seconds by stage."""
        self.used: Backend | None = None
        """The backend, once something has been computed on it."""
        self.threads = options.threads or available_cores()
        self._is_auto = options.backend == "auto"
        self._chosen: Backend | None = None
        if not isinstance(options.backend, str):
            self._chosen = options.backend
        elif options.backend == "cuda":  # A refusal comes before any input is read.
            self._chosen = checked_gpu(self.threads)
        elif options.backend not in ("auto", "numpy"):
            raise MudpathError(f"--backend must be auto, numpy or cuda, not {options.backend!r}.")

    @property
    def backend(self) -> Backend:
        """Under `auto` this is the CPU, until `backend_for` meets work that is worth a GPU."""
        self.used = self._chosen = self._chosen or get_backend("numpy", self.threads)
        return self.used

    def backend_for(self, core_seconds: float) -> Backend:
        """For work that would take one CPU core about so long. No result depends on the choice."""
        on_cpu = core_seconds / self.threads
        if self._is_auto and on_cpu > _START:
            with suppress(GpuUnavailable):
                if on_cpu <= _seconds_on_gpu(*find_gpu(), core_seconds):
                    return self.backend  # A later stage may still be worth it.
                self._chosen = checked_gpu(self.threads)
            self._is_auto = False
        return self.backend

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        """Add the time to `stage`, less that of stages within it, and meanwhile hold the
        libraries to the threads allowed."""
        start, before = self._untimed(), pyarrow.cpu_count()
        pyarrow.set_cpu_count(self.threads)
        try:
            with blas_threads(self.threads):
                yield
        finally:
            pyarrow.set_cpu_count(before)
        self.timings[stage] += self._untimed() - start

    def _untimed(self) -> float:
        return time.perf_counter() - sum(self.timings.values())


def checked_gpu(threads: int | None = None) -> Backend:
    """The `cuda` backend. A GPU that works but disagrees with the CPU is an error."""
    gpu = get_backend("cuda", threads)
    if not checks.has_passed(gpu.xp):
        checks.certify(gpu, checks.compare(gpu, get_backend("numpy", threads)))
    return gpu


def _seconds_on_gpu(cupy: Any, properties: dict[str, Any], core_seconds: float) -> float:
    units = _FLOAT64_UNITS.get((properties["major"], properties["minor"]), 2)
    cores = properties["multiProcessorCount"] * units * _CORES_A_UNIT
    return (_START if checks.has_passed(cupy) else _FIRST_START) + core_seconds / cores
