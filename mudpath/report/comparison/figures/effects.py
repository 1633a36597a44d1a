"""The forest plot."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from mudpath.comparison.features import GENE
from mudpath.comparison.result import Comparison
from mudpath.report.comparison import wording
from mudpath.report.comparison.figures.choices import chosen_rows
from mudpath.report.figures import style
from mudpath.report.figures.sheet import Sheet, mark, name_rows, round_ticks
from mudpath.report.figures.style import ROW, styled
from mudpath.report.figures.text import label, widest
from mudpath.stats.significance import SIGNIFICANT
from mudpath.wording import chance

_WIDTH, _FEWEST_ROWS, _SMALL = 2.0, 10, 6.5


@styled()
def forest(
    result: Comparison,
    kind: str | None = None,
    features: Sequence[str] | None = None,
    top: int = 20,
) -> Figure:
    """Effects with their intervals, for one `kind`: `activity`, `pathway` or `gene`."""
    rows = chosen_rows(result, kind, features, top)
    kind = rows["kind"].iloc[0]
    if features is None:
        tested = result.findings[kind].tested
        others = tested[tested["q"] > SIGNIFICANT].drop(rows.index, errors="ignore")
        rows = rows.sort_values("effect", ascending=False, kind="stable")
        rows = pd.concat([rows, others.head(max(0, min(top, _FEWEST_ROWS) - len(rows)))])
    each, is_ratio, sheet = list[Any](rows.itertuples()), result.is_ratio(kind), Sheet()
    axes, y = sheet.rows(0, 0, _WIDTH, len(rows)), np.arange(len(rows))
    passes, rises = rows["q"] <= SIGNIFICANT, rows["effect"] > is_ratio
    colours = np.select([~passes, rises], [style.GREY, style.RED], style.BLUE).tolist()
    axes.hlines(y, rows["lower"], rows["upper"], colours, linewidth=0.9)
    axes.scatter(rows["effect"], y, 11, colours, marker="s", linewidths=0, zorder=3)
    axes.axvline(is_ratio, color=style.MUTED, linewidth=0.5)
    if is_ratio:
        _ratio_axis(axes, min(1, rows["lower"].min()), max(1, rows["upper"].max()))
    axes.set_xlabel(wording.effect_name(result, kind))
    name_rows(axes, map(label, rows["name"]), style="italic" if kind == GENE else "normal")
    columns = {
        "Group": [label(row.group, 24) for row in each if "group" in rows],
        "Altered": [f"{row.altered:,} of {row.n:,}" for row in each if kind != "activity"],
        "Estimate (95% CI)": [
            wording.with_interval(row, is_ratio).replace("-", "−") for row in each
        ],
        "q": list(map(chance, rows["q"])),
    }
    gap = 0.12
    for heading, texts in columns.items():
        if texts:
            name_rows(axes, texts, right=True, gap=gap, size=_SMALL)
            sheet.write(_WIDTH + gap, -0.05, heading, size=_SMALL, color=style.MUTED)
            gap += widest([heading, *texts], _SMALL) + 0.14
    sides = zip(wording.sides(result, kind), (style.RED, style.BLUE), strict=True)
    entries = {label(text[0].upper() + text[1:]): mark(c, "s") for text, c in sides if c in colours}
    entries |= {f"q > {SIGNIFICANT}": mark(style.GREY, "s")} if not passes.all() else {}
    sheet.key(0, len(rows) * ROW + 0.38, entries, columns=3)
    if (rows["interval"] == "penalised").any():
        sheet.write(0, len(rows) * ROW + 0.64, wording.PENALISED, size=_SMALL, color=style.MUTED)
    return sheet.finish()


def _ratio_axis(axes: Axes, low: float, high: float) -> None:
    """Logarithmic, with plain numbers for ticks. It is cut where an interval is all but endless."""
    low, high = max(low, 1e-6), min(high, 1e6)
    margin = (high / low) ** 0.04
    axes.set_xlim(low / margin, high * margin)
    axes.set_xscale("log")
    decades = np.log10(high / low)
    if decades < 0.7:
        ticks = np.asarray(round_ticks(5).tick_values(low, high))
    else:
        steps = [1, 2, 5] if decades < 2.2 else [1]
        ticks = np.outer(10.0 ** np.arange(-6, 7, 1 + (decades > 5) + (decades > 8)), steps).ravel()
    axes.set_xticks(ticks[(ticks >= low / margin) & (ticks <= high * margin)])
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.8g}"))
    axes.xaxis.set_minor_locator(NullLocator())
