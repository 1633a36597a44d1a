"""The colours and names of alterations."""

from collections.abc import Iterable

import pandas as pd
from matplotlib.patches import Patch

from mudpath.data.kinds import KINDS, alteration_name
from mudpath.report.figures.sheet import swatch
from mudpath.report.figures.text import label


def alteration_colours(table: pd.DataFrame) -> list[str]:
    return [KINDS[alteration].colour for alteration in table["alteration"]]


def alteration_key(table: pd.DataFrame) -> dict[str, Patch]:
    present = set(table["alteration"])
    return {
        kind.noun.capitalize(): swatch(kind.colour)
        for name, kind in KINDS.items()
        if name in present
    }


def predictor_labels(predictors: Iterable[tuple[str, str]]) -> list[str]:
    return [alteration_name(label(gene, 24), alteration) for gene, alteration in predictors]
