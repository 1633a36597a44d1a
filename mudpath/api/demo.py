"""Both analyses of a simulated cohort, from its files, checked against what was planted."""

from pathlib import Path
from typing import Any

import pandas as pd

from mudpath.api.collaboration import collaborate
from mudpath.api.fit import fit
from mudpath.collaboration.results import Collaboration
from mudpath.data import KINDS
from mudpath.io.output import check_destination
from mudpath.machine import Machine
from mudpath.models.fit_result import Fit
from mudpath.options.declaration import Options
from mudpath.simulation import simulate
from mudpath.stats.significance import SIGNIFICANT


def run_demo(out: Path, seed: int, report: bool = True, **options: Any) -> str:
    """Write `inputs`, `collaboration` and `models` under `out`, and return the summary."""
    inputs, collaboration, models = (out / name for name in ("inputs", "collaboration", "models"))
    for folder, command in ((inputs, None), (collaboration, "collaborate"), (models, "fit")):
        check_destination(folder, command)
    Machine(Options(seed=seed, **options))  # A refusal must come before any file.
    cohort = simulate(seed=seed)
    cohort.save(inputs)
    shared: dict[str, Any] = {
        "mutations": inputs / "mutations.maf",
        "pathways": inputs / "pathways.gmt",
        "seed": seed,
        **options,
    }
    groups = collaborate(
        subtypes=inputs / "subtypes.tsv",
        lengths=inputs / "lengths.tsv",
        network=inputs / "network.tsv",
        **shared,
    )
    groups.save(collaboration, report)
    fitted = fit(
        inputs / "expression.tsv",
        cnv=inputs / "cnv.tsv",
        cancer_genes=inputs / "cancer_genes.tsv",
        **shared,
    )
    fitted.save(models, report)
    checks = _planted_groups(cohort.truth, groups) | _planted_effects(cohort.truth, fitted)
    sections = {
        "Driver genes and pathways": [groups.summary(inputs=False)],
        "Pathway activity": [fitted.summary(inputs=False)],
        f"Planted truth: {sum(checks.values())} of {len(checks)} found": [
            f"{'found ' if found else 'MISSED'}  {planted}" for planted, found in checks.items()
        ],
    }
    return "\n\n".join(
        "\n".join([title, "-" * len(title), *lines]) for title, lines in sections.items()
    )


def _planted_groups(truth: pd.DataFrame, result: Collaboration) -> dict[str, bool]:
    planted = truth[truth["planted"] == "group"].groupby("subtype")["pathway"].unique()
    return {
        f"{', '.join(sorted(pathways))} are mutated together in subtype {subtype}": set(pathways)
        == set(result.steps(str(subtype), "adjusted")["pathway"])
        for subtype, pathways in planted.items()
    }


def _planted_effects(truth: pd.DataFrame, result: Fit) -> dict[str, bool]:
    """Found when the pathway's model beats chance and has the gene, with the right sign."""
    predictive = result.models.loc[result.models["q"] <= SIGNIFICANT, "pathway"]
    terms = result.coefficients[result.coefficients["pathway"].isin(predictive)]
    found = {
        (term["pathway"], gene, term["alteration"], term["lasso"] > 0)
        for term in terms.to_dict("records")
        for gene in (term["gene"], *term["same_as"].split(","))
    }
    return {
        f"{row['pathway']} is {'higher' if row['effect'] > 0 else 'lower'} with {row['gene']} "
        f"{KINDS[row['alteration']].noun}": (
            (row["pathway"], row["gene"], row["alteration"], row["effect"] > 0) in found
        )
        for row in truth[truth["planted"] == "activity"].to_dict("records")
    }
