"""One analysis in progress: its backend, its readers, and the record that becomes `run.json`."""

import os
import platform
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from importlib.metadata import version
from typing import Any

import pyarrow
from threadpoolctl import threadpool_limits

from mudpath.backends import get_backend
from mudpath.backends.interface import Backend
from mudpath.errors import require_whole
from mudpath.io.reader import Reader
from mudpath.progress import Progress, no_progress
from mudpath.version import __version__


class Run:
    """`options` are the public function's arguments, with seed, backend, threads and gene_table."""

    def __init__(self, command: str, options: Mapping[str, Any]) -> None:
        require_whole("--seed", options["seed"])
        self.command = command
        self.progress: Progress = options.get("progress") or no_progress
        self.options = {name: _plain(v) for name, v in options.items() if name != "progress"}
        self.timings: dict[str, float] = {}
        self._choice = options["backend"], options["threads"]
        # A choice is checked at once. The default waits, since some analyses need no backend.
        self._backend = None if self._choice == ("auto", None) else get_backend(*self._choice)
        with self.timed("read"):
            self.reader = Reader(options["gene_table"], self.progress)

    @property
    def backend(self) -> Backend:
        if self._backend is None:
            self._backend = get_backend(*self._choice)
        return self._backend

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        threads = self.options["threads"]
        with _libraries_limited_to(threads) if threads else nullcontext():
            yield
        self.timings[stage] = self.timings.get(stage, 0.0) + time.perf_counter() - start

    def record(self, **settled: Any) -> dict[str, Any]:
        """The contents of `run.json`. `settled` holds what the run decided from its data."""
        return {
            "command": self.command,
            "versions": {
                "mudpath": __version__,
                "python": platform.python_version(),
                **{name: version(name) for name in ("numpy", "scipy", "pandas", "numba")},
            },
            "options": self.options,
            "settled": settled,
            "seed": self.options["seed"],
            "backend": self._backend.name if self._backend else "numpy",
            "device": self._backend.description if self._backend else "CPU",
            "inputs": self.reader.log.checksums,
            "timings": {stage: round(seconds, 3) for stage, seconds in self.timings.items()},
        }


@contextmanager
def _libraries_limited_to(threads: int) -> Iterator[None]:
    before = pyarrow.cpu_count()
    pyarrow.set_cpu_count(threads)
    try:
        with threadpool_limits(threads, user_api="blas"):
            yield
    finally:
        pyarrow.set_cpu_count(before)


def _plain(value: Any) -> Any:
    """An option as JSON. Data in memory is named by its type, never copied into the record."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if getattr(value, "shape", None) == ():
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    return f"<{type(value).__name__}>"
