"""`predict`: new tumours' pathway activity from their mutations and copy number alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mudpath.backends.interface import Backend
from mudpath.data import Source
from mudpath.errors import MudpathError
from mudpath.models.assay import Assay
from mudpath.models.intervals import cv_half_widths, ols_half_widths
from mudpath.models.new_tumours import ModelSource, read_new_tumours
from mudpath.models.predictors import MUTATION
from mudpath.models.wording import MOSTLY_MEASURED, USEFUL_R2, coverage, well_predicted
from mudpath.progress import Progress
from mudpath.result import Result
from mudpath.run import Run
from mudpath.wording import counted

_FIT_OF_INTERVAL = {"cv": "lasso", "ols": "ols"}
_PATHWAYS_PER_TUMOUR = 10
_ALTERATIONS_PER_PATHWAY = 3
_TUMOURS_IN_SUMMARY = 3


@dataclass(repr=False, kw_only=True)
class PredictResult(Result):
    """Predicted activity with intervals, and what makes each tumour unusual."""

    TABLES = ("predictions", "deviations")

    predictions: pd.DataFrame
    deviations: pd.DataFrame
    """Each tumour's well-predicted pathways that lie furthest from the training mean."""
    assay: Assay
    level: float
    interval: str

    def contributions(self, sample: str, pathway: str) -> pd.DataFrame:
        """Each predictor's part of one prediction's distance from the training mean."""
        model = self.assay.model
        if sample not in self.assay.tumours or pathway not in model.pathways["pathway"].array:
            raise MudpathError(f"There is no prediction of {pathway!r} for {sample!r}.")
        tumour, predictor = self.assay.tumours.get_loc(sample), model.terms["predictor"].to_numpy()
        coefficient = model.coefficients(_FIT_OF_INTERVAL[self.interval])
        terms = model.named_terms().assign(
            coefficient=coefficient,
            value=self.assay.values[predictor, tumour],
            training_mean=model.predictors["mean"].to_numpy()[predictor],
            contribution=coefficient * self.assay.deviations[predictor, tumour],
        )
        terms = terms[terms["pathway"] == pathway].drop(columns="pathway")
        return terms.sort_values("contribution", key=abs, ascending=False, ignore_index=True)

    def findings(self) -> list[str]:
        model, tumours = self.assay.model, self.assay.tumours
        useful = int(well_predicted(model.pathways).sum())
        lines = [
            f"Predicted the activity of {counted(len(model.pathways), 'pathway')} in "
            f"{counted(len(tumours), 'tumour')}, with {100 * self.level:g}% intervals. "
            "For research use only.",
            f"In its own cohort the model predicted {useful:,} of them well (beyond chance, and at "
            f"least {USEFUL_R2:.0%} of the variance).",
            coverage(self.assay),
        ]
        if self.interval == "ols":
            lines.append(
                "Least-squares intervals ignore that the predictors were selected, and are too "
                "narrow; the default intervals are the ones that were cross-validated."
            )
        if saturated := self.predictions.loc[self.predictions["lower"].isna(), "pathway"].nunique():
            lines.append(f"The refit of {counted(saturated, 'pathway')} leaves no interval.")
        shown = self.deviations["sample"].unique()[:_TUMOURS_IN_SUMMARY]
        for sample in shown:
            lines += ["", f"{sample}, furthest from the training cohort's mean:"]
            for row in self.deviations[self.deviations["sample"] == sample][:3].to_dict("records"):
                lines += [
                    f"  {row['name']}: {row['z']:+.1f} SD; activity {row['activity']:.2g} "
                    f"({row['lower']:.2g} to {row['upper']:.2g})",
                    f"        {row['alterations']}",
                ]
        if useful and self.deviations.empty:
            lines.append("Too little of the well-predicted pathways was assayed to name any.")
        elif self.deviations["sample"].nunique() > len(shown):
            lines += ["", "The table of deviations has the other tumours."]
        return lines


def predict(
    model: ModelSource,
    mutations: Source | Sequence[Source],
    *,
    cnv: Source | None = None,
    panel: Source | Iterable[str] | None = None,
    samples: Source | Iterable[str] | None = None,
    pass_only: bool = False,
    level: float = 0.9,
    interval: str = "cv",
    seed: int = 0,
    backend: str | Backend = "auto",
    threads: int | None = None,
    gene_table: Source | None = None,
    progress: Progress | None = None,
) -> PredictResult:
    """Predict each pathway's activity in one tumour or many, with an interval at `level`.

    `model` is a model file, the folder that holds one, or the result of `fit`. `panel` lists the
    genes that were assayed. A predictor that was not is held at its training mean, which lowers
    `measured` and widens the interval. `interval` is "cv", the lasso with its cross-validated
    errors, or "ols", the least-squares refit with its classical interval.
    """
    run = Run("predict", locals())
    if not 0 < level < 1:
        raise MudpathError(f"--level must lie between 0 and 1, such as 0.9, not {level:g}.")
    if interval not in _FIT_OF_INTERVAL:
        raise MudpathError(f"--interval must be cv or ols, not {interval!r}.")
    assay = read_new_tumours(run, model, mutations, cnv, panel, samples, pass_only)
    with run.timed("predict"):
        fit = _FIT_OF_INTERVAL[interval]
        activity, measured = assay.activity(fit), assay.measured(fit)
        if interval == "cv":
            half_width = cv_half_widths(assay.model, assay.missing, level)
        else:
            half_width = ols_half_widths(assay.model, assay.deviations, assay.missing, level)
        predictions = _table(assay, activity, half_width, measured)
        deviations = _deviations(assay, fit, predictions, activity, measured)
    return PredictResult(
        predictions=predictions,
        deviations=deviations,
        assay=assay,
        level=level,
        interval=interval,
        log=run.reader.log,
        run=run.record(tumours=len(assay.tumours), training_tumours=assay.model.tumours),
    )


def _table(
    assay: Assay, activity: np.ndarray, half_width: np.ndarray, measured: np.ndarray
) -> pd.DataFrame:
    """Tumour after tumour, from (pathways, tumours) arrays."""
    pathways = assay.model.pathways
    pathway = np.tile(np.arange(len(pathways), dtype=np.int32), len(assay.tumours))
    tumour = np.repeat(np.arange(len(assay.tumours), dtype=np.int32), len(pathways))
    columns = {
        "sample": pd.Categorical.from_codes(tumour, pd.Index(assay.tumours.array)),
        "pathway": pd.Categorical.from_codes(pathway, pd.Index(pathways["pathway"].array)),
        "activity": activity.T.ravel(),
        "lower": (activity - half_width).T.ravel(),
        "upper": (activity + half_width).T.ravel(),
        "r2_pred": pathways["r2_pred"].to_numpy()[pathway],
        "measured": measured.T.ravel(),
    }
    return pd.DataFrame(columns, copy=False)


def _deviations(
    assay: Assay, fit: str, predictions: pd.DataFrame, activity: np.ndarray, measured: np.ndarray
) -> pd.DataFrame:
    pathways = assay.model.pathways
    z = (activity - pathways[["mean"]].to_numpy()) / pathways[["sd"]].to_numpy()
    distance = np.abs(z) * (well_predicted(pathways)[:, None] & (measured >= MOSTLY_MEASURED))
    furthest = np.argsort(-distance.T, axis=1, kind="stable")[:, :_PATHWAYS_PER_TUMOUR]
    tumour, place = np.nonzero(np.take_along_axis(distance.T, furthest, axis=1))
    pathway = furthest[tumour, place]
    table = predictions.take(tumour * len(pathways) + pathway).reset_index(drop=True)
    table.insert(2, "name", pathways["name"].array.take(pathway))
    return table.astype({"sample": str, "pathway": str}).assign(
        training_mean=pathways["mean"].to_numpy()[pathway],
        z=z[pathway, tumour],
        alterations=pd.array(_causes(assay, fit, pathway, tumour), dtype=str),
    )


def _causes(assay: Assay, fit: str, pathways: np.ndarray, tumours: np.ndarray) -> list[str]:
    """For each pair, the alterations that push the prediction furthest in its direction."""
    model = assay.model
    starts = np.cumsum([0, *model.pathways["n_predictors"]])
    predictor, coefficient = model.terms["predictor"].to_numpy(), model.coefficients(fit)
    states = [
        (f"no {gene} mutation", f"{gene} mutation")
        if alteration == MUTATION
        else (f"low {gene} copy number", f"high {gene} copy number")
        for gene, alteration in model.predictors[["gene", "alteration"]].values
    ]
    causes = []
    for pathway, tumour in zip(pathways, tumours, strict=True):
        terms = slice(starts[pathway], starts[pathway + 1])
        deviation = assay.deviations[predictor[terms], tumour]
        part = coefficient[terms] * deviation
        push = part * np.sign(part.sum())
        strongest = np.argsort(-push, kind="stable")[:_ALTERATIONS_PER_PATHWAY]
        causes.append(
            ", ".join(
                f"{states[predictor[terms][term]][int(deviation[term] > 0)]} ({part[term]:+.2g})"
                for term in strongest[push[strongest] > 0]
            )
        )
    return causes
