"""Several cores for work that holds Python's lock, as drawing and compiling do."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from mudpath.parallel import available_cores

Output = TypeVar("Output")

_inherited: Sequence[Callable[[], Any]] = ()
_on_interrupt: Any = None


@contextmanager
def begun(tasks: Sequence[Callable[[], Output]], cores: int | None) -> Iterator[Iterator[Output]]:
    """The outputs of `tasks` in order, which are under way while the caller does other work.

    Forked workers start at once, with all that is in memory. That is safe only on
    Linux, with no other thread that could hold a lock; elsewhere the tasks run here, in turn.
    """
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    can_fork &= not multiprocessing.current_process().daemon
    workers = min(len(tasks), cores or available_cores()) if can_fork else 1
    outputs: Iterator[Output] = (task() for task in tasks)
    with ExitStack() as stack:
        if workers > 1:
            # Containers and clusters may allow no more processes, or no shared memory.
            with suppress(OSError, NotImplementedError), warnings.catch_warnings():
                # Python 3.12 warns of the idle threads of BLAS and Arrow, which do no harm.
                warnings.filterwarnings("ignore", ".*use of fork", DeprecationWarning)
                context = multiprocessing.get_context("fork")
                pool = ProcessPoolExecutor(workers, context, _adopt, (tasks,))
                stack.callback(_stop, pool, set(multiprocessing.active_children()))
                outputs = pool.map(_perform, range(len(tasks)))
        try:
            yield outputs
        except BrokenProcessPool as error:
            raise MemoryError("The system stopped one of the processes.") from error


def _stop(pool: ProcessPoolExecutor, others: set[BaseProcess]) -> None:
    pool.shutdown(cancel_futures=True)
    for stranded in set(multiprocessing.active_children()) - others:  # Of a pool half started.
        stranded.kill()


def _adopt(tasks: Sequence[Callable[[], Any]]) -> None:
    global _inherited, _on_interrupt
    _inherited = tasks
    gc.freeze()  # The parent's rubbish may hold a GPU's memory, which only it can free.
    _on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Not while idle.
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _perform(place: int) -> Any:
    """A task that fails or is interrupted is this worker's last."""
    global _inherited
    tasks, _inherited = _inherited, ()
    if not tasks:
        raise CancelledError
    signal.signal(signal.SIGINT, _on_interrupt)
    try:
        output = tasks[place]()
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    _inherited = tasks
    return output
