"""Cox regression of every pathway's activity, with three covariates, against a loop over coxph."""

import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import mudpath
from bench.cohorts import activity_cohort
from bench.harness import Row, Setting, best_time
from mudpath.comparison.association import Tester
from mudpath.comparison.outcome import Outcome
from mudpath.machine import Machine
from mudpath.options.declaration import Options
from mudpath.stats.covariates import code_covariates, design

_COVARIATES = ["age", "sex", "stage"]
_INTERVAL = ["effect", "lower", "upper"]


def run(setting: Setting) -> Iterator[Row]:
    cohort = activity_cohort(setting)
    scores = mudpath.score(**cohort.only("expression", "pathways"), no_reference=True).scores
    clinical = _clinical(setting, scores.columns)
    scores = scores[clinical.index]
    job = f"Cox regression, {len(scores):,} pathways, three covariates, {cohort.label}"
    peer = expected = None
    if setting.peers and shutil.which("Rscript"):
        seconds, expected = _coxph(scores, clinical, setting.scratch)
        peer = seconds / setting.threads
        yield Row(job, "coxph", peer, note=f"one thread's time over {setting.threads}")
    outcome = Outcome("survival", "time", clinical["time"], events=clinical["event"] > 0)
    covariates = design(code_covariates(clinical, _COVARIATES), clinical).to_numpy()
    for backend in setting.backends():
        shared = {"backend": backend, "threads": setting.threads}
        regress = Tester(False, Machine(Options(**shared)), key=0)
        whole = partial(
            mudpath.compare,
            scores=scores,
            clinical=clinical.reset_index(),
            survival=("time", "event"),
            covariates=_COVARIATES,
            **shared,
        )
        seconds, table = best_time(partial(regress, scores.to_numpy(), outcome, covariates), 5)
        note = ""
        if expected is not None:
            note = f"largest difference {np.abs(table[_INTERVAL] - expected).max(axis=None):.0e}"
        yield Row(job, f"mudpath {backend.name}", seconds, peer and peer / seconds, note=note)
        seconds, note = best_time(whole, 5)[0], "from data frames, with their checks"
        yield Row(
            job, f"mudpath.compare {backend.name}", seconds, peer and peer / seconds, note=note
        )


def _clinical(setting: Setting, tumours: pd.Index) -> pd.DataFrame:
    """Of the tumours that have it all: TCGA's, or made up with as many events and ties."""
    if setting.data is None or setting.size == "large":
        draw, size = np.random.default_rng(0), len(tumours)
        columns = {
            "time": np.ceil(draw.exponential(900, size)),
            "event": 1 * (draw.random(size) < 0.36),
            "age": draw.integers(40, 88, size),
            "sex": draw.choice(["female", "male"], size),
            "stage": draw.choice(["Stage I", "Stage II", "Stage III", "Stage IV"], size),
        }
        return pd.DataFrame(columns, tumours.rename("sample"))
    table = pd.read_csv(setting.data / "tcga/clinical.tsv.gz", sep="\t", index_col=0, dtype=str)
    columns = {
        "time": table["OS.time"].astype(float),
        "event": table["OS"].astype(float),
        "age": pd.to_numeric(table["age_at_initial_pathologic_diagnosis"], errors="coerce"),
        "sex": table["gender"],
        "stage": table["ajcc_pathologic_tumor_stage"].str.extract("^(Stage [IV]+)")[0],
    }
    found = pd.DataFrame(columns).reindex(tumours.rename("sample")).dropna()
    return found[found.groupby("stage")["stage"].transform("size") >= 3]


def _coxph(scores: pd.DataFrame, clinical: pd.DataFrame, folder: Path) -> tuple[float, np.ndarray]:
    scores.to_csv(folder / "scores.tsv", sep="\t")
    clinical.to_csv(folder / "clinical.tsv", sep="\t")
    printed = subprocess.check_output(["Rscript", Path(__file__).with_name("coxph.R"), folder])
    numbers = np.array(printed.split(), float)
    return numbers[0], numbers[1:].reshape(-1, 3)
