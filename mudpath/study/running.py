"""`run_study`: check every input, do the jobs that are not done yet, and combine them all."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from mudpath.data.log import InputLog
from mudpath.errors import MudpathError, require_whole
from mudpath.io.fetching import is_name, locate
from mudpath.io.files import expanded
from mudpath.io.output import check_destination
from mudpath.options.declaration import Options
from mudpath.progress import Progress, no_progress
from mudpath.report.study.summary import failure_lines
from mudpath.study.combining import combine
from mudpath.study.folder import FORMAT, StudyFolder
from mudpath.study.jobs import Job, files_of, fingerprint
from mudpath.study.result import FILE_NAMES, StudyResult
from mudpath.study.study_file import StudyFile
from mudpath.study.tasks import Outcome, Performer, Task, perform_here
from mudpath.wording import counted

Tell = Callable[[str], None]


def run_study(
    study: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    workers: int | None = None,
    scheduler: Any = None,
    check: bool = False,
    report: bool = True,
    seed: int | None = None,
    backend: str = "auto",
    threads: int | None = None,
    gene_table: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
    tell: Tell | None = None,
) -> StudyResult:
    """Run the jobs of a study file into the folder `out`, skipping those already finished there.

    A job that fails does not stop the others, and raises nothing: see the result's `failures()`.

    Parameters
    ----------
    study, out : path
        The study file, and the folder for the results.
    workers : int, optional
        Start this many Dask workers here, one to a GPU if there are any.
    scheduler : optional
        Join a Dask cluster: an address, a scheduler file, a cluster or a client.
    check : bool, default False
        Read the inputs, and write nothing.
    report : bool, default True
        Write `report.html` and the figures.
    seed, gene_table : optional
        In place of the study file's.
    backend, threads, progress : optional
        As for any analysis; `threads` is of each worker.
    tell : callable, optional
        Called with a line for each event.

    Returns
    -------
    StudyResult
        With `jobs`, and the jobs' tables combined.

    Examples
    --------
    >>> result = mudpath.run_study("study.toml", "study", workers=4)  # doctest: +SKIP
    """
    progress, tell, log = progress or no_progress, tell or (lambda line: None), InputLog()
    overrides = {"seed": seed, "gene_table": _absolute(gene_table)}
    overrides = {name: value for name, value in overrides.items() if value is not None}
    plan, folder = StudyFile(expanded(study), overrides), StudyFolder(expanded(out))
    Options(threads=threads)
    _check_machine(workers, scheduler)
    check_destination(folder.path, "run", [Path(i) for job in plan.jobs for i in job.inputs()])
    folder.require_room(plan.jobs, FILE_NAMES)
    folder.description()  # A later format is refused here.
    jobs = _located(plan.jobs, log, progress)
    pending = [job for job in jobs if not folder.finished(job)]
    if kept := len(jobs) - len(pending):
        log.tell(f"Skipped {counted(kept, 'job')} that an earlier run finished.")
    failed: dict[str, Outcome] = {}

    def describe() -> dict[str, Any]:
        return {
            "format": FORMAT,
            "options": {"study": os.fspath(study), **overrides},
            "candidate_rank": plan.candidate_rank,
            "jobs": [_entry(job, failed.get(job.name)) for job in jobs],
        }

    with _performer(bool(pending), workers, scheduler, backend, tell) as perform:
        checks = _tasks(pending, folder, True, backend, threads)
        failed |= {each.job: each for each in perform(checks, progress) if each.error}
        _require_sound_design(jobs, failed)
        if check:
            return combine(folder, describe(), log)
        ready = [job for job in pending if job.name not in failed]
        tell(f"Inputs checked. To run: {len(ready):,} of {counted(len(jobs), 'job')}.")
        for line in _failure_lines(failed):
            tell(line)
        with folder.claimed():
            if aside := folder.begin(jobs, describe()):
                log.tell(f"Results that no longer belong to this study were moved to {aside}.")
            outcomes = perform(_tasks(ready, folder, False, backend, threads), progress)
            failed |= _failures(outcomes, len(ready), tell)
            result = combine(folder, describe(), log)
            result.save(out, report)
    return result


def _absolute(source: str | os.PathLike[str] | None) -> str | None:
    if source is None:
        return None
    return Path(source).as_posix() if is_name(source) else str(Path(source).expanduser().absolute())


def _check_machine(workers: int | None, scheduler: Any) -> None:
    if workers is not None:
        require_whole("--workers", workers, 1, 1024)
        if scheduler is not None:
            raise MudpathError("--workers starts a cluster and --scheduler joins one: give one.")


def _located(jobs: list[Job], log: InputLog, progress: Progress) -> list[Job]:
    """With fingerprints, and paths for the names of public data: workers need no network."""
    paths, problems = {}, []
    for source in dict.fromkeys(source for job in jobs for source in job.inputs()):
        try:
            paths[source] = str(locate(source, log, progress))
            files_of(paths[source])
        except MudpathError as error:
            problems.append(str(error))
    if problems:
        raise _not_started(problems)
    located = [replace(job, given=job.with_inputs(paths.get)) for job in jobs]
    return [replace(job, fingerprint=fingerprint(job)) for job in located]


def _not_started(problems: Iterable[str]) -> MudpathError:
    return MudpathError("\n".join(["The study was not started.", *problems]))


def _require_sound_design(jobs: list[Job], failed: dict[str, Outcome]) -> None:
    """What fails in every cohort is the study's fault, and is best mended before hours of work."""
    sharing = defaultdict(list)
    for job in jobs:
        sharing["collection", job.collection].append(job)
        sharing["kind", job.name.rpartition("/")[2]].append(job)
    wide = [group for group in sharing.values() if len({job.cohort for job in group}) > 1]
    if any(all(job.name in failed for job in group) for group in (jobs, *wide)):
        raise _not_started(_failure_lines(failed))


def _failure_lines(failed: dict[str, Outcome]) -> list[str]:
    return failure_lines({name: failed[name].error for name in sorted(failed)})


def _failures(outcomes: Iterable[Outcome], total: int, tell: Tell) -> dict[str, Outcome]:
    failed = {}
    for done, outcome in enumerate(outcomes, 1):
        state = f"failed. {outcome.error}" if outcome.error else f"done in {outcome.seconds:,.0f} s"
        tell(f"[{done}/{total}] {outcome.job}: {state}")
        if outcome.error:
            failed[outcome.job] = outcome
    return failed


def _entry(job: Job, failure: Outcome | None) -> dict[str, Any]:
    return {
        "cohort": job.cohort,
        "collection": job.collection,
        "predictors": job.predictors,
        **({"comparison": job.comparison} if job.comparison else {}),
        "fingerprint": job.fingerprint,
        "error": failure.error if failure else "",
        **({"traceback": failure.traceback} if failure and failure.traceback else {}),
    }


def _tasks(
    jobs: list[Job], folder: StudyFolder, check_only: bool, backend: str, threads: int | None
) -> list[Task]:
    """The largest first, so that none of them is left to run alone at the end."""
    groups = defaultdict(list)
    for job in jobs:
        groups[job.name if job.predictors is None else job.cohort].append(job)

    def size(group: list[Job]) -> int:
        return sum(f.stat().st_size for job in group for i in job.inputs() for f in files_of(i))

    place = StudyFolder(folder.path.absolute())
    ordered = sorted(groups.values(), key=size, reverse=True)
    return [Task(tuple(group), place, check_only, backend, threads) for group in ordered]


@contextmanager
def _performer(
    has_work: bool, workers: int | None, scheduler: Any, backend: str, tell: Tell
) -> Iterator[Performer]:
    if not has_work or (workers is None and scheduler is None):
        yield perform_here
        return
    from mudpath.study.cluster import joined, started

    with started(workers, backend, tell) if workers else joined(scheduler, tell) as cluster:
        yield cluster.perform
