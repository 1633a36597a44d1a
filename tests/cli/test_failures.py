"""Whatever stops a command, the user gets one message and a true exit status."""

import subprocess
import sys
from pathlib import Path

import pytest

import mudpath
from mudpath.cli.main import main
from mudpath.report import rendering

DROPPED_INTERRUPT = """
import ctypes, signal, time
from mudpath.cli.interrupts import certain_interrupts
with certain_interrupts():
    ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()
    for _ in range(3000):
        time.sleep(0.01)
    print("went on")
"""


def failure(monkeypatch, capsys, command):
    monkeypatch.setattr(sys, "argv", ["mudpath", *command.split()])
    with pytest.raises(SystemExit) as stop:
        main()
    assert stop.value.code == 1
    return capsys.readouterr().err


def test_ctrl_c_in_a_callback_from_c_still_ends_the_command():
    ended = subprocess.run([sys.executable, "-c", DROPPED_INTERRUPT], capture_output=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (130, b"", b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")
@pytest.mark.parametrize("option", ["--help", "--version"])
def test_a_full_standard_output_is_one_message(option):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "mudpath", option]
        ended = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert ended.returncode == 1
    assert ended.stderr.startswith("Error: ") and ended.stderr.count("\n") == 1
    assert "No space left" in ended.stderr


def test_lack_of_memory_in_the_report_says_where_the_tables_are(monkeypatch, capsys, tmp_path):
    def exhausted(*_):
        raise MemoryError

    mudpath.simulate(tumours=12, genes=300, pathways=10).save(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(rendering, "report_files", exhausted)
    told = failure(monkeypatch, capsys, "score expression.tsv --pathways pathways.gmt --out out")
    assert "out of memory" in told and "the tables are in out" in told
    assert Path("out/scores.tsv").exists()


@pytest.mark.parametrize(
    "command",
    [
        "simulate --burden inf",
        "simulate --burden nan",
        "simulate --burden 1e8",
        f"simulate --tumours {10**30}",
        f"simulate --genes {10**9}",
        f"simulate --seed {10**400}",
        "demo --threads 0",
        f"demo --threads {10**30}",
        f"fit --scores a --mutations b --repeats {10**12}",
        "predict a --mutations b --level nan",
    ],
)
def test_an_absurd_number_is_refused_by_name(command, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert failure(monkeypatch, capsys, f"{command} --out out").startswith(
        f"Error: {command.split()[-2]}"
    )
    assert not Path("out").exists()
