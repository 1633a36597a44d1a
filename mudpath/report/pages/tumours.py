"""The reports of `score`, `predict` and `contrast`."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from mudpath.models.assay import Assay
from mudpath.models.contrast import ContrastResult
from mudpath.models.predict import PredictResult
from mudpath.report.choices import standardised_deviations, trusted_differences
from mudpath.report.content import Page, Plot, Section, Table
from mudpath.report.figures.contrast import differences, volcano
from mudpath.report.figures.tumours import (
    RESEARCH_USE,
    prediction_heat_map,
    score_heat_map,
    tumour_profile,
)
from mudpath.report.methods.activity import contrast_methods, predict_methods, score_methods
from mudpath.report.payload import activity_details
from mudpath.wording import counted

if TYPE_CHECKING:
    from mudpath.scoring.score import ScoreResult

_PROFILES = 6


def score_page(result: "ScoreResult") -> Page:
    scores, pathways = result.scores, result.pathways
    spread = {"sd": scores.std(axis=1), "min": scores.min(axis=1), "max": scores.max(axis=1)}
    summary = pd.DataFrame({"mean": scores.mean(axis=1), **spread}).reset_index(names="pathway")
    summary = summary.sort_values("sd", ascending=False, kind="stable")
    members = [(p, gene) for p in summary["pathway"] for gene in pathways[p].genes]
    caption = "The highest and lowest scores."
    if scores.shape[1] > 1:
        caption = (
            "The most variable pathways, each standardised across tumours. Pathways and tumours "
            "with like scores lie together."
        )
    tables = [
        Table("Scores across tumours", summary),
        Table("Genes of each pathway", pd.DataFrame(members, columns=["pathway", "gene"])),
    ]
    return Page(
        "Pathway activity scores",
        f"The activity of {counted(len(scores), 'pathway')} was scored in "
        f"{counted(scores.shape[1], 'tumour')}.",
        [Section("Scores", "", [Plot("scores", partial(score_heat_map, result), caption)], tables)],
        partial(score_methods, result),
        {pathway.id: pathway.name for pathway in pathways.values()},
        partial(activity_details, {"score": scores}, list(summary["pathway"])),
    )


def predict_page(result: PredictResult) -> Page:
    predictions = result.predictions.sort_values("r2_pred", ascending=False, kind="stable")
    terms = result.assay.model.named_terms().assign(lasso=result.assay.model.terms["lasso"])
    tables = [
        Table("Predictions, the best models first", predictions, "predictions.tsv"),
        Table("Coefficients of the models", terms),
    ]
    return Page(
        "Predicted pathway activity",
        _predict_headline(result),
        [_deviations(result), Section("All predictions", tables=tables)],
        partial(predict_methods, result),
        _names(result.assay),
        notice=f"{RESEARCH_USE}. These predictions are not validated for diagnosis or treatment.",
    )


def _predict_headline(result: PredictResult) -> str:
    rows, tumours = standardised_deviations(result), len(result.assay.tumours)
    if rows.empty:
        return "No pathway can be named: none is both well predicted and well enough assayed."
    clear, interval = (rows["z_lower"] > 0) | (rows["z_upper"] < 0), f"{100 * result.level:g}%"
    if tumours > 1:
        return (
            f"In {rows.loc[clear, 'sample'].nunique():,} of {tumours:,} tumours, one of the most "
            f"deviant pathways has a {interval} interval that excludes the training cohort's mean."
        )
    top, verdict = rows.iloc[0], "rules" if clear.iloc[0] else "does not rule"
    return (
        f"The most deviant pathway in {top['sample']} is {top['name']}, predicted "
        f"{abs(top['z']):.1f} SD {'above' if top['z'] > 0 else 'below'} the training cohort's "
        f"mean; its {interval} interval {verdict} out that mean."
    )


def _deviations(result: PredictResult) -> Section:
    caption = (
        "The well-predicted pathways that lie furthest from the training cohort's mean, each with "
        "the alterations that move it most (their part of the shift, in units of the score). An "
        f"interval that crosses the dashed line leaves the direction open. {RESEARCH_USE}."
    )
    samples = result.deviations["sample"].unique()
    plots = [
        Plot(f"tumour {sample}", partial(tumour_profile, result, sample), caption, sample)
        for sample in samples[:_PROFILES]
    ]
    if len(samples) > 1:
        caption = f"All tumours, in the pathways that are most often deviant. {RESEARCH_USE}."
        plots.insert(0, Plot("predictions", partial(prediction_heat_map, result), caption))
    rows = standardised_deviations(result)
    columns = ["sample", "pathway", "z", "z_lower", "z_upper", "activity", "lower", "upper"]
    rows = rows[[*columns, "r2_pred", "measured", "alterations"]]
    text = f"The first {_PROFILES} tumours are drawn; click any tumour in the table to see its own."
    table = Table("Most deviant pathways", rows, "deviations.tsv")
    return Section("Tumours", text * (len(samples) > _PROFILES), plots, [table])


def contrast_page(result: ContrastResult) -> Page:
    (first, second), trusted = result.between, trusted_differences(result)
    plots = [
        Plot(
            "volcano",
            partial(volcano, result),
            "Every pathway. A model with little to go on can still differ between subtypes, so "
            "only well-predicted pathways are coloured.",
        )
    ]
    headline = f"No well-predicted pathway differs between {first} and {second}."
    if len(trusted):
        top = trusted.iloc[0]
        headline = (
            f"{first} and {second} differ in {counted(len(trusted), 'well-predicted pathway')}, "
            f"most in {top['name']}, which is higher in {first if top['effect'] > 0 else second}."
        )
        caption = (
            "The largest differences in predicted activity, and the alterations that they come "
            "from. Each row of the heat map adds up to its bar."
        )
        plots.insert(0, Plot("differences", partial(differences, result), caption))
    text = (
        f"Differences are {first} (a) minus {second} (b). They are predicted from mutations and "
        "copy number, and miss whatever else sets the subtypes apart."
    )
    tables = [
        Table("Differences", result.contrast, "contrast.tsv"),
        Table("Sources of each difference", result.contributions, "contributions.tsv"),
    ]
    pathways = list(result.contrast["pathway"])
    return Page(
        "Predicted activity in two subtypes",
        headline,
        [Section("Differences", text, plots, tables)],
        partial(contrast_methods, result),
        _names(result.assay),
        partial(activity_details, {"activity": result.activity}, pathways, result.subtypes),
    )


def _names(assay: Assay) -> dict[str, str]:
    return dict(zip(assay.model.pathways["pathway"], assay.model.pathways["name"], strict=True))
