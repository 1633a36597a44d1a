"""The work on one cohort, wherever it runs. A job that fails does not stop the next."""

import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

import mudpath
from mudpath.backends.interface import Backend
from mudpath.data import Pathway
from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.lasso import CrossValidatedLasso
from mudpath.models.cohort import Cohort, CohortInputs, fit_cohort, prepare_cohort, read_cohort
from mudpath.models.fit import check_options
from mudpath.progress import Progress
from mudpath.result import Result
from mudpath.run import Run
from mudpath.scoring.score import Scorer
from mudpath.study.folder import StudyFolder
from mudpath.study.jobs import FIT, Job, require_unchanged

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
    """One collaboration job, or the fits of one cohort, which share much of their work."""

    jobs: tuple[Job, ...]
    folder: StudyFolder
    check_only: bool
    backend: str | Backend
    threads: int | None

    def perform(self, progress: Progress) -> Iterator[Outcome]:
        def report(step: str, done: int, total: int) -> None:
            progress(f"{job.name}: {step}", done, total)

        machine = {"backend": self.backend, "threads": self.threads, "progress": report}
        is_fit = self.jobs[0].analysis == FIT
        work = _Fits(self.jobs[0], machine) if is_fit else _Collaboration(machine)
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

    def _save(self, job: Job, result: Result, tables: Tables) -> None:
        require_unchanged(job)
        changes = result.inputs.groupby(["kind", "action"]).size().reset_index(name="count")
        self.folder.save(job, result, tables | {"changes": changes})


@dataclass
class _Collaboration:
    machine: dict[str, Any]

    def check(self, job: Job) -> None:
        """One permutation costs little more than reading, and meets every check there is."""
        few = {"permutations": min(job.given.get("permutations", 1), 1)}
        mudpath.collaborate(**job.given | few, **self.machine)

    def run(self, job: Job) -> tuple[Result, Tables]:
        result = mudpath.collaborate(**job.given, **self.machine)
        result.run["settled"]["tumours"] = len(result.subtypes)
        return result, {n: getattr(result, n) for n in ("enrichment", "genes", "groups", "pairs")}


class _Stage(NamedTuple):
    """What a step that serves several jobs adds to the record of each."""

    log: InputLog
    timings: dict[str, float]


class _Fits:
    """The steps of `mudpath.fit`, each taken once: the files and the kernel CDF for the cohort,
    scores for each collection, and predictors with their fold matrices for each predictor set.
    """

    def __init__(self, first: Job, machine: dict[str, Any]) -> None:
        self._options = first.options | machine
        self._collections: dict[str, tuple[list[Pathway], _Stage]] = {}
        self._scores: dict[str, tuple[pd.DataFrame, _Stage]] = {}
        self._cohorts: dict[str | None, tuple[Cohort, _Stage]] = {}

    @cached_property
    def _shared(self) -> tuple[Run, CohortInputs, Scorer]:
        options = self._options
        check_options(options)
        run = Run(FIT, options)
        inputs = read_cohort(run, options)
        scoring = {name: options[name] for name in ("method", "kernel", "transform")}
        return run, inputs, Scorer(run, inputs.activity, **scoring)

    def check(self, job: Job) -> None:
        (run, inputs, _), (pathways, _) = self._shared, self._pathways(job)
        with self._stage():
            run.reader.require_shared_genes(pathways, inputs.activity.index, "expression")
            if "cancer_genes" in job.given:
                run.reader.gene_list(job.given["cancer_genes"], role="cancer genes")
        if solver := job.given.get("solver"):  # Any predictor shows whether it can run here.
            CrossValidatedLasso(inputs.folds[:1].T, inputs.folds, run.backend, solver=solver)

    def run(self, job: Job) -> tuple[Result, Tables]:
        run, options = self._shared[0], job.options
        (pathways, reading), (scores, scoring) = self._pathways(job), self._scored(job)
        cohort, preparing = self._prepared(job)
        with self._stage([_Stage(run.reader.log, run.timings), reading, preparing, scoring]):
            run.options = run.options | options
            result = fit_cohort(
                run,
                cohort,
                scores,
                {pathway.id: pathway.name for pathway in pathways},
                null_fits=options["null_fits"],
                seed=options["seed"],
                **self._settled,
            )
        tables = {name: getattr(result, name) for name in ("models", "coefficients", "drivers")}
        tables["weights"] = result.predictors[["weight"]].reset_index(names="predictor")
        tables["nulls"] = pd.DataFrame({"r2_pred": result.null_r2_pred})
        if result.known_drivers is not None:
            tables["known_drivers"] = result.known_drivers
        return result, tables

    def _pathways(self, job: Job) -> tuple[list[Pathway], _Stage]:
        run, options = self._shared[0], job.options
        if job.collection not in self._collections:
            with self._stage() as stage, run.timed("read"):
                pathways = run.reader.pathways(options["pathways"], all_maps=options["all_maps"])
            self._collections[job.collection] = pathways, stage
        return self._collections[job.collection]

    def _scored(self, job: Job) -> tuple[pd.DataFrame, _Stage]:
        if job.collection not in self._scores:
            pathways, _ = self._pathways(job)
            sizes = {name: job.options[name] for name in ("min_size", "max_size")}
            with self._stage() as stage:
                scores = self._shared[2].scores(pathways, **sizes)
            self._settled = scores.attrs.pop("settled")
            self._scores[job.collection] = scores, stage
        return self._scores[job.collection]

    def _prepared(self, job: Job) -> tuple[Cohort, _Stage]:
        if job.predictors not in self._cohorts:
            self._cohorts.clear()  # They are large, and jobs come in order of predictor set.
            run, inputs, _ = self._shared
            with self._stage() as stage:
                self._cohorts[job.predictors] = prepare_cohort(run, inputs, job.options), stage
        return self._cohorts[job.predictors]

    @contextmanager
    def _stage(self, earlier: Iterable[_Stage] = ()) -> Iterator[_Stage]:
        """Let the run go on from the cohort's files with a record of its own, for a while."""
        run = self._shared[0]
        shared = run.reader, run.timings
        run.reader, run.timings = run.reader.branch(), {}
        for stage in earlier:
            run.reader.log.absorb(stage.log)
            for name, seconds in stage.timings.items():
                run.timings[name] = run.timings.get(name, 0) + seconds
        try:
            yield _Stage(run.reader.log, run.timings)
        finally:
            run.reader, run.timings = shared


Performer = Callable[[list[Task], Progress], Iterator[Outcome]]


def perform_here(tasks: list[Task], progress: Progress) -> Iterator[Outcome]:
    for task in tasks:
        yield from task.perform(progress)
