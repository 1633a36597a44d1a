"""What a report adds to each command, in seconds and megabytes."""

import pickle
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import mudpath
from bench.cohorts import activity_cohort, mutation_cohort
from bench.harness import Row, Setting, time_process
from mudpath.api.result import Presented

# In a new process, so that importing matplotlib counts as it does in a command.
_SAVE = (
    "import pickle, sys;"
    "pickle.load(open(sys.argv[1], 'rb')).save(sys.argv[2], report=sys.argv[3] == 'True')"
)


def run(setting: Setting) -> Iterator[Row]:
    stored = setting.scratch / "result.pickle"
    for label, result in _results(setting):
        stored.write_bytes(pickle.dumps(result))
        seconds, sizes = {}, {}
        for report in (False, True):
            out = setting.scratch / f"report-{result.run['command']}-{report}"
            command = [sys.executable, "-c", _SAVE, stored, out, report]
            seconds[report], peak = time_process(command, min(2, setting.repeats))
            sizes[report] = _megabytes(out)
        note = (
            f"adds {sizes[True] - sizes[False]:.1f} MB with {len(result.figures)} figures; "
            f"report.html is {(out / 'report.html').stat().st_size / 1e6:.1f} MB"
        )
        job = f"Report of `{result.run['command']}`: {label}"
        yield Row(job, "mudpath", seconds[True] - seconds[False], peak_mb=peak, note=note)


def _results(setting: Setting) -> Iterator[tuple[str, Presented]]:
    common = {"threads": setting.threads}
    cohort = mutation_cohort(setting)
    yield cohort.label, mudpath.collaborate(**cohort.files, **common)
    if setting.data and setting.size == "paper":
        luad = setting.data / "tcga/LUAD/mutations.maf.gz"
        shared = cohort.only("pathways", "lengths", "gene_table")
        yield "LUAD", mudpath.collaborate(luad, **shared, **common)

    cohort = activity_cohort(setting)
    yield cohort.label, mudpath.score(**cohort.only("expression", "pathways"), **common)
    fitted = mudpath.fit(**cohort.files, **common)
    yield cohort.label, fitted
    tumours = cohort.only("mutations", "cnv")
    yield cohort.label, mudpath.predict(fitted, **tumours, **common)
    # Halves that differ, so that the report has all its figures.
    best = fitted.scores.loc[fitted.models["pathway"].iloc[0]]
    halves = pd.qcut(best.rank(method="first"), 2, labels=["low", "high"]).astype(str)
    compared = mudpath.contrast(
        fitted, subtypes=halves, between=["high", "low"], **tumours, **common
    )
    yield cohort.label, compared


def _megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
