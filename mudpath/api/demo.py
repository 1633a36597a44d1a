"""The analyses of a simulated cohort, from its files, checked against what was planted."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from mudpath import forking
from mudpath.api.collaboration import collaborate
from mudpath.api.comparison import compare
from mudpath.api.fit import fit
from mudpath.api.result import Presented
from mudpath.collaboration.results import Collaboration
from mudpath.comparison.features import GENE
from mudpath.comparison.result import Comparison
from mudpath.data.kinds import alteration_name
from mudpath.io.files import expanded
from mudpath.io.output import check_destination
from mudpath.machine import Machine
from mudpath.models.fit_result import Fit
from mudpath.options.declaration import Options
from mudpath.simulation import simulate
from mudpath.stats.significance import SIGNIFICANT

Checks = dict[str, bool]
"""Whether each planted fact was found."""


class _Part(NamedTuple):
    title: str
    folder: str
    analysis: Callable[..., Presented]
    files: dict[str, str]
    settings: dict[str, Any]
    check: Callable[[Any, pd.DataFrame], Checks]


def run_demo(out: Path, report: bool = True, **options: Any) -> str:
    """Write `inputs` and a folder for each analysis under `out`, and return the summary."""
    out = expanded(out)
    check_destination(out / "inputs", None)
    for part in _PARTS:
        check_destination(out / part.folder, part.analysis.__name__)
    threads = Machine(Options(**options)).threads  # A refusal must come before any file.
    cohort = simulate(seed=options["seed"])
    cohort.save(out / "inputs")
    tasks = [partial(_perform, part, out, cohort.truth, report, options) for part in _PARTS]
    # The first run is mostly compiling, which takes one core a process. A GPU cannot be forked.
    with forking.begun(tasks, 1 if options["backend"] == "cuda" else threads) as outputs:
        summaries, found = zip(*outputs, strict=True)
    checks = {fact: is_found for some in found for fact, is_found in some.items()}
    sections = dict(zip((part.title for part in _PARTS), summaries, strict=True))
    sections[f"Planted truth: {sum(checks.values())} of {len(checks)} found"] = "\n".join(
        f"{'found ' if is_found else 'MISSED'}  {fact}" for fact, is_found in checks.items()
    )
    return "\n\n".join(f"{title}\n{'-' * len(title)}\n{text}" for title, text in sections.items())


def _perform(
    part: _Part, out: Path, truth: pd.DataFrame, report: bool, options: dict[str, Any]
) -> tuple[str, Checks]:
    files = {name: out / "inputs" / file for name, file in (_SHARED | part.files).items()}
    result = part.analysis(**files, **part.settings, **options)
    result.save(out / part.folder, report)
    return result.summary(inputs=False), part.check(result, truth)


def _drivers(result: Collaboration, truth: pd.DataFrame) -> Checks:
    planted = dict(list(truth.groupby("planted")))
    checks = {}
    for subtype, rows in planted["group"].groupby("subtype"):
        pathways = sorted(set(rows["pathway"]))
        found = sorted(result.steps(str(subtype), "drivers")["pathway"])
        checks[f"{', '.join(pathways)} are mutated together in subtype {subtype}"] = (
            found == pathways
        )
    first, second = pair = sorted(planted["exclusive"]["gene"])
    pairs = pd.concat(result.interactions_of(subtype).pairs for subtype in result.altered)
    is_pair = pairs["a"].isin(pair) & pairs["b"].isin(pair) & ~pairs["together"]
    checks[f"{first} and {second} are drivers that exclude each other"] = bool(is_pair.any())
    amplified = result.alterations.groupby("gene")["amplification"].sum()
    for gene in planted["amplification"]["gene"]:
        checks[f"{gene} is amplified"] = amplified.get(gene, 0) >= 0.1 * len(result.subtypes)
    return checks


def _activity(result: Fit, truth: pd.DataFrame) -> Checks:
    """Found when the alteration passes its test, and moves that pathway in that direction."""
    effects = result.effects[result.effects["q"] <= SIGNIFICANT]
    rises = (effects["effect"] > 0) != (effects["direction"] == "loss")
    moved = set(zip(effects["gene"], effects["pathway"], rises, strict=True))
    return {
        f"{row['pathway']} is {'higher' if row['effect'] > 0 else 'lower'} with "
        f"{alteration_name(row['gene'], row['alteration'])}": (
            (row["gene"], row["pathway"], row["effect"] > 0) in moved
        )
        for row in truth[truth["planted"] == "activity"].to_dict("records")
    }


def _survival(result: Comparison, truth: pd.DataFrame) -> Checks:
    found = result.findings[GENE].found
    harmful = set(found.loc[found["effect"] > 1, "feature"])
    planted = truth.loc[truth["planted"] == "survival", "gene"]
    return {f"{gene} mutation shortens survival": gene in harmful for gene in planted}


_SHARED = {"mutations": "mutations.maf", "cnv": "cnv.tsv", "pathways": "pathways.gmt"}
_PARTS = [
    _Part(
        "Driver genes and pathways",
        "collaboration",
        collaborate,
        {name: f"{name}.tsv" for name in ("subtypes", "lengths", "network", "driver_genes")},
        {},
        _drivers,
    ),
    _Part(
        "Pathway activity",
        "models",
        fit,
        {name: f"{name}.tsv" for name in ("expression", "cancer_genes")},
        {},
        _activity,
    ),
    _Part(
        "Survival",
        "survival",
        compare,
        {name: f"{name}.tsv" for name in ("clinical", "lengths", "driver_genes")},
        {"survival": ("survival", "status"), "covariates": ["age", "subtype"]},
        _survival,
    ),
]
