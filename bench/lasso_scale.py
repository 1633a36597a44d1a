"""All of `fit` on all genes of 10,000 simulated tumours."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import mudpath
from bench.cohorts import GENES
from bench.harness import Row, Setting, time_command

_TUMOURS = 10_000
_CAUSES, _EXPLAINED = 20, 0.2
"""Each pathway follows so many genes' copy number or mutations, for such a share of variance."""


def run(setting: Setting) -> Iterator[Row]:
    """With 1,329 pathways and the default null fits, or 100 of each at the small size."""
    pathways, options = (100, {"null_fits": 100}) if setting.size == "small" else (1329, {})
    files = _write_cohort(setting.scratch, pathways)
    job = f"`fit`: simulated, {_TUMOURS:,} tumours, all genes, scores of {pathways:,} pathways"
    for backend in reversed(setting.backends()):
        seconds, peak = time_command("fit", {**files, **options}, setting, backend, repeats=1)
        yield Row(job, f"mudpath {backend.name}", seconds, peak_mb=peak)


def _write_cohort(folder: Path, pathways: int) -> dict[str, Path]:
    """The simulation's own expression follows few genes, and would make every path a short one."""
    cohort = mudpath.simulate(tumours=_TUMOURS, genes=GENES, burden=240)
    calls, copy_number = cohort.mutations, cohort.copy_number
    genes, tumours = calls["Hugo_Symbol"], calls["Tumor_Sample_Barcode"]
    frequent = genes.isin(genes.value_counts().index[:300])
    mutated = pd.crosstab(genes[frequent], tumours[frequent]).clip(upper=1)
    causes = np.vstack(
        [mutated.reindex(columns=copy_number.columns, fill_value=0), copy_number[::66]]
    )
    random = np.random.default_rng(0)
    chosen = random.random((pathways, len(causes))) < _CAUSES / len(causes)
    signal = (chosen * random.normal(size=chosen.shape) / causes.std(axis=1)) @ causes
    signal *= np.sqrt(_EXPLAINED / (1 - _EXPLAINED)) / signal.std(axis=1, keepdims=True)
    scores = pd.DataFrame(signal + random.normal(size=signal.shape), columns=copy_number.columns)
    tables = {
        "mutations": calls,
        "cnv": copy_number.reset_index(),
        "scores": scores.add_prefix("set", axis=0).reset_index(names="pathway"),
    }
    files = {name: folder / f"ten-thousand-{name}.parquet" for name in tables}
    for name, table in tables.items():
        table.to_parquet(files[name], index=False)
    return files
