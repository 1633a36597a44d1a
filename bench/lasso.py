"""The cross-validated lasso of every pathway against its peers, and the memory of `fit`."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from bench.cohorts import activity_cohort
from bench.harness import Row, Setting, best_time, time_command
from bench.lasso_inputs import Problem, problems
from mudpath.backends.interface import Backend
from mudpath.lasso import LassoFits


@dataclass(frozen=True)
class _Plan:
    """How many pathways the peers fit, and whether another library makes the final fits too."""

    peers: int
    estimators: bool = False


_NULLS = 1000
_PLANS = {
    ("small", "cancer"): _Plan(40, estimators=True),
    ("small", "all"): _Plan(10),
    ("paper", "cancer"): _Plan(12, estimators=True),
    ("paper", "all"): _Plan(3),
    ("large", "cancer"): _Plan(1),
    ("large", "all"): _Plan(0),
}


def run(setting: Setting) -> Iterator[Row]:
    cohort = activity_cohort(setting)
    for genes, problem in problems(cohort.files).items():
        plan = _PLANS[setting.size, genes]
        if not setting.peers:
            plan = replace(plan, peers=0, estimators=False)
        size = f"{cohort.label}, {genes} genes ({len(problem.predictors.members):,} predictors)"
        pathways = f"{size}, {problem.responses.shape[1]:,} pathways"
        repeats = setting.repeats if genes == "cancer" else 1
        yield from _compare(setting, f"Lasso: {pathways}", problem, plan, repeats)
        yield from _nulls(setting, f"{_NULLS:,} null fits: {size}", problem)
        if setting.size == "paper":
            files = dict(cohort.files)
            if genes == "all":
                del files["cancer_genes"]
            for backend in setting.backends():
                seconds, peak = time_command("fit", files, setting, backend, repeats=1)
                yield Row(f"`mudpath fit`: {pathways}", _name(backend), seconds, peak_mb=peak)


def _compare(
    setting: Setting, job: str, problem: Problem, plan: _Plan, repeats: int
) -> Iterator[Row]:
    """Ratios are to the first peer as it comes. Our times include preparing the folds."""
    sample = problem.sample(max(plan.peers, 1))
    backends = setting.backends()
    sampled = [problem.lasso(backend).fit(sample) for backend in backends]  # Also warms them up.
    rows, peers, expected = [], [], {}
    for name, command in _installed_peers().items() if plan.peers else ():
        whole, cut, expected[name] = _run_peer(
            command, setting.scratch, problem, sample, sampled[0]
        ).T
        scale = problem.responses.shape[1] / setting.threads
        note = f"extrapolated from {len(whole)}, credited with perfect scaling"
        peers += [
            Row(job, name, whole.mean() * scale, note=note),
            Row(job, f"{name}, grid cut where we stop", cut.mean() * scale, note=note),
        ]
    for backend, fits in zip(backends, sampled, strict=True):
        runs = [_time_fit(problem, backend) for _ in range(repeats)]
        seconds, in_operations, batched = min(runs, key=lambda timed: timed[0])
        note = "; ".join(_agreement(fits, r2_pred, name) for name, r2_pred in expected.items())
        rows.append(Row(job, _name(backend), seconds, note=note))
        rows.append(Row(job, f"{_name(backend)}, path operations alone", in_operations))
        solver = "cuml" if backend.name == "cuda" else "sklearn"
        if plan.estimators and find_spec(solver):
            rows.append(_estimator_row(job, problem, backend, solver, batched))
    for row in rows + peers:
        yield replace(row, ratio=peers[0].seconds / row.seconds) if peers else row


def _time_fit(
    problem: Problem, backend: Backend, solver: str = "batched"
) -> tuple[float, float, LassoFits]:
    """Seconds for all pathways, those spent in the backend's operations, and the fits."""
    clocked = _Clocked(backend)
    seconds, fits = best_time(
        lambda: problem.lasso(clocked, solver=solver).fit(problem.responses), 1
    )
    return seconds, clocked.seconds, fits


def _estimator_row(
    job: str, problem: Problem, backend: Backend, solver: str, batched: LassoFits
) -> Row:
    lasso, steps = import_module(f"{solver}.linear_model").Lasso, []
    uncounted = lasso.fit

    def counted(self: Any, columns: Any, response: Any) -> Any:
        uncounted(self, columns, response)
        steps.append(getattr(self, "n_iter_", np.nan) * columns.shape[1])
        return self

    with patch.object(lasso, "fit", counted):
        seconds, _, fits = _time_fit(problem, backend, solver)
    moved = (fits.coefficients - batched.coefficients) @ problem.predictors.values
    moved += (fits.intercepts - batched.intercepts)[:, None]
    note = f"{sum(steps):,.0f} coordinate steps; predictions within {abs(moved).max():.1g}"
    return Row(job, f"mudpath --solver {solver}", seconds, note=note)


class _Clocked:
    """A backend that adds up the time of its two path operations."""

    def __init__(self, backend: Backend) -> None:
        self._backend, self.seconds = backend, 0.0

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._backend, name)
        return (
            partial(self._time, found) if name in ("follow_gram_paths", "refine_paths") else found
        )

    def _time(self, operation: Any, *arguments: Any) -> None:
        start = time.perf_counter()
        operation(*arguments)
        self._backend.to_host(self._backend.xp.zeros(1))  # Waits for a GPU to finish.
        self.seconds += time.perf_counter() - start


def _nulls(setting: Setting, job: str, problem: Problem) -> Iterator[Row]:
    shuffled = np.random.default_rng(0).permuted(problem.sample(_NULLS), axis=0)
    for backend in setting.backends():
        seconds, r2_pred = best_time(partial(problem.lasso(backend).r2_pred, shuffled), 1)
        note = f"mean r2_pred {r2_pred.mean():.3f}, over {len(r2_pred):,}"
        yield Row(job, _name(backend), seconds * _NULLS / len(r2_pred), note=note)


def _name(backend: Backend) -> str:
    return f"mudpath {backend.name}"


def _agreement(fits: LassoFits, expected: np.ndarray, source: str) -> str:
    return f"r2_pred within {np.abs(fits.r2_pred - expected).max():.1g} of {source}"


def _installed_peers() -> dict[str, list[str | Path]]:
    """The command of each. ADELIE_PYTHON names the interpreter of adelie's own environment."""
    here, peers = Path(__file__).parent, {}
    probe = ["Rscript", "-e", "library(glmnet)"]
    if shutil.which("Rscript") and not subprocess.run(probe, capture_output=True).returncode:
        peers["cv.glmnet"] = ["Rscript", here / "cv_glmnet.R"]
    if python := os.environ.get("ADELIE_PYTHON"):
        peers["adelie"] = ["env", "OPENBLAS_NUM_THREADS=1", python, "-I", here / "cv_adelie.py"]
    return peers


def _run_peer(
    command: list[str | Path],
    folder: Path,
    problem: Problem,
    responses: np.ndarray,
    ours: LassoFits,
) -> np.ndarray:
    """The lines of cv_glmnet.R, (responses, 3)."""
    arrays = {
        "folds": problem.folds,
        "predictors": problem.predictors.values,
        "responses": responses.T,
        "lambdas": np.where(np.isnan(ours.errors), np.nan, ours.lambdas),
    }
    for name, array in arrays.items():
        array.astype(float).tofile(folder / name)
    return np.loadtxt(subprocess.check_output([*command, folder]).splitlines(), ndmin=2)
