"""Tasks on a Dask cluster: one that is started here, or one that is running."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from mudpath.backends import GpuUnavailable, find_gpu, get_backend
from mudpath.errors import MudpathError
from mudpath.parallel import available_cores
from mudpath.progress import Progress, no_progress
from mudpath.study.splitting import SplitBackend, worker_threads
from mudpath.study.tasks import Outcome, Task
from mudpath.wording import counted

try:
    import dask
    import distributed
except ImportError as error:
    raise MudpathError(
        '--workers and --scheduler need Dask: in the mudpath folder, pip install ".[dask]".'
    ) from error

LONG_PERMUTATIONS = 20_000
_CONFIGURATION = {
    # A long run sends its mutations to the workers as part of a task, so that they outlive any one.
    "distributed.admin.large-graph-warning-threshold": "1 GB",
    # Dask has workers hand freed memory straight back, which makes every array a new page fault.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}


class Cluster:
    """`threads` is each task's share of the CPU, where that is known here."""

    def __init__(self, client: Any, threads: int | None = None) -> None:
        self.client, self._threads = client, threads

    @property
    def workers(self) -> int:
        return len(self.client.nthreads())

    def perform(self, tasks: list[Task], progress: Progress) -> Iterator[Outcome]:
        """Long permutation runs that are too few for the workers come last, each using them all."""
        tasks = [replace(task, threads=task.threads or self._threads) for task in tasks]
        long = [task for task in tasks if _is_long(task)]
        long = long if len(long) < self.workers else []
        yield from self._spread([task for task in tasks if task not in long], progress)
        for task in long:
            here = get_backend("numpy", task.threads)  # The GPUs are the workers'.
            backend: Any = SplitBackend(here, self.client, str(task.backend), task.threads)
            yield from replace(task, backend=backend).perform(progress)

    def _spread(self, tasks: list[Task], progress: Progress) -> Iterator[Outcome]:
        """Dask blames a dying worker on every task it held, so each of those tries again alone."""
        futures = {
            self.client.submit(_perform, task, pure=False, priority=-place): task
            for place, task in enumerate(tasks)
        }
        blamed, step = [], "Tasks on the cluster"
        progress(step, 0, len(tasks))
        for done, future in enumerate(distributed.as_completed(futures, self.client.loop), 1):
            task = futures.pop(future)
            try:
                yield from future.result()
            except distributed.KilledWorker:
                if len(tasks) > 1:
                    blamed.append(task)
                else:
                    killed = MudpathError("Its worker died each time, perhaps for lack of memory.")
                    yield from (Outcome.of_failure(job, killed) for job in task.jobs)
            except Exception as error:
                yield from (Outcome.of_failure(job, error) for job in task.jobs)
            progress(step, done, len(tasks))
        for task in blamed:
            yield from self._spread([task], progress)


def _is_long(task: Task) -> bool:
    return not task.check_only and task.jobs[0].given.get("permutations", 0) >= LONG_PERMUTATIONS


def _perform(task: Task) -> list[Outcome]:
    return list(replace(task, threads=task.threads or worker_threads()).perform(no_progress))


@contextmanager
def joined(scheduler: Any, tell: Callable[[str], None]) -> Iterator[Cluster]:
    """`scheduler` is an address, a scheduler file, or a Dask cluster or client."""
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(_CONFIGURATION))
        is_client = isinstance(scheduler, distributed.Client)
        cluster = Cluster(scheduler if is_client else stack.enter_context(_connect(scheduler)))
        tell(
            f"Joined a cluster of {counted(cluster.workers, 'worker')}"
            f"{'.' if cluster.workers else '; waiting for one to start.'}"
        )
        yield cluster


def _connect(scheduler: Any) -> Any:
    try:
        if not str(scheduler).endswith(".json"):
            return distributed.Client(scheduler, set_as_default=False)
        os.stat(scheduler)  # noqa: PTH116 (Dask would wait for the file for ever)
        return distributed.Client(scheduler_file=str(scheduler), set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise MudpathError(f"Could not join the Dask scheduler {scheduler}: {error}") from error


@contextmanager
def started(workers: int, backend: str, tell: Callable[[str], None]) -> Iterator[Cluster]:
    """Worker processes on this machine, which share out its GPUs, if there are any.

    They listen on loopback only, and with certificates made for this run: otherwise any other
    user of the machine could have them run code.
    """
    environments = worker_environments(workers, backend)
    threads = max(1, available_cores() // len(environments))
    with ExitStack() as stack:
        stack.callback(_restore_environment, dict(os.environ))
        stack.enter_context(dask.config.set(_CONFIGURATION))
        cluster = stack.enter_context(_local_cluster(environments))
        client = stack.enter_context(distributed.Client(cluster, set_as_default=False))
        tell(
            f"Started {counted(len(environments), 'worker')}, each with "
            f"{counted(threads, 'core')}{' and the use of a GPU' if environments[0] else ''}."
        )
        yield Cluster(client, threads)


def _restore_environment(variables: dict[str, str]) -> None:
    """Dask sets its workers' variables, such as one BLAS thread, in this process too."""
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    os.environ.update(variables)


def _local_cluster(environments: list[dict[str, str]]) -> Any:
    try:
        security = distributed.Security.temporary()
    except ImportError as error:
        raise MudpathError('--workers needs the dask extra: pip install ".[dask]".') from error
    private = {"host": "127.0.0.1", "protocol": "tls://", "security": security}
    private |= {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    # Without a limit of Dask's, one large cohort may take more than its worker's share of memory.
    worker = private | {"nthreads": 1, "memory_limit": 0, "silence_logs": logging.CRITICAL}
    # Ctrl-C reaches the workers too, which should wait to be closed rather than print tracebacks.
    worker["preload"] = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"
    return distributed.SpecCluster(
        {
            number: {"cls": distributed.Nanny, "options": worker | {"env": environment}}
            for number, environment in enumerate(environments)
        },
        {"cls": distributed.Scheduler, "options": private | {"port": 0}},
        security=security,
        silence_logs=logging.CRITICAL,
    )


def worker_environments(workers: int, backend: str) -> list[dict[str, str]]:
    """Workers take the GPUs in turn. Most of a job is on the host, so several can share one."""
    try:
        count = 0 if backend == "numpy" else find_gpu()[0].cuda.runtime.getDeviceCount()
    except GpuUnavailable:
        count = 0
    allowed = os.environ.get("CUDA_VISIBLE_DEVICES")
    gpus = allowed.split(",")[:count] if allowed else [str(number) for number in range(count)]
    return [{"CUDA_VISIBLE_DEVICES": gpus[n % len(gpus)]} if gpus else {} for n in range(workers)]
