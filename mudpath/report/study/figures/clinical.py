"""One clinical question, cohort beside cohort."""

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from mudpath.errors import MudpathError
from mudpath.pancancer.result import PanCancer
from mudpath.report.choices import require_known
from mudpath.report.comparison.wording import TITLES
from mudpath.report.figures import style
from mudpath.report.figures.sheet import Sheet, name_columns, name_rows, swatch, tiles
from mudpath.report.figures.style import SMALL, styled
from mudpath.report.figures.text import label
from mudpath.stats.significance import SIGNIFICANT

_CELL, _CELL_HEIGHT = 0.3, 0.16
_COLOURS = (style.BLANK, "#a9cfe8", "#f3b98f")


def comparable_kinds(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows of each kind in which something passes, and all ask one two-sided question."""
    return {
        str(kind): some
        for kind, some in rows.groupby("kind", sort=False)
        if (some["q"] <= SIGNIFICANT).any()
        and some["reading"].nunique() <= 2
        and some["measure"].nunique() == 1
    }


@styled()
def comparison_map(
    result: PanCancer, comparison: str, collection: str | None = None, top: int = 12
) -> Figure:
    """The effect in each cohort of the `top` features of each kind that pass in the most."""
    rows = result.comparison
    require_known([comparison], list(rows["comparison"].unique()), "comparison")
    rows = rows[rows["comparison"] == comparison]
    collection = rows["collection"].iloc[0] if collection is None else collection
    require_known([collection], list(rows["collection"].unique()), "collection")
    kinds = comparable_kinds(rows[rows["collection"] == collection])
    if not kinds:
        raise MudpathError(f"In {comparison}, nothing passes, or the cohorts' groups differ.")
    sheet, y, cohorts = Sheet(), 0.0, pd.Index(rows["cohort"].unique())
    for kind, some in kinds.items():
        y += _panel(sheet, y, TITLES[kind], some, cohorts, top) + 0.3
    name_columns(sheet.axes[0], [label(cohort, 24) for cohort in cohorts], size=6.5)
    return sheet.finish()


def _panel(
    sheet: Sheet, y: float, title: str, rows: pd.DataFrame, cohorts: pd.Index, top: int
) -> float:
    """Returns its height."""
    rows = rows.assign(passes=rows["q"] <= SIGNIFICANT)
    ranks = rows[rows["passes"]].groupby("feature")["p"].agg(["size", "min"])
    ranks = ranks[ranks.index.isin(rows.loc[rows["passes"] & (rows["like"] == ""), "feature"])]
    features = ranks.sort_values(["size", "min"], ascending=[False, True]).index[:top]
    shown, measure = rows[rows["feature"].isin(features)], rows["measure"].iloc[0]
    row = features.get_indexer(pd.Index(shown["feature"]))
    column = cohorts.get_indexer(pd.Index(shown["cohort"]))
    side = 1 + (shown["effect"] > ("ratio" in measure))
    cells = np.full((len(features), len(cohorts)), np.nan)
    cells[row, column] = side * shown["passes"]
    width, height = len(cohorts) * _CELL, len(features) * _CELL_HEIGHT
    axes = sheet.bare(0, y, width, height)
    tiles(axes, cells, cmap=ListedColormap(_COLOURS), vmin=0, vmax=2)
    for x, place, effect in zip(column.tolist(), row.tolist(), shown["effect"], strict=True):
        text = f"{effect:.2f}" if abs(effect) < 10 else f"{effect:.0f}" if effect < 999 else ">999"
        axes.text(x, place, text, size=SMALL, ha="center", va="center_baseline")
    name_rows(axes, map(label, shown.groupby("feature")["name"].first()[features]))
    sheet.write(-0.05, y - 0.05, title, size=style.TITLE, weight="bold", ha="right")
    readings = dict(zip(side[shown["passes"]], shown["reading"][shown["passes"]], strict=True))
    entries = {label(text): swatch(_COLOURS[place]) for place, text in sorted(readings.items())}
    sheet.write(width + 0.15, y + 0.1, measure, color=style.MUTED)
    sheet.key(width + 0.15, y + 0.16, entries | {f"q > {SIGNIFICANT}": swatch(style.BLANK)})
    return max(height, 0.5)
