"""What every benchmark shares: its setting, its clocks and its rows."""

import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from mudpath.backends import GpuUnavailable, get_backend
from mudpath.backends.interface import Backend
from mudpath.machine import checked_gpu

Value = TypeVar("Value")

SIZES = ("small", "paper", "large")
"""36 tumours, the papers' cohorts, and ten times as many tumours."""

_POSITIONAL = {
    "collaborate": "mutations",
    "enrich": "mutations",
    "score": "expression",
    "predict": "model",
    "contrast": "model",
    "run": "study",
}

# A child's peak starts at its parent's size, so a small process stands between us and it.
_PEAK_OF_CHILD = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


@dataclass(frozen=True)
class Setting:
    data: Path | None
    """The folder of real data; None to simulate cohorts of the same size."""
    scratch: Path
    threads: int
    peers: bool
    size: str = "paper"
    """One of SIZES."""

    @property
    def repeats(self) -> int:
        return 1 if self.size == "large" else 3

    def backends(self) -> list[Backend]:
        found = [get_backend("numpy", self.threads)]
        with suppress(GpuUnavailable):
            found.append(checked_gpu(self.threads))
        return found


@dataclass(frozen=True)
class Row:
    job: str
    contender: str
    seconds: float
    ratio: float | None = None
    """The reference peer's time over this one."""
    peak_mb: float | None = None
    note: str = ""
    """Agreement found in the same run, and whether the time is extrapolated."""


def best_time(work: Callable[[], Value], repeats: int = 3) -> tuple[float, Value]:
    """The least wall time of `repeats` calls, and the last call's value."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        value = work()
        times.append(time.perf_counter() - start)
    return min(times), value


def time_process(command: Sequence[object], repeats: int = 2) -> tuple[float, float]:
    """Least wall time in seconds, and peak memory in MB, of a command."""
    wrapped = [sys.executable, "-S", "-c", _PEAK_OF_CHILD, *map(str, command)]
    seconds, peak = best_time(lambda: int(subprocess.check_output(wrapped)), repeats)
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def time_mudpath(*arguments: object, repeats: int = 2) -> tuple[float, float]:
    return time_process([sys.executable, "-m", "mudpath", *arguments], repeats)


def time_command(
    command: str,
    options: Mapping[str, object],
    setting: Setting,
    backend: Backend,
    *,
    repeats: int = 2,
    report: bool = False,
) -> tuple[float, float]:
    """Seconds and peak MB of a command, given the keywords of its Python function."""
    common = {"backend": backend.name, "threads": setting.threads, "out": setting.scratch / command}
    arguments = command_line(
        command, {**options, **common} | ({} if report else {"no_report": True})
    )
    return time_mudpath(*arguments, repeats=repeats)


def command_line(command: str, options: Mapping[str, object]) -> list[object]:
    arguments: list[object] = [command]
    for name, value in options.items():
        flag = [] if name == _POSITIONAL.get(command) else [f"--{name.replace('_', '-')}"]
        arguments += flag + ([] if value is True else value if isinstance(value, list) else [value])
    return arguments
