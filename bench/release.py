"""Whole commands and the WKS null against release 0.1.0, whose Python `RELEASE_PYTHON` names."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from tempfile import TemporaryDirectory
from unittest.mock import patch

from bench.cohorts import activity_cohort, mutation_cohort
from bench.harness import Row, Setting, command_line, time_process

_WKS_NULL = """
import sys, mudpath
files = dict(argument.split("=", 1) for argument in sys.argv[2:])
options = {"permutations": 5000, "backend": "numpy", "threads": int(sys.argv[1])}
print(min(mudpath.enrich(**files, **options).run["timings"]["enrichment"] for _ in range(2)))
"""


def run(setting: Setting) -> Iterator[Row]:
    if not os.environ.get("RELEASE_PYTHON"):
        return
    mutated, active = mutation_cohort(setting), activity_cohort(setting)
    files = [f"{name}={path}" for name, path in mutated.files.items()]

    def wks_null(python: str) -> tuple[float, None]:
        # -P, or both would import the checkout that this is run in.
        command = [python, "-P", "-c", _WKS_NULL, str(setting.threads), *files]
        return float(subprocess.check_output(command)), None

    def whole(arguments: list[object], python: str, repeats: int = 3) -> tuple[float, float]:
        return time_process([python, "-P", "-m", "mudpath", *arguments], repeats)

    def first_demo(python: str) -> tuple[float, float]:
        with TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
            return whole(["demo", "--out", f"{empty}/demo", "--backend", "numpy"], python, 1)

    def command(name: str, options: dict[str, object], python: str) -> tuple[float, float]:
        with TemporaryDirectory() as folder:
            common = {"backend": "numpy", "threads": setting.threads, "out": folder}
            return whole(command_line(name, options | common), python)

    jobs: dict[str, Callable[[str], tuple[float, float | None]]] = {
        f"Enrichment with 5,000 permutations: {mutated.label}": wks_null,
        f"`collaborate` and its report: {mutated.label}": partial(
            command, "collaborate", {**mutated.files}
        ),
        f"`fit` and its report: {active.label}": partial(command, "fit", {**active.files}),
        "The very first `demo`": first_demo,
    }
    for job, timed in jobs.items():
        before, its_peak = timed(os.environ["RELEASE_PYTHON"])
        yield Row(job, "mudpath 0.1.0", before, 1, its_peak)
        seconds, peak = timed(sys.executable)
        yield Row(job, "mudpath numpy", seconds, before / seconds, peak)
