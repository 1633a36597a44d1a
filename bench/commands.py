"""Every command as users meet it: from Python, from a shell, and on the very first call."""

import json
import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pandas as pd

import mudpath
from bench.cohorts import activity_cohort, mutation_cohort
from bench.harness import Row, Setting, best_time, time_command, time_mudpath
from mudpath.backends.interface import Backend
from mudpath.io.reader import Reader

Job = tuple[str, str, dict[str, object]]
"""A command, what its inputs are, and its keywords."""


def run(setting: Setting) -> Iterator[Row]:
    repeats = min(setting.repeats, 2)
    if setting.size == "small":
        yield from _start_up(setting)
    for backend in setting.backends():
        for command, label, options in _jobs(setting):
            job, name = f"`{command}`: {label}", f"mudpath {backend.name}"
            seconds, peak = time_command(command, options, setting, backend, repeats=repeats)
            yield Row(job, f"{name}, shell", seconds, peak_mb=peak)
            call = partial(getattr(mudpath, command), **options, backend=backend)
            yield Row(job, f"{name}, Python", best_time(call, repeats)[0])
        yield _study(setting, backend)


def _study(setting: Setting, backend: Backend) -> Row:
    """Two copies of the cohort, each with `fit` on cancer genes."""
    cohort, study = activity_cohort(setting), setting.scratch / "study.toml"
    quoted = {name: json.dumps(str(path.resolve())) for name, path in cohort.files.items()}
    files = ", ".join(f"{name} = {quoted[name]}" for name in ("expression", "mutations", "cnv"))
    study.write_text(
        f"collections.sets = {quoted['pathways']}\npredictors.cancer = {quoted['cancer_genes']}\n"
        + "".join(f"cohorts.{name} = {{ {files} }}\n" for name in "AB")
    )
    shutil.rmtree(setting.scratch / "run", ignore_errors=True)  # Or its jobs would be skipped.
    seconds, peak = time_command("run", {"study": study}, setting, backend, repeats=1)
    return Row(
        f"`run`: twice {cohort.label}", f"mudpath {backend.name}, shell", seconds, None, peak
    )


def _start_up(setting: Setting) -> Iterator[Row]:
    yield Row("`--help`", "mudpath", time_mudpath("--help", repeats=5)[0])
    for backend in setting.backends():
        demo = ("demo", "--out", setting.scratch / "demo", "--backend", backend.name)
        with TemporaryDirectory() as empty:
            caches = dict.fromkeys(("NUMBA_CACHE_DIR", "CUPY_CACHE_DIR", "XDG_CACHE_HOME"), empty)
            with patch.dict(os.environ, caches):
                for state in ("cold", "warm"):
                    seconds, peak = time_mudpath(*demo, repeats=1)
                    yield Row("`demo`", f"mudpath {backend.name}, {state}", seconds, peak_mb=peak)


def _jobs(setting: Setting) -> Iterator[Job]:
    """In order: `predict` and `contrast` read the model that `fit` wrote."""
    mutated, active = mutation_cohort(setting), activity_cohort(setting)
    yield "enrich", mutated.label, {**mutated.files}
    yield "collaborate", mutated.label, {**mutated.files}
    if setting.data and setting.size == "paper":
        yield from _harder_cohorts(setting.data, mutated.only("pathways", "lengths", "gene_table"))
    yield "score", active.label, {**active.only("expression", "pathways")}
    yield "fit", f"{active.label}, cancer genes", {**active.files}
    tumours = Reader().mutations(active.files["mutations"]).tumours
    subtypes = setting.scratch / "halves.tsv"
    labels = pd.DataFrame(
        {"sample": tumours, "subtype": ["AB"[n % 2] for n in range(len(tumours))]}
    )
    labels.to_csv(subtypes, sep="\t", index=False)
    cohort = {"model": setting.scratch / "fit/model.mudpath", **active.only("mutations", "cnv")}
    yield "predict", active.label, cohort
    yield (
        "predict",
        f"one patient of {active.label}",
        cohort | _one_patient(setting, active.files, tumours[0]),
    )
    yield "contrast", active.label, cohort | {"subtypes": subtypes, "between": ["A", "B"]}


def _harder_cohorts(data: Path, files: dict[str, Path]) -> Iterator[Job]:
    luad, mc3 = data / "tcga/LUAD/mutations.maf.gz", data / "brca/mutations_mc3.maf.gz"
    yield "collaborate", "LUAD, 533 tumours, 185,000 mutations", {"mutations": luad, **files}
    yield "collaborate", "BRCA MC3, 1,020 tumours", {"mutations": mc3, **files}
    many_sets = {"pathways": data / "pathways/c5.bp.v7.01.symbols.gmt", "permutations": 5000}
    brca = {"mutations": data / "brca/mutations.maf.gz", **files, **many_sets}
    yield "enrich", "BRCA as one, 7,350 GO sets, 5,000 permutations", brca


def _one_patient(setting: Setting, files: dict[str, Path], tumour: str) -> dict[str, Path]:
    reader, own = (
        Reader(),
        {name: setting.scratch / f"patient-{name}.tsv" for name in ("mutations", "cnv")},
    )
    calls = reader.mutations(files["mutations"]).calls.query("tumour == @tumour and effect > 0")
    maf = {"sample": tumour, "gene": calls["gene"], "effect": "Missense_Mutation"}
    pd.DataFrame(maf).to_csv(own["mutations"], sep="\t", index=False)
    reader.copy_number(files["cnv"])[[tumour]].rename_axis("gene").to_csv(own["cnv"], sep="\t")
    return own
