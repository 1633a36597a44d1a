"""Mutations and copy number as predictors: their colours, names and effects."""

from collections.abc import Iterable

import pandas as pd
from matplotlib.patches import Patch

from mudpath.models.fit_result import FitResult
from mudpath.models.predictors import COPY_NUMBER, MUTATION, describe
from mudpath.report.figures import style
from mudpath.report.figures.sheet import swatch
from mudpath.report.figures.text import label

PREDICTOR = ["gene", "alteration"]
_COLOURS = {MUTATION: style.GREEN, COPY_NUMBER: style.ORANGE}


def alteration_colours(table: pd.DataFrame) -> list[str]:
    return [_COLOURS[alteration] for alteration in table["alteration"]]


def alteration_key(table: pd.DataFrame) -> dict[str, Patch]:
    present = set(table["alteration"])
    return {
        describe(kind).capitalize(): swatch(c) for kind, c in _COLOURS.items() if kind in present
    }


def predictor_labels(predictors: Iterable[tuple[str, str]]) -> list[str]:
    return [f"{label(gene, 24)} {describe(alteration)}" for gene, alteration in predictors]


def term_effects(result: FitResult, pathways: Iterable[str] | None = None) -> pd.DataFrame:
    """Coefficients with their `effect`: the activity's SDs gained per SD of the predictor."""
    terms, model = result.coefficients, result.model
    if pathways is not None:
        terms = terms[terms["pathway"].isin(pathways)]
    terms = terms.merge(model.predictors[[*PREDICTOR, "sd"]], on=PREDICTOR, how="left")
    spread = model.pathways.set_index("pathway")["sd"][terms["pathway"]].to_numpy()
    return terms.assign(effect=terms["lasso"] * terms["sd"] / spread)
