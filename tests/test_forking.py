import os
import signal
import sys
import threading

import pytest

from mudpath.forking import begun

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture(autouse=True)
def alone(monkeypatch):
    """The test runner has idle threads of its own."""
    monkeypatch.setattr(threading, "active_count", lambda: 1)


def outputs(tasks, cores):
    with begun(tasks, cores) as found:
        return list(found)


def test_tasks_run_in_other_processes_and_come_back_in_order():
    found = outputs([lambda n=n: (n, os.getpid()) for n in range(6)], 2)
    assert [n for n, _ in found] == list(range(6))
    assert os.getpid() not in {process for _, process in found}


def test_one_core_another_thread_or_a_refused_fork_keeps_them_here(monkeypatch):
    def refuse():
        raise BlockingIOError

    here = [os.getpid()] * 2
    assert outputs([os.getpid] * 2, 1) == here
    monkeypatch.setattr(os, "fork", refuse)
    assert outputs([os.getpid] * 2, 2) == here
    monkeypatch.setattr(os, "fork", pytest.fail)
    monkeypatch.setattr(threading, "active_count", lambda: 2)
    assert outputs([os.getpid] * 2, 2) == here


def test_an_error_comes_back_and_a_killed_worker_is_lack_of_memory():
    with pytest.raises(ZeroDivisionError):
        outputs([int, lambda: 1 / 0], 2)
    with pytest.raises(MemoryError):
        outputs([int, lambda: os.kill(os.getpid(), signal.SIGKILL)], 2)
