"""Phrases that the summaries of the activity models share."""

import numpy as np
import pandas as pd

from mudpath.models.assay import Assay
from mudpath.models.predictors import describe
from mudpath.stats.significance import SIGNIFICANT
from mudpath.wording import counted

USEFUL_R2 = 0.1
MOSTLY_MEASURED = 0.5


def alteration_names(table: pd.DataFrame) -> list[str]:
    """Such as `MET copy number`, for each row."""
    pairs = zip(table["gene"], table["alteration"], strict=True)
    return [f"{gene} {describe(alteration)}" for gene, alteration in pairs]


def coverage(assay: Assay) -> str:
    """How much of the models the assay measured."""
    if not assay.missing.any():
        return "Every predictor of the models was assayed."
    has_terms = assay.model.pathways["n_predictors"].to_numpy() > 0
    unassayed = np.flatnonzero(assay.missing.any(axis=1))
    gaps = assay.model.predictors["alteration"].take(unassayed).value_counts()
    lacking = [f"{describe(str(kind))} of {counted(genes, 'gene')}" for kind, genes in gaps.items()]
    return (
        f"The assay measured {assay.measured()[has_terms].mean():.0%} of a model's weight, on "
        f"average. Missing, in one tumour or more: {', '.join(lacking)}."
    )


def well_predicted(pathways: pd.DataFrame) -> np.ndarray:
    """The pathways worth quoting: beyond chance, if that was tested, and by a useful margin."""
    return ((pathways["r2_pred"] >= USEFUL_R2) & ~(pathways["q"] > SIGNIFICANT)).to_numpy()
