"""What `fit`, `predict` and `contrast` found, in plain words."""

import numpy as np
import pandas as pd

from mudpath.data import KINDS, MUTATION
from mudpath.data.kinds import alteration_name
from mudpath.models.assay import Assay
from mudpath.models.contrast import Contrast
from mudpath.models.fit_result import Fit
from mudpath.models.model import USEFUL_R2
from mudpath.models.predict import Prediction
from mudpath.report.summary import Card, Line, Link, Summary
from mudpath.stats.significance import SIGNIFICANT
from mudpath.stats.verdict import Verdict
from mudpath.wording import counted

_TUMOURS_IN_SUMMARY = 3
_WELL = f"well (beyond chance, and at least {USEFUL_R2:.0%} of the variance)"


def alteration_names(table: pd.DataFrame) -> list[str]:
    """Such as `MET copy number`, for each row."""
    return list(map(alteration_name, table["gene"], table["alteration"]))


def fit_summary(result: Fit) -> Summary:
    found, mutations = result.findings, int((result.predictors["alteration"] == MUTATION).sum())
    lines = [
        f"Modelled the activity of {counted(len(result.models), 'pathway')} in "
        f"{result.model.tumours:,} tumours from {mutations:,} mutation and "
        f"{len(result.predictors) - mutations:,} copy-number predictors.",
        _significance(result, found.verdict),
    ]
    if found.verdict is Verdict.TOO_FEW_SHUFFLES:
        return lines
    if found.predictive.empty:
        return [*lines, "No pathway or driver stands out; the tables' rankings may be noise."]
    return [
        *lines,
        Card(
            "Best predicted (share of variance explained in held-out tumours, strongest effects):",
            [_pathway(result, row) for _, row in found.predictive.head(5).iterrows()],
        ),
        Card(
            "Top drivers (overlapping pathways add to a weight more than once):",
            _drivers(found.drivers.head(10)),
        ),
        *_known_drivers(result.known_drivers),
    ]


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
    return (
        f"{f'{count:,}' if count else 'None'} {'are' if count > 1 else 'is'} predicted better "
        f"than by chance (q <= {SIGNIFICANT}); the best of {fits} to shuffled tumours explained "
        f"{max(result.null_r2_pred.max(), 0):.0%} of the variance."
    )


def _pathway(result: Fit, model: pd.Series) -> Line:
    terms = result.coefficients[result.coefficients["pathway"] == model["pathway"]].head(3)
    effects = ", ".join(
        f"{'higher' if coefficient > 0 else 'lower'} with {name}"
        for name, coefficient in zip(alteration_names(terms), terms["lasso"], strict=True)
    )
    name = Link("pathway", model["pathway"], model["name"])
    return Line([f"{model['r2_pred']:4.0%}  ", name], effects)


def _drivers(drivers: pd.DataFrame) -> list[Line]:
    lines = []
    for name, driver in zip(alteration_names(drivers), drivers.to_dict("records"), strict=True):
        notes = [f"weight {driver['weight']:.2f}", counted(driver["n_pathways"], "pathway")]
        if driver["alteration"] == MUTATION:
            notes.insert(0, f"in {counted(driver['mutated_tumours'], 'tumour')}")
        alike = ",".join(filter(None, [driver["same_as"], driver["correlated_with"]]))
        if alike:
            notes.append(f"hard to tell from {counted(alike.count(',') + 1, 'other gene')}")
        if driver.get("known_driver"):
            notes.append("known driver")
        elif not driver.get("cancer_gene", True):
            notes.append("not a listed cancer gene")
        link = Link("gene", driver["gene"], name)
        lines.append(Line([f"{driver['rank']:4}  ", link, f" ({', '.join(notes)})"]))
    return lines


def _known_drivers(test: pd.DataFrame | None) -> list[str]:
    if test is None:
        return []
    known, _, auc, p = test.iloc[0]
    if np.isnan(p):
        share = "All" if known else "None of the"
        return [f"{share} predictors are known drivers, so their ranks cannot be tested."]
    verdict = "rank" if p <= SIGNIFICANT else "do not rank clearly"
    return [
        f"The known drivers' {counted(int(known), 'predictor')} {verdict} higher than the "
        f"others (AUC {auc:.2f}, one-sided rank-sum p = {p:.2g})."
    ]


def predict_summary(result: Prediction) -> Summary:
    model, deviations = result.assay.model, result.deviations
    useful = int(model.well_predicted.sum())
    parts: list[str | Card] = [
        f"Predicted the activity of {counted(len(model.pathways), 'pathway')} in "
        f"{counted(len(result.assay.tumours), 'tumour')}, with {100 * result.options.level:g}% "
        "intervals. For research use only.",
        f"In its own cohort the model predicted {useful:,} of them {_WELL}.",
        _assayed(result.assay),
    ]
    if result.options.interval == "ols":
        parts.append(
            "Least-squares intervals ignore that the predictors were selected, and are too "
            "narrow; the default intervals are the ones that were cross-validated."
        )
    if saturated := result.predictions.loc[result.predictions["lower"].isna(), "pathway"].nunique():
        parts.append(f"The refit of {counted(saturated, 'pathway')} leaves no interval.")
    shown = deviations["sample"].unique()[:_TUMOURS_IN_SUMMARY]
    for sample in shown:
        lines = [
            Line(
                [
                    Link("pathway", row["pathway"], row["name"]),
                    f": {row['z']:+.1f} SD; activity {row['activity']:.2g} "
                    f"({row['lower']:.2g} to {row['upper']:.2g})",
                ],
                row["alterations"],
            )
            for row in deviations[deviations["sample"] == sample][:3].to_dict("records")
        ]
        parts.append(Card(f"{sample}, furthest from the training cohort's mean:", lines))
    if useful and deviations.empty:
        parts.append("Too little of the well-predicted pathways was assayed to name any.")
    elif deviations["sample"].nunique() > len(shown):
        parts.append("The table of deviations has the other tumours.")
    return parts


def contrast_summary(result: Contrast) -> Summary:
    (first, second), sizes, found = result.between, result.decided["tumours"], result.findings
    lines = [
        f"Compared {first} ({sizes[first]:,} tumours) with {second} ({sizes[second]:,}) by the "
        f"predicted activity of {counted(len(result.contrast), 'pathway')}.",
        _assayed(result.assay),
    ]
    if found.differing.empty:
        return [*lines, f"No pathway's predicted activity differs (q <= {SIGNIFICANT})."]
    lines.append(
        f"It differs for {len(found.differing):,} (q <= {SIGNIFICANT}), of which the model "
        f"predicts {len(found.trusted):,} {_WELL}."
    )
    largest = [
        Line(
            [
                Link("pathway", row["pathway"], row["name"]),
                f": {abs(row['effect']):.2f} SD higher in "
                f"{first if row['difference'] > 0 else second} (q = {row['q']:.2g})",
            ],
            _causes(result, row["pathway"], row["difference"]),
        )
        for row in found.trusted.head(5).to_dict("records")
    ]
    card = Card("Largest differences, and the alterations behind them:", largest)
    return [*lines, card] if largest else lines


def _causes(result: Contrast, pathway: str, difference: float) -> str:
    terms = result.contributions[result.contributions["pathway"] == pathway]
    return ", ".join(
        f"{term['gene']} {kind.participle} in {term['mean_a']:.0%} against {term['mean_b']:.0%}"
        if (kind := KINDS[term["alteration"]]).is_event
        else f"{term['gene']} {kind.noun} {term['mean_a']:.2f} against {term['mean_b']:.2f}"
        for term in terms[terms["contribution"] * difference > 0].head(3).to_dict("records")
    )


def _assayed(assay: Assay) -> str:
    """How much of the models the assay measured."""
    if not assay.missing.any():
        return "Every predictor of the models was assayed."
    has_terms = assay.model.pathways["n_predictors"].to_numpy() > 0
    unassayed = np.flatnonzero(assay.missing.any(axis=1))
    gaps = assay.model.predictors["alteration"].take(unassayed).value_counts()
    lacking = [f"{KINDS[str(kind)].noun} of {counted(n, 'gene')}" for kind, n in gaps.items()]
    return (
        f"The assay measured {assay.measured()[has_terms].mean():.0%} of a model's weight, on "
        f"average. Missing, in one tumour or more: {', '.join(lacking)}."
    )
