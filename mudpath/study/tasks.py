"""The work on one cohort, wherever it runs. A job that fails does not stop the next."""

import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from mudpath.api.collaboration import collaborate, read_inputs
from mudpath.api.comparison import compare
from mudpath.api.fit import CohortFits
from mudpath.api.result import Presented
from mudpath.backends.interface import Backend
from mudpath.collaboration.analysis import prepare
from mudpath.errors import MudpathError
from mudpath.machine import Machine
from mudpath.options.collaboration import CollaborateOptions
from mudpath.options.comparison import CompareOptions
from mudpath.options.models import FitOptions
from mudpath.progress import Progress
from mudpath.report.collaboration.methods import collaboration_methods
from mudpath.report.comparison import wording
from mudpath.report.comparison.methods import comparison_methods
from mudpath.report.methods import Methods
from mudpath.report.models.methods import fit_methods
from mudpath.study.folder import StudyFolder
from mudpath.study.jobs import COLLABORATE, COMPARE, FIT, Job, require_unchanged
from mudpath.study.result import TABLES_OF_JOBS

Tables = dict[str, pd.DataFrame]


class Outcome(NamedTuple):
    job: str
    seconds: float = 0
    error: str = ""
    traceback: str = ""

    @classmethod
    def of_failure(cls, job: Job, error: BaseException) -> "Outcome":
        if isinstance(error, MudpathError):
            return cls(job.name, error=str(error))
        details = "".join(traceback.format_exception(error))
        return cls(job.name, error=f"{type(error).__name__}: {error}", traceback=details)


@dataclass(frozen=True)
class Task:
    """One job, or all the fits of one cohort, which share much of their work."""

    jobs: tuple[Job, ...]
    folder: StudyFolder
    check_only: bool
    backend: str | Backend
    threads: int | None

    def perform(self, progress: Progress) -> Iterator[Outcome]:
        def report(step: str, done: int, total: int) -> None:
            progress(f"{job.name}: {step}", done, total)

        machine = {"backend": self.backend, "threads": self.threads, "progress": report}
        work = _WORK[self.jobs[0].analysis](machine)
        sets = [job.predictors for job in self.jobs]
        for job in sorted(self.jobs, key=lambda job: sets.index(job.predictors)):
            start = time.perf_counter()
            try:
                if self.check_only:
                    require_unchanged(job)
                    work.check(job)
                elif not self.folder.finished(job):  # A worker that died may have got this far.
                    self._save(job, *work.run(job))
            except Exception as error:
                yield Outcome.of_failure(job, error)
            else:
                yield Outcome(job.name, time.perf_counter() - start)

    def _save(self, job: Job, result: Presented, tables: Tables, methods: Methods) -> None:
        require_unchanged(job)
        changes = result.inputs.groupby(["kind", "action"]).size().reset_index(name="count")
        self.folder.save(job, result, tables | {"changes": changes}, methods)


class _Collaboration:
    def __init__(self, machine: dict[str, Any]) -> None:
        self._machine = machine

    def check(self, job: Job) -> None:
        options = CollaborateOptions(**job.given, **self._machine)
        machine = Machine(options)
        prepare(read_inputs(options, machine), options, machine)

    def run(self, job: Job) -> tuple[Presented, Tables, Methods]:
        result = collaborate(**job.given, **self._machine)
        return result, _combined(COLLABORATE, result), collaboration_methods(result)


class _Fits:
    def __init__(self, machine: dict[str, Any]) -> None:
        self._machine = machine
        self._shared: CohortFits | None = None

    def check(self, job: Job) -> None:
        fits, options = self._of(job)
        fits.check(options, job.collection)

    def run(self, job: Job) -> tuple[Presented, Tables, Methods]:
        fits, options = self._of(job)
        result = fits.prepared(options, job.collection, job.predictors or "")()
        tables = _combined(FIT, result)
        tables["weights"] = result.predictors[["weight"]].reset_index(names="predictor")
        tables["nulls"] = pd.DataFrame({"r2_pred": result.null_r2_pred})
        return result, tables, fit_methods(result)

    def _of(self, job: Job) -> tuple[CohortFits, FitOptions]:
        options = FitOptions(**job.given, **self._machine)
        self._shared = self._shared or CohortFits(options)
        return self._shared, options


class _Comparison:
    def __init__(self, machine: dict[str, Any]) -> None:
        self._machine = machine

    def check(self, job: Job) -> None:
        """Whether the question can be asked shows only in the models, which are quick."""
        CompareOptions(**job.given)
        quick: dict[str, Any] = job.given | {"permutations": 1}
        compare(**quick, **self._machine)

    def run(self, job: Job) -> tuple[Presented, Tables, Methods]:
        result = compare(**job.given, **self._machine)
        rows = list[Any](result.comparison.itertuples())
        worded = result.comparison.assign(
            measure=[wording.effect_name(result, row.kind) for row in rows],
            reading=[wording.reading(result, row) for row in rows],
        )
        tables = _combined(COMPARE, result) | {"comparison": worded}
        return result, tables, comparison_methods(result)


_WORK: dict[str, type[_Fits | _Collaboration | _Comparison]] = {
    FIT: _Fits,
    COLLABORATE: _Collaboration,
    COMPARE: _Comparison,
}


def _combined(analysis: str, result: Presented) -> Tables:
    """The result's tables that a study combines."""
    tables = {name: getattr(result, name, None) for name in TABLES_OF_JOBS[analysis]}
    return {name: table for name, table in tables.items() if table is not None}


Performer = Callable[[list[Task], Progress], Iterator[Outcome]]


def perform_here(tasks: list[Task], progress: Progress) -> Iterator[Outcome]:
    for task in tasks:
        yield from task.perform(progress)
