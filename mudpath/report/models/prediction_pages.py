"""The reports of `predict` and `contrast`."""

from functools import partial
from typing import Any

import pandas as pd

from mudpath.models.assay import Assay
from mudpath.models.contrast import Contrast
from mudpath.models.predict import Prediction
from mudpath.report.content import Page, Plot, Section, Table
from mudpath.report.models.figures.contrast import differences, volcano
from mudpath.report.models.figures.tumours import (
    RESEARCH_USE,
    prediction_heat_map,
    tumour_profile,
)
from mudpath.report.models.glossary import MEANINGS
from mudpath.report.models.methods import contrast_methods, predict_methods
from mudpath.report.models.prediction_summaries import (
    contrast_summary,
    predict_summary,
    unlike_training,
)
from mudpath.report.payload import MOST_ROWS, activity_details
from mudpath.wording import counted

_PROFILES = 6


def predict_page(result: Prediction) -> Page:
    predictions = result.predictions.sort_values("r2_expected", ascending=False, kind="stable")
    terms = result.assay.model.named_terms().assign(lasso=result.assay.model.terms["lasso"])
    tables = [
        Table("Predictions, the best models first", predictions, "predictions.tsv"),
        Table("Tumours", result.tumours, "tumours.tsv"),
        Table("Coefficients of the models", terms, strength="lasso"),
    ]
    notice = f"{RESEARCH_USE}. These predictions are not validated for diagnosis or treatment."
    return Page(
        "Predicted pathway activity",
        _predict_headline(result),
        predict_summary(result),
        [_deviations(result), Section("All predictions", tables=tables)],
        partial(predict_methods, result),
        MEANINGS,
        _names(result.assay),
        partial(_every_prediction, result),
        notice=" ".join([notice, *unlike_training(result.assay)]),
    )


def _every_prediction(result: Prediction) -> dict[str, Any]:
    """For the tumours' panels, where the table has room for only some of their pathways."""
    if len(result.predictions) <= MOST_ROWS:
        return {}
    pathways, tumours = result.assay.model.pathways, result.assay.tumours
    matrices = {
        column: pd.DataFrame(
            result.predictions[column].to_numpy().reshape(len(tumours), -1).T,
            pathways["pathway"],
            tumours,
        )
        for column in ("activity", "r2_expected")
    }
    best_first = pathways.sort_values("r2_pred", ascending=False, kind="stable")["pathway"]
    return activity_details(matrices, list(best_first))


def _predict_headline(result: Prediction) -> str:
    rows, tumours = result.findings, len(result.assay.tumours)
    if result.tumours["unlike_training"].all():
        who = "These tumours are" if tumours > 1 else f"{result.assay.tumours[0]} is"
        return f"{who} unlike the training cohort, so the predictions should not be trusted."
    if rows.empty:
        return "No pathway can be named: none is well predicted from what was assayed."
    rows = rows[~rows["unlike_training"]] if not rows["unlike_training"].all() else rows
    clear, interval = (
        (rows["z_lower"] > 0) | (rows["z_upper"] < 0),
        f"{100 * result.options.level:g}%",
    )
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


def _deviations(result: Prediction) -> Section:
    caption = (
        "The well-predicted pathways that lie furthest from the training cohort's mean, each with "
        "the alterations that move it most (their part of the shift, in units of the score). An "
        f"interval that crosses the dashed line leaves the direction open. {RESEARCH_USE}."
    )
    samples = result.findings["sample"].unique()
    plots = [
        Plot(f"tumour {sample}", partial(tumour_profile, result, sample), caption, sample)
        for sample in samples[:_PROFILES]
    ]
    if len(samples) > 1:
        caption = f"All tumours, in the pathways that are most often deviant. {RESEARCH_USE}."
        plots.insert(0, Plot("predictions", partial(prediction_heat_map, result), caption))
    rows = result.findings
    columns = ["sample", "pathway", "z", "z_lower", "z_upper", "activity", "lower", "upper"]
    rows = rows[[*columns, "r2_expected", "beyond_baseline", "unlike_training", "alterations"]]
    text = f"The {_PROFILES} most deviant tumours are drawn; click any other to see its own."
    table = Table("Most deviant pathways", rows, "deviations.tsv")
    return Section("Tumours", text * (len(samples) > _PROFILES), plots, [table])


def contrast_page(result: Contrast) -> Page:
    (first, second), trusted = result.between, result.findings.trusted
    plots = [
        Plot(
            "volcano",
            partial(volcano, result),
            "Every pathway. The p allows for the model's error, and is 1 for a model that is no "
            "better than chance.",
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
        f"Differences are {first} minus {second}. They are predicted from alterations, "
        "and miss whatever else sets the subtypes apart."
    )
    means = {"mean_a": f"mean in {first}", "mean_b": f"mean in {second}"}
    sources = result.contributions.rename(columns=means)
    tables = [
        Table("Differences", result.contrast.rename(columns=means), "contrast.tsv"),
        Table("Sources of each difference", sources, "contributions.tsv", "contribution"),
    ]
    pathways = list(result.contrast["pathway"])
    return Page(
        "Predicted activity in two subtypes",
        headline,
        contrast_summary(result),
        [Section("Differences", text, plots, tables)],
        partial(contrast_methods, result),
        MEANINGS,
        _names(result.assay),
        partial(activity_details, {"activity": result.activity}, pathways, result.subtypes),
        notice=" ".join(unlike_training(result.assay)),
    )


def _names(assay: Assay) -> dict[str, str]:
    return dict(zip(assay.model.pathways["pathway"], assay.model.pathways["name"], strict=True))
