"""`predict`: new tumours' pathway activity from their mutations and copy number alone."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pandas as pd

from mudpath.data.kinds import KINDS, alteration_name
from mudpath.data.log import InputLog
from mudpath.data.result import Result
from mudpath.errors import MudpathError
from mudpath.models.assay import Assay
from mudpath.models.intervals import cv_half_widths, ols_half_widths
from mudpath.options.models import PredictOptions

MOSTLY_MEASURED = 0.5
_FIT_OF_INTERVAL = {"cv": "lasso", "ols": "ols"}
_PATHWAYS_PER_TUMOUR = 10
_ALTERATIONS_PER_PATHWAY = 3


class Decided(TypedDict):
    tumours: int
    training_tumours: int


@dataclass(repr=False, kw_only=True)
class Prediction(Result):
    """Predicted activity with intervals, and what makes each tumour unusual."""

    TABLES = ("predictions", "deviations")

    predictions: pd.DataFrame
    deviations: pd.DataFrame
    """Each tumour's well-predicted pathways that lie furthest from the training mean."""
    assay: Assay
    options: PredictOptions
    decided: Decided

    def contributions(self, sample: str, pathway: str) -> pd.DataFrame:
        """Each predictor's part of one prediction's distance from the training mean."""
        model = self.assay.model
        if sample not in self.assay.tumours or pathway not in model.pathways["pathway"].array:
            raise MudpathError(f"There is no prediction of {pathway!r} for {sample!r}.")
        tumour, predictor = self.assay.tumours.get_loc(sample), model.terms["predictor"].to_numpy()
        coefficient = model.coefficients(_FIT_OF_INTERVAL[self.options.interval])
        terms = model.named_terms().assign(
            coefficient=coefficient,
            value=self.assay.values[predictor, tumour],
            training_mean=model.predictors["mean"].to_numpy()[predictor],
            contribution=coefficient * self.assay.deviations[predictor, tumour],
        )
        terms = terms[terms["pathway"] == pathway].drop(columns="pathway")
        return terms.sort_values("contribution", key=abs, ascending=False, ignore_index=True)

    @property
    def findings(self) -> pd.DataFrame:
        """The `deviations`, with their interval on the scale of `z` as `z_lower` and `z_upper`."""
        rows = self.deviations
        spread = self.assay.model.pathways.set_index("pathway")["sd"][rows["pathway"]].to_numpy()
        return rows.assign(
            z_lower=(rows["lower"] - rows["training_mean"]) / spread,
            z_upper=(rows["upper"] - rows["training_mean"]) / spread,
        )


def predict_activity(assay: Assay, options: PredictOptions, log: InputLog) -> Prediction:
    fit = _FIT_OF_INTERVAL[options.interval]
    activity, measured = assay.activity(fit), assay.measured(fit)
    if options.interval == "cv":
        half_width = cv_half_widths(assay.model, assay.missing, options.level)
    else:
        half_width = ols_half_widths(assay.model, assay.deviations, assay.missing, options.level)
    predictions = _table(assay, activity, half_width, measured)
    return Prediction(
        predictions=predictions,
        deviations=_deviations(assay, fit, predictions, activity, measured),
        assay=assay,
        options=options,
        decided={"tumours": len(assay.tumours), "training_tumours": assay.model.tumours},
        log=log,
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
    trusted = assay.model.well_predicted[:, None] & (measured >= MOSTLY_MEASURED)
    distance = np.abs(z) * trusted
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
        (f"no {name}", name) if KINDS[kind].is_event else (f"low {name}", f"high {name}")
        for gene, kind in model.predictors[["gene", "alteration"]].values
        for name in [alteration_name(gene, kind)]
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
