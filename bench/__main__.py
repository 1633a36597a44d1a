"""`python -m bench`: time mudpath and its peers, and write JSON, a table and a plot."""

import json
import platform
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import pandas as pd
import typer
from matplotlib.figure import Figure

from bench.harness import SIZES, Setting
from bench.tables import markdown
from mudpath.parallel import available_cores

JOBS = (
    "collaboration",
    "scoring",
    "lasso",
    "comparison",
    "reading",
    "reports",
    "commands",
    "scale",
    "lasso_scale",
    "release",
)
_PACKAGES = (
    *("mudpath", "numpy", "scipy", "pandas", "numba", "pyarrow", "cupy-cuda12x", "cupy-cuda13x"),
    *("cuml-cu12", "cuml-cu13", "scikit-learn", "gseapy", "decoupler"),
)
_R_VERSIONS = 'for (p in c("base", "GSVA", "glmnet")) try(cat(p, format(packageVersion(p)), "\\n"))'


def main(
    jobs: Annotated[list[str] | None, typer.Argument(help=", ".join(JOBS))] = None,
    size: Annotated[list[str] | None, typer.Option(help=f"Any of {', '.join(SIZES)}.")] = None,
    data: Annotated[
        Path | None, typer.Option(exists=True, help="Real cohorts; without it, simulated ones.")
    ] = None,
    peers: bool = True,
    threads: int = available_cores(),
    out: Path = Path("bench-results"),
) -> None:
    """By default every job, at the papers' size."""
    if unknown := {*(jobs or ())} - {*JOBS} | {*(size or ())} - {*SIZES}:
        raise typer.BadParameter(f"unknown: {', '.join(unknown)}")
    out.mkdir(parents=True, exist_ok=True)
    rows: list[dict[str, object]] = []
    for one_size in size or ["paper"]:
        with TemporaryDirectory() as scratch:
            setting = Setting(data, Path(scratch), threads, peers, one_size)
            machine = _machine(setting)
            for job in jobs or JOBS:
                for row in import_module(f"bench.{job}").run(setting):
                    print(f"{row.job} | {row.contender}: {row.seconds:.3g} s", file=sys.stderr)
                    rows.append({"family": job, "size": one_size, **asdict(row)})
                    # After every row, so that a run cut short leaves what it measured.
                    (out / "speed.json").write_text(json.dumps({**machine, "rows": rows}, indent=1))
                    (out / "speed.md").write_text(_table(pd.DataFrame(rows)))
    _plot(pd.DataFrame(rows)).savefig(out / "speed.png", dpi=110)
    print((out / "speed.md").read_text())


def _machine(setting: Setting) -> dict[str, object]:
    versions = {"python": platform.python_version()}
    for name in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    processor = platform.processor()
    with suppress(OSError, StopIteration), Path("/proc/cpuinfo").open() as lines:
        processor = next(line for line in lines if "model name" in line).partition(":")[2].strip()
    with suppress(OSError):
        printed = subprocess.run(["Rscript", "-e", _R_VERSIONS], capture_output=True, text=True)
        versions |= {f"R {name}": one for name, one in map(str.split, printed.stdout.splitlines())}
    devices = [backend.description for backend in setting.backends()]
    return {
        "processor": processor,
        "system": platform.system(),
        "devices": devices,
        "versions": versions,
    }


def _table(rows: pd.DataFrame) -> str:
    def figures(column: str, unit: str = "") -> list[str]:
        """Three significant digits: more would be noise."""
        return ["" if pd.isna(x) else f"{float(f'{x:.3g}'):,g}{unit}" for x in rows[column]]

    columns = {
        "Job": rows["job"].mask(rows["job"] == rows["job"].shift()),
        "Run by": rows["contender"],
        "Seconds": figures("seconds"),
        "Ratio": figures("ratio", "x"),
        "Peak MB": figures("peak_mb"),
        "Note": rows["note"],
    }
    return markdown(pd.DataFrame(columns))


def _plot(rows: pd.DataFrame) -> Figure:
    """A line for each job, and on it a mark for each contender."""
    line, jobs = pd.factorize(rows["job"].str.replace("`", ""))
    figure = Figure((13, 1.5 + 0.22 * len(jobs)), layout="constrained")
    axes = figure.subplots()
    for number, (contender, own) in enumerate(rows.groupby("contender", sort=False)):
        markers = "oDs" if "mudpath" in str(contender) else "x+1"
        marker = markers[number // 10 % len(markers)]
        axes.plot(own["seconds"], line[own.index], marker, label=contender)
    axes.set_yticks(np.arange(len(jobs)), jobs, fontsize=8)
    axes.set(xscale="log", xlabel="Seconds", ylim=(len(jobs), -1))
    axes.grid(color="0.9")
    figure.legend(loc="outside right upper", fontsize=8, frameon=False)
    return figure


if __name__ == "__main__":
    typer.run(main)
