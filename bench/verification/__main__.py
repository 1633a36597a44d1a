"""`python -m bench.verification`: error rates, power and coverage, with QQ plots."""

import json
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer
from matplotlib.figure import Figure
from scipy import stats

from bench.tables import markdown
from bench.verification.outcomes import Outcome

FAMILIES = ("collaboration", "selection", "comparison", "drivers", "models")
Trials = dict[tuple[str, str, str], list[list[Outcome]]]
"""For each scenario, quantity and kind, every cohort's outcomes."""


def main(
    families: Annotated[list[str] | None, typer.Argument(help=" or ".join(FAMILIES))] = None,
    cohorts: Annotated[int, typer.Option(min=2, help="Simulated for each scenario.")] = 200,
    out: Path = Path("bench-results"),
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for family in families or FAMILIES:
        trials = _run(family, cohorts)
        rates = [_rate(*key, outcomes) for key, outcomes in trials.items()]
        stem = out / f"verification-{family}"
        stem.with_suffix(".json").write_text(json.dumps(rates, indent=1))
        stem.with_suffix(".md").write_text(table := _tables(pd.DataFrame(rates)))
        _qq_plots(trials).savefig(stem.with_suffix(".png"), dpi=110)
        print(table)


def _cohort(family: str, scenario: str, seed: int) -> list[Outcome]:
    return list(import_module(f"bench.verification.{family}").SCENARIOS[scenario](seed))


def _run(family: str, cohorts: int) -> Trials:
    trials: Trials = defaultdict(list)
    with ProcessPoolExecutor() as pool:
        for scenario in import_module(f"bench.verification.{family}").SCENARIOS:
            typer.echo(f"{family}: {scenario}", err=True)
            for outcomes in pool.map(partial(_cohort, family, scenario), range(cohorts)):
                of_cohort = defaultdict(list)
                for outcome in outcomes:
                    of_cohort[scenario, outcome.quantity, outcome.kind].append(outcome)
                for key, alike in of_cohort.items():
                    trials[key].append(alike)
    return trials


def _rate(
    scenario: str, quantity: str, kind: str, cohorts: list[list[Outcome]]
) -> dict[str, object]:
    """Tests within a cohort are correlated, so the 95% interval treats cohorts as the sample."""
    events = [np.concatenate([outcome.events for outcome in cohort]) for cohort in cohorts]
    rates = np.array([np.mean(of_one) for of_one in events if len(of_one)])
    if np.isin(rates, (0, 1)).all():
        low, high = stats.binomtest(int(rates.sum()), len(rates)).proportion_ci()
    else:
        low, high = np.clip(
            stats.t.interval(0.95, len(rates) - 1, rates.mean(), stats.sem(rates)), 0, 1
        )
    return {
        "scenario": scenario,
        "quantity": quantity,
        "kind": kind,
        "nominal": cohorts[0][0].nominal,
        "cohorts": len(rates),
        "rate": rates.mean(),
        "low": low,
        "high": high,
    }


def _tables(rates: pd.DataFrame) -> str:
    """Per cent, with the interval; in bold where all of it lies on the wrong side."""
    nominal = rates["nominal"].astype(float)
    fails = np.where(rates["kind"] == "error", rates["low"] > nominal, rates["high"] < nominal)
    rates["cell"] = [
        f"{mark}{100 * row.rate:.1f}{mark} ({100 * row.low:.1f}-{100 * row.high:.1f})"
        for row, mark in zip(rates.itertuples(), np.where(fails, "**", ""), strict=True)
    ]
    return "\n".join(
        markdown(
            of_kind.pivot_table("cell", "scenario", "quantity", "first", sort=False)
            .rename_axis(f"{kind}, %")
            .reset_index()
        )
        for kind, of_kind in rates.groupby("kind", sort=False)
    )


def _qq_plots(trials: Trials) -> Figure:
    curves: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for (scenario, quantity, _), cohorts in trials.items():
        if cohorts[0][0].p is not None:
            p = np.sort(np.concatenate([outcome.p for cohort in cohorts for outcome in cohort]))
            curves[quantity.partition(" <=")[0]][scenario] = p
    rows = -(-len(curves) // 3)
    figure = Figure((11.5, 3.1 * rows), layout="constrained")
    axes = figure.subplots(rows, -(-len(curves) // rows), sharex=True, sharey=True).ravel()
    for spare in axes[len(curves) :]:
        spare.remove()
    colours = list(dict.fromkeys(name for scenarios in curves.values() for name in scenarios))
    for panel, (quantity, scenarios) in zip(axes, curves.items(), strict=False):
        panel.axline((0, 0), slope=1, color="0.6", linewidth=0.8)
        for scenario, p in scenarios.items():
            expected = np.linspace(0, min(np.log10(len(p)), 3), 61)
            panel.plot(
                expected,
                -np.log10(np.quantile(p, 10**-expected)),
                f"C{colours.index(scenario)}",
                label=scenario,
            )
        panel.set(title=quantity, ylim=(-0.1, 3.3))
    figure.supxlabel("Expected -log10 p")
    figure.supylabel("Observed -log10 p")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


if __name__ == "__main__":
    typer.run(main)
