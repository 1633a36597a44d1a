"""The same tables from real Dask workers, whatever is killed on the way."""

import json
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pandas as pd
import pytest
from typer.testing import CliRunner

import mudpath
from mudpath import MudpathError
from mudpath.backends.cuda import CudaBackend
from mudpath.cli.main import app
from mudpath.study.folder import StudyFolder
from tests.emulator import Emulator
from tests.study.conftest import STUDY, tables

distributed = pytest.importorskip("distributed")

import psutil  # noqa: E402

from mudpath.study import cluster, splitting  # noqa: E402

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="kills by signal")


class Killer(distributed.WorkerPlugin):
    """Kills the worker that has just saved a job for which the study's folder holds a trap."""

    def setup(self, worker):
        save = StudyFolder.save

        def save_and_die(folder, job, *results):
            save(folder, job, *results)
            trap = folder.path.with_name("trap-" + job.name.replace("/", "-"))
            if trap.exists():
                trap.unlink()
                os.kill(os.getpid(), signal.SIGKILL)

        StudyFolder.save = save_and_die


@pytest.fixture(scope="module")
def client(reference):
    with cluster.started(2, "numpy", print) as running:
        running.client.register_plugin(Killer())
        yield running.client


def run(inputs, out, scheduler, study="study.toml"):
    return mudpath.run_study(inputs / study, out, scheduler=scheduler, report=False)


def test_a_local_cluster_listens_on_loopback_and_only_to_its_own_client(client):
    processes = [psutil.Process(), *map(psutil.Process, client.run(os.getpid).values())]
    for process in processes:
        listening = [c for c in process.net_connections() if c.status == psutil.CONN_LISTEN]
        assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}
    assert len(processes) == 3
    assert client.scheduler.address.startswith("tls://")


def test_a_worker_is_killed_midway(client, inputs, tmp_path):
    before = set(client.run(os.getpid).values())
    (tmp_path / "trap-A-part-cancer").touch()
    run(inputs, tmp_path / "out", client)
    assert tables(tmp_path / "out") == tables(inputs / "out")
    client.wait_for_workers(2)
    assert len(set(client.run(os.getpid).values()) - before) == 1


def test_a_cohort_that_keeps_killing_workers_fails_alone(client, inputs, tmp_path, monkeypatch):
    monkeypatch.setattr(client.cluster.scheduler, "allowed_failures", 0)
    (tmp_path / "trap-A-whole-cancer").touch()
    (tmp_path / "trap-A-part-cancer").touch()
    failed = run(inputs, tmp_path / "out", client).jobs.query("status != 'done'")
    assert failed[["cohort", "predictors"]].to_numpy().tolist() == [["A", "all"]] * 2
    assert failed["error"].str.contains("lack of memory").all()
    client.wait_for_workers(2)


def test_a_long_permutation_run_is_split_by_range(client, copy, monkeypatch):
    monkeypatch.setattr(cluster, "LONG_PERMUTATIONS", 300)
    monkeypatch.setattr(splitting, "_LEAST_CORE_SECONDS", 0)
    monkeypatch.setattr(cluster.Cluster, "workers", 3)
    sent, submit = set(), client.submit

    def spy(function, argument, *others, **keywords):
        sent.add(getattr(argument, "func", None))
        return submit(function, argument, *others, **keywords)

    monkeypatch.setattr(client, "submit", spy)
    (copy / "study.toml").write_text(STUDY + "collaborate = false\n")
    (copy / "out/jobs/A/whole/collaborate/run.json").unlink()
    run(copy, copy / "out", client)
    assert sent >= {splitting._wks_sums, splitting._coverage}
    (whole,) = copy.glob("out/earlier/*/jobs/A/whole/collaborate")
    assert tables(whole) == tables(copy / "out/jobs/A/whole/collaborate")


def test_a_gpu_adds_up_the_ranges_that_workers_draw(client, inputs, reference, monkeypatch):
    monkeypatch.setattr(splitting, "_LEAST_CORE_SECONDS", 0)
    split = splitting.SplitBackend(CudaBackend(Emulator()), client, "numpy", 1)
    files = inputs / "B/mutations.maf", inputs / "A/pathways.gmt"
    result = mudpath.collaborate(*files, permutations=300, seed=3, backend=split)
    for name in ("enrichment", "groups", "pairs"):
        expected = getattr(reference, name).query("cohort == 'B'").iloc[:, 2:]
        pd.testing.assert_frame_equal(getattr(result, name), expected.reset_index(drop=True))


def test_the_whole_run_is_killed_and_started_again(inputs, reference, tmp_path):
    program = (
        "import os, sys, psutil, mudpath\n"
        "def tell(line):\n"
        "    if line.startswith('[1/'):\n"
        "        print(*(child.pid for child in psutil.Process().children()), flush=True)\n"
        "        os.kill(os.getpid(), 9)\n"
        "mudpath.run_study(*sys.argv[1:], workers=2, tell=tell)"
    )
    study, out = str(inputs / "study.toml"), tmp_path / "out"
    # The workers hold the pipe, so this also waits for them to follow their parent.
    killed = subprocess.run([sys.executable, "-c", program, study, out], stdout=-1, timeout=300)
    assert killed.returncode == -signal.SIGKILL
    assert not (out / "run.json").exists()
    assert set(mudpath.open_study(out).jobs["status"]) == {"done", "pending"}
    environment = dict(os.environ)
    options = ["--out", str(out), "--workers", "2", "--no-report"]
    shown = CliRunner().invoke(app, ["run", study, *options], catch_exceptions=False)
    assert shown.exit_code == 0
    assert "Started 2 workers" in shown.output
    assert "Skipped" in shown.output
    assert tables(out) == tables(inputs / "out")
    assert dict(os.environ) == environment


@pytest.mark.parametrize("by", ["address", "file"])
def test_a_running_cluster_is_joined_and_left_running(copy, inputs, by):
    (copy / "out/jobs/B/part/cancer/run.json").unlink()
    private = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, processes=False, **private) as running:
        (copy / "scheduler.json").write_text(json.dumps({"address": running.scheduler_address}))
        run(
            copy,
            copy / "out",
            running.scheduler_address if by == "address" else copy / "scheduler.json",
        )
        assert len(running.scheduler.workers) == 1
        assert running.scheduler.n_tasks == 2
    assert tables(copy / "out") == tables(inputs / "out")


def test_an_absent_scheduler_file_is_not_waited_for(inputs, tmp_path):
    with pytest.raises(MudpathError, match="Could not join"):
        run(inputs, tmp_path / "out", tmp_path / "scheduler.json")


@pytest.mark.parametrize(
    ("visible", "workers", "backend", "expected"),
    [
        (None, 5, "auto", ["0", "1", "2", "0", "1"]),
        ("5,GPU-a,2", 2, "cuda", ["5", "GPU-a"]),
        (None, 2, "numpy", [None, None]),
    ],
)
def test_workers_take_the_gpus_in_turn(monkeypatch, visible, workers, backend, expected):
    cupy = SimpleNamespace(cuda=SimpleNamespace(runtime=SimpleNamespace(getDeviceCount=lambda: 3)))
    monkeypatch.setattr(cluster, "find_gpu", lambda: (cupy, {}))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible or "")
    environments = cluster.worker_environments(workers, backend)
    assert [each.get("CUDA_VISIBLE_DEVICES") for each in environments] == expected
