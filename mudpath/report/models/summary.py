"""What `fit` found, in plain words."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mudpath.data import COPY_NUMBER, KINDS, MUTATION
from mudpath.data.kinds import FEATURE
from mudpath.models.drivers import IDENTITY
from mudpath.models.fit_result import Fit
from mudpath.models.regions import points_to_gene
from mudpath.report.models.names import driver_names
from mudpath.report.summary import Card, Line, Link, Summary, Text, joined
from mudpath.stats.significance import DRIVER_Q, SIGNIFICANT
from mudpath.stats.verdict import Verdict
from mudpath.wording import chance, counted, in_words

LEADING_PATHWAYS = 10
_GENES_SHOWN, _REGIONS_SHOWN, _PEAKS_SHOWN = 12, 5, 5
_MOVES_SHOWN, _CAUSES_SHOWN, _HELD_SHOWN = 3, 3, 3


def fit_summary(result: Fit) -> Summary:
    counts = result.predictors["alteration"].value_counts()
    kinds = [f"{counts[k]:,} {KINDS[k].noun.replace(' ', '-')}" for k in KINDS if k in counts]
    covariates = [covariate.name for covariate in result.model.covariates]
    return [
        f"Modelled the activity of {counted(len(result.models), 'pathway')} in "
        f"{result.model.tumours:,} tumours from {in_words(kinds)} predictors"
        f"{f', with {in_words(covariates)}' * bool(covariates)}.",
        *_drivers(result),
        *_pathways(result),
        *_known_drivers(result.known_drivers),
    ]


def _drivers(result: Fit) -> Summary:
    drivers, baseline = result.findings.drivers, in_words(result.decided["baseline"])
    tested = counted(result.drivers["p"].notna().sum(), "alteration")
    how = f"(q <= {DRIVER_Q}{f', allowing for {baseline}' * bool(baseline)})"
    if drivers.empty:
        return [f"None of the {tested} tested moves pathway activity beyond chance {how}."]
    verb = "moves" if len(drivers) == 1 else "move"
    parts: list[str | Card] = [
        f"Of {tested} tested, {len(drivers):,} {verb} pathway activity {how}."
    ]
    is_region = drivers["alteration"] == COPY_NUMBER
    genes, regions = drivers[~is_region], drivers[is_region]
    if len(genes):
        nouns = [f"{KINDS[kind].noun}s" for kind in KINDS if kind in set(genes["alteration"])]
        shown = genes.groupby("alteration").head(_GENES_SHOWN)
        parts.append(_card(result, in_words(nouns).capitalize(), shown, len(genes)))
    if len(regions):
        # Arms move more pathways than peaks do, but only a peak points to a gene.
        peaks = regions[list(map(points_to_gene, regions.to_dict("records")))].head(_PEAKS_SHOWN)
        shown = regions.loc[regions.index[:_REGIONS_SHOWN].union(peaks.index)]
        parts.append(_card(result, "Gains and losses", shown, len(regions)))
        if not regions["region"].all():
            parts.append("With --gene-table (such as hgnc:), regions are named by arm and band.")
    return parts


def _card(result: Fit, what: str, shown: pd.DataFrame, total: int) -> Card:
    lines: list[str | Line] = []
    effects = result.effects.groupby(IDENTITY, sort=False)
    for name, driver in zip(driver_names(shown), shown.to_dict("records"), strict=True):
        is_region = driver["alteration"] == COPY_NUMBER
        facts = [
            f"q = {chance(driver['q'])}",
            *(_held(result, driver) if is_region else _remarks(driver)),
        ]
        if not pd.isna(driver["tumours"]):
            share = driver["tumours"] / result.model.tumours
            facts.insert(0, f"in {counted(driver['tumours'], 'tumour')} ({share:.0%})")
        link = Link("gene", driver["gene"], name)
        own = effects.get_group(tuple(driver[column] for column in IDENTITY))
        lines.append(Line([link, f": {', '.join(facts)}"], _moves(own)))
    if total > len(shown):
        lines.append(f"The table of drivers has {total - len(shown):,} more.")
    return Card(f"{what} that move pathway activity:", lines)


def _held(result: Fit, region: Mapping[Any, Any]) -> list[str]:
    held = [gene for gene in region["cancer_genes"].split(",") if gene]
    if points_to_gene(region):
        others = [gene for gene in held if gene != region["gene"]]
        return [f"also holds {_some(others, len(others))}"] if others else []
    # Of an arm's many cancer genes, only those whose mutations move activity are singled out.
    table = result.drivers
    mutated = table["gene"][table["driver"] & (table["alteration"] == MUTATION)]
    named = [gene for gene in mutated if gene in held] or held * (len(held) <= _HELD_SHOWN)
    return [f"holds {_some(named, len(held))}"] if held else []


def _remarks(driver: Mapping[Any, Any]) -> list[str]:
    remarks = []
    alike = [gene for gene in f"{driver['same_as']},{driver['correlated_with']}".split(",") if gene]
    if alike:
        others = alike[0] if len(alike) == 1 else f"{len(alike):,} others"
        remarks.append(f"hard to tell from {others}")
    if driver.get("known_driver"):
        remarks.append("known driver")
    elif not driver.get("cancer_gene", True) and driver["alteration"] != FEATURE:
        remarks.append("not a listed cancer gene")
    return remarks


def _some(genes: list[str], total: int) -> str:
    named = genes[:_HELD_SHOWN]
    rest = counted(total - len(named), f"{'more ' * bool(named)}cancer gene")
    return in_words(named + [rest] * (total > len(named)))


def _moves(effects: pd.DataFrame) -> Text:
    """From one driver's rows."""
    moved = int((effects["q"] <= SIGNIFICANT).sum())
    shown = effects[["pathway", "name", "effect"]].to_numpy()[
        : min(moved or _MOVES_SHOWN, _MOVES_SHOWN)
    ]
    links: dict[str, list[Text]] = {}
    for pathway, name, effect in shown:
        verb = "raises " if effect > 0 else "lowers "
        links.setdefault(verb, []).append(Link("pathway", pathway, name))
    parts: list[Text] = [[verb, *joined(pathways)] for verb, pathways in links.items()]
    if moved > len(shown):
        parts.append(f"moves {moved - len(shown):,} more")
    diffuse = "shifts many pathways a little, no one of them clearly. Most of all, it "
    return [diffuse] * (not moved) + joined(parts, "; ")


def _pathways(result: Fit) -> Summary:
    found, baseline = result.findings, in_words(result.decided["baseline"])
    parts: list[str | Card] = [_significance(result, found.verdict)]
    if found.verdict is Verdict.TOO_FEW_SHUFFLES or found.predictive.empty:
        return parts
    if found.verdict_of_gain is Verdict.TOO_FEW_SHUFFLES:
        parts.append(
            "The null fits are too few to tell which beat the baseline; raise --null-fits."
        )
    elif baseline and found.verdict is not Verdict.UNTESTED:
        count = f"{len(found.leading):,}" if len(found.leading) else "None"
        parts.append(f"{count} of them can be predicted better than by {baseline} alone.")
    if len(found.leading):
        title = "Pathways that alterations explain best (variance explained in held-out tumours):"
        rows = found.leading.head(LEADING_PATHWAYS).to_dict("records")
        parts.append(Card(title, [_pathway(result, row) for row in rows]))
    return parts


def _significance(result: Fit, verdict: Verdict) -> str:
    fits = counted(len(result.null_r2_pred), "fit")
    if verdict is Verdict.UNTESTED:
        return "Without null fits, it is not known which are predicted better than by chance."
    if verdict is Verdict.TOO_FEW_SHUFFLES:
        return (
            f"The best model beats all {fits} to shuffled "
            "tumours, but they are too few to make it significant; raise --null-fits."
        )
    count = int((result.models["q"] <= SIGNIFICANT).sum())
    left = " that the covariates leave" * bool(result.model.covariates)
    return (
        f"{counted(count, 'pathway') if count else 'No pathway'} {'are' if count > 1 else 'is'} "
        f"predicted better than by chance (q <= {SIGNIFICANT}); the best of {fits} to shuffled "
        f"tumours explained {max(result.null_r2_pred.max(), 0):.0%} of the variance{left}."
    )


def _pathway(result: Fit, model: Mapping[Any, Any]) -> Line:
    """Its causes are drivers, tested beyond the baseline, not whatever the lasso selected."""
    effects = result.effects[result.effects["pathway"] == model["pathway"]]
    causes = effects[effects["q"] <= SIGNIFICANT].nsmallest(_CAUSES_SHOWN, "p")
    causes = causes[[*IDENTITY, "effect"]].merge(result.drivers, on=IDENTITY)
    notes: list[Text] = [
        [f"{'higher' if effect > 0 else 'lower'} with ", Link("gene", gene, name)]
        for name, gene, effect in zip(
            driver_names(causes), causes["gene"], causes["effect"], strict=True
        )
    ]
    shares = f": {model['r2_pred']:.0%}"
    if result.decided["baseline"]:
        shares += f", against {round(100 * model['r2_baseline'])}% for the baseline"
    name = Link("pathway", model["pathway"], model["name"])
    return Line([name, shares], joined(notes) or "no single alteration stands out")


def _known_drivers(test: pd.DataFrame | None) -> list[str]:
    if test is None:
        return []
    known, _, auc, p = test.iloc[0]
    if np.isnan(p):
        share = "All" if known else "None of the"
        return [f"{share} predictors are known drivers, so their ranks cannot be tested."]
    verdict = "rank" if p <= SIGNIFICANT else "do not rank clearly"
    return [
        f"By the published weight, the known drivers' {counted(int(known), 'predictor')} {verdict} "
        f"higher than the others (AUC {auc:.2f}, one-sided rank-sum p = {p:.2g})."
    ]
