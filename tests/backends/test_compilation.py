"""numba's disk cache, in other processes and on a copy of the modules that it needs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mudpath

CALLER = """
from mudpath.backends.cpu.compilation import compiled
from mudpath.called import answer

@compiled
def ask():
    return answer()
"""
CALLED = """
from mudpath.backends.cpu.compilation import inlined

@inlined
def answer():
    return {}
"""


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "mudpath"
    (folder / "backends/cpu").mkdir(parents=True)
    (folder / "__init__.py").touch()
    shutil.copy(
        Path(mudpath.__file__).parent / "backends/cpu/compilation.py", folder / "backends/cpu"
    )
    (folder / "caller.py").write_text(CALLER)
    (folder / "called.py").write_text(CALLED.format(1))
    return folder


def ask(package, before="", **variables):
    program = f"{before}\nfrom mudpath.caller import ask\nprint(ask(), len(ask.stats.cache_hits))"
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | variables
    command = [sys.executable, "-B", "-c", program]
    return subprocess.check_output(command, cwd=package.parent, env=environment, text=True).split()


def test_an_edit_to_a_called_function_is_noticed(package):
    assert [ask(package), ask(package)] == [["1", "0"], ["1", "1"]]
    (package / "called.py").write_text(CALLED.format(2))
    assert ask(package) == ["2", "0"]


def test_nowhere_to_write_costs_only_time(package):
    (package / "__pycache__").touch()
    blocked = str(package / "caller.py")
    assert ask(package, HOME=blocked, XDG_CACHE_HOME=blocked) == ["1", "0"]


@pytest.mark.skipif(sys.platform == "win32", reason="limits file sizes by a resource")
def test_a_full_disk_costs_only_time(package):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    assert [ask(package, full), ask(package)] == [["1", "0"], ["1", "0"]]
