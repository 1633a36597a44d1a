"""Coefficients on a common scale."""

from collections.abc import Iterable

import pandas as pd

from mudpath.models.fit_result import Fit
from mudpath.report.figures.alterations import PREDICTOR


def term_effects(result: Fit, pathways: Iterable[str] | None = None) -> pd.DataFrame:
    """Coefficients with their `effect`: the activity's SDs gained per SD of the predictor."""
    terms, model = result.coefficients, result.model
    if pathways is not None:
        terms = terms[terms["pathway"].isin(pathways)]
    terms = terms.merge(model.predictors[[*PREDICTOR, "sd"]], on=PREDICTOR, how="left")
    spread = model.pathways.set_index("pathway")["sd"][terms["pathway"]].to_numpy()
    return terms.assign(effect=terms["lasso"] * terms["sd"] / spread)
