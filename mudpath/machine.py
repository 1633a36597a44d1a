"""Where one analysis computes, and how it reports the time that takes."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import pyarrow
from threadpoolctl import threadpool_limits

from mudpath.backends import get_backend
from mudpath.backends.interface import Backend
from mudpath.options.declaration import Options
from mudpath.progress import Progress, no_progress


class Machine:
    def __init__(self, options: Options) -> None:
        self.progress: Progress = options.progress or no_progress
        self.timings: defaultdict[str, float] = defaultdict(float)
        """Seconds by stage."""
        self.used: Backend | None = None
        """The backend, once something has been computed on it."""
        self._threads = options.threads
        # A choice is checked at once. `auto` waits until the inputs have been read.
        is_chosen = options.backend != "auto"
        self._chosen = get_backend(options.backend, options.threads) if is_chosen else None

    @property
    def backend(self) -> Backend:
        if self.used is None:
            self.used = self._chosen or get_backend("auto", self._threads)
        return self.used

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        """Add the time to `stage`, and meanwhile hold the libraries to the threads allowed."""
        start = time.perf_counter()
        with _libraries_limited_to(self._threads) if self._threads else nullcontext():
            yield
        self.timings[stage] += time.perf_counter() - start


@contextmanager
def _libraries_limited_to(threads: int) -> Iterator[None]:
    before = pyarrow.cpu_count()
    pyarrow.set_cpu_count(threads)
    try:
        with threadpool_limits(threads, user_api="blas"):
            yield
    finally:
        pyarrow.set_cpu_count(before)
