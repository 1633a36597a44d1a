"""What `predict` and `contrast` found, in plain words."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mudpath.data import KINDS
from mudpath.data.kinds import COVARIATE, FEATURE, alteration_name
from mudpath.models.assay import Assay
from mudpath.models.contrast import Contrast
from mudpath.models.model import USEFUL_R2
from mudpath.models.predict import Prediction
from mudpath.report.summary import Card, Line, Link, Summary
from mudpath.stats.significance import SIGNIFICANT
from mudpath.wording import chance, counted, examples, in_words

NO_CREDIT = "mutation burden, copy-number amplitude or covariates predict it as well as genes do"
NO_DRIVER = "no single driver stands out"
_TUMOURS_SHOWN, _PATHWAYS_OF_EACH, _PATHWAYS_OF_ONE = 3, 3, 10
_WELL = f"well (beyond chance, and at least {USEFUL_R2:.0%} of the variance)"
_MUCH_LESS, _WORTH_NAMING = 0.8, 0.1


def predict_summary(result: Prediction) -> Summary:
    model, tumours = result.assay.model, len(result.assay.tumours)
    useful = int(model.well_predicted(model.pathways["r2_pred"].to_numpy()).sum())
    parts: list[str | Card] = [
        f"Predicted the activity of {counted(len(model.pathways), 'pathway')} in "
        f"{counted(tumours, 'tumour')}, with {100 * result.options.level:g}% intervals. "
        "For research use only.",
        *unlike_training(result.assay),
        f"In its own cohort the model predicted {useful:,} of them {_WELL}.",
        *_assayed(result.assay),
    ]
    if result.options.interval == "ols":
        parts.append(
            "Least-squares intervals ignore that the predictors were selected, and are too "
            "narrow; the default intervals are the ones that were cross-validated."
        )
    if saturated := result.predictions.loc[result.predictions["lower"].isna(), "pathway"].nunique():
        parts.append(f"The refit of {counted(saturated, 'pathway')} leaves no interval.")
    rows = result.findings
    rows = rows.assign(causes=causes_of(rows))
    shown = rows.loc[~rows["unlike_training"], "sample"].unique()[:_TUMOURS_SHOWN]
    for sample in shown:
        own = rows[rows["sample"] == sample].head(
            _PATHWAYS_OF_EACH if tumours > 1 else _PATHWAYS_OF_ONE
        )
        lines = [_deviation(row) for row in own.to_dict("records")]
        parts.append(Card(f"{sample}, furthest from the training cohort's mean:", lines))
    if useful and rows.empty:
        parts.append("Too little of the well-predicted pathways was assayed to name any.")
    elif 0 < len(shown) < rows["sample"].nunique():
        parts.append("These are the most deviant tumours; the table of deviations has the others.")
    return parts


def _deviation(row: Mapping[Any, Any]) -> Line:
    interval = f" ({row['z_lower']:+.1f} to {row['z_upper']:+.1f})" * pd.notna(row["z_lower"])
    figures = f": {row['z']:+.1f} SD{interval}, expected R2 {row['r2_expected']:.2f}"
    return Line([Link("pathway", row["pathway"], row["name"]), figures], row["causes"])


def unlike_training(assay: Assay) -> list[str]:
    """A warning, if one is due."""
    unlike = assay.tumours[assay.likeness["unlike_training"]]
    if unlike.empty:
        return []
    who = f"{len(unlike):,} of the {len(assay.tumours):,} tumours ({examples(unlike)}) are"
    if len(unlike) == len(assay.tumours):
        who = f"All {len(unlike):,} tumours are"
    if len(unlike) == 1:
        who = f"{unlike[0]} is"
    return [
        f"{who} unlike the training cohort, as with another cancer type or assay. The intervals "
        "and the expected accuracy do not hold for such tumours."
    ]


def contrast_summary(result: Contrast) -> Summary:
    (first, second), sizes, found = result.between, result.decided["tumours"], result.findings
    lines = [
        f"Compared {first} ({sizes[first]:,} tumours) with {second} ({sizes[second]:,}) by the "
        f"predicted activity of {counted(len(result.contrast), 'pathway')}.",
        *unlike_training(result.assay),
        *_assayed(result.assay),
    ]
    beyond = f"by more than the model's error (q <= {SIGNIFICANT})"
    if found.differing.empty:
        return [*lines, f"No pathway's predicted activity differs {beyond}."]
    lines.append(
        f"It differs for {len(found.differing):,} {beyond}, of which the model predicts "
        f"{len(found.trusted):,} {_WELL}."
    )
    largest = [
        Line(
            [
                Link("pathway", row["pathway"], row["name"]),
                f": {abs(row['effect']):.2f} SD higher in "
                f"{first if row['difference'] > 0 else second} (q = {chance(row['q'])})",
            ],
            _causes(result, row) if row["beyond_baseline"] else NO_CREDIT,
        )
        for row in found.trusted.head(5).to_dict("records")
    ]
    card = Card("Largest differences, and the alterations behind them:", largest)
    return [*lines, card] if largest else lines


def _causes(result: Contrast, row: Mapping[Any, Any]) -> str:
    """A region's means are those of its gene that contributes most."""
    terms = result.contributions[result.contributions["pathway"] == row["pathway"]]
    terms = terms[terms["driver"] != ""]
    total = terms.groupby(["driver", "alteration"])["contribution"].transform("sum")
    terms = terms.assign(push=total / row["difference"])
    terms = terms[terms["push"] > _WORTH_NAMING]
    terms = terms.drop_duplicates(["driver", "alteration"]).nlargest(3, "push")
    causes = [
        f"{term['driver']} {kind.participle} in {term['mean_a']:.0%} against {term['mean_b']:.0%}"
        if (kind := KINDS[term["alteration"]]).is_event
        else f"{alteration_name(term['driver'], term['alteration'])} {term['mean_a']:.2f} against "
        f"{term['mean_b']:.2f}"
        for term in terms.to_dict("records")
    ]
    return ", ".join(causes) or NO_DRIVER


def causes_of(deviations: pd.DataFrame) -> pd.Series:
    """What may be said of each row's causes."""
    named = deviations["alterations"].replace("", NO_DRIVER)
    return named.where(deviations["beyond_baseline"], NO_CREDIT)


def _assayed(assay: Assay) -> list[str]:
    """How much of the models the assay measured, and what that costs."""
    model = assay.model
    if not assay.missing.any():
        return ["Every predictor of the models was assayed."]
    has_terms = model.pathways["n_predictors"].to_numpy() > 0
    gaps = model.predictors[assay.missing.any(axis=1)].groupby("alteration", sort=False)["gene"]
    lines = [
        f"The assay measured {assay.measured()[has_terms].mean():.0%} of a model's weight, on "
        "average. Missing, in one tumour or more: "
        f"{in_words([_lacking(str(kind), names) for kind, names in gaps])}."
    ]
    r2_pred, expected = model.pathways["r2_pred"].to_numpy(), assay.r2_expected.mean(axis=1)
    if (well := model.well_predicted(r2_pred)).any():
        complete, here = np.median(r2_pred[well]), max(np.median(expected[well]), 0)
        lines.append(
            f"From this assay, expect the well-predicted pathways' median R2 to be {here:.2f}, "
            f"against {complete:.2f} from a complete one; {model.well_predicted(expected).sum():,} "
            "stay well predicted."
        )
        if here < _MUCH_LESS * complete:
            lines.append(
                "A model trained for this assay usually does better: give `mudpath fit` only the "
                "kinds of data that it has, and its genes as --panel."
            )
    return lines


def _lacking(kind: str, names: pd.Series) -> str:
    if kind == COVARIATE:
        return in_words(list(dict.fromkeys(name.partition("=")[0] for name in names)))
    if kind == FEATURE:
        return counted(len(names), "feature")
    return f"{KINDS[kind].noun} of {counted(len(names), 'gene')}"
