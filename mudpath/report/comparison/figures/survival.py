"""Kaplan-Meier curves, with the numbers at risk."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from mudpath.comparison.features import ACTIVITY
from mudpath.comparison.result import Comparison
from mudpath.errors import MudpathError
from mudpath.report.comparison import wording
from mudpath.report.comparison.figures.choices import chosen_rows
from mudpath.report.figures import style
from mudpath.report.figures.sheet import Sheet, name_rows, round_ticks
from mudpath.report.figures.style import ROW, SMALL, Look, styled
from mudpath.report.figures.text import label, wrapped
from mudpath.stats.regression.cox import kaplan_meier
from mudpath.stats.regression.likelihood import Z_95
from mudpath.wording import chance

_WIDTH, _HEIGHT, _ACROSS, _DOWN, _IN_A_ROW = 1.7, 1.35, 2.45, 2.85, 3
_MOST_STEPS = 400


@styled()
def survival_curves(
    result: Comparison, kind: str | None = None, features: Sequence[str] | None = None, top: int = 3
) -> Figure:
    """By alteration, or by thirds of activity; by default for the strongest findings."""
    if result.outcome.events is None:
        raise MudpathError("Survival curves need a comparison with --survival.")
    sheet = Sheet()
    for place, row in enumerate(chosen_rows(result, kind, features, top).itertuples()):
        _panel(sheet, place % _IN_A_ROW * _ACROSS, place // _IN_A_ROW * _DOWN, result, row)
    return sheet.finish()


def _panel(sheet: Sheet, left: float, top: float, result: Comparison, row: Any) -> None:
    values = result.features[row.kind].values.loc[row.feature].dropna()
    outcome = result.outcome.of_tumours(values.index)
    assert outcome.events is not None
    times, events = outcome.values.to_numpy(), outcome.events.to_numpy()
    groups, end = _groups(values, row.kind), float(times.max()) or 1.0
    ticks = np.asarray(round_ticks(5).tick_values(0, end))
    ticks = ticks[(ticks >= 0) & (ticks <= end)]
    axes = sheet.panel(left, top, _WIDTH, _HEIGHT)
    axes.set(xlim=(0, end), ylim=(0, 1.02), xticks=ticks, yticks=[0, 0.25, 0.5, 0.75, 1])
    axes.set(xlabel=label(outcome.column, 36), ylabel="Without an event")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    sheet.write(left, top - 0.2, wrapped(row.name, 28), weight="bold")
    per = " per SD" * (row.kind == ACTIVITY)
    estimate = f"HR{per} {wording.with_interval(row, True)}, q {chance(row.q)}"
    sheet.write(left, top - 0.07, estimate, size=6.5, color=style.MUTED)
    table = sheet.rows(left, top + _HEIGHT + 0.42, _WIDTH, len(groups), ROW)
    table.set_xlim(0, end)
    table.set_axis_off()
    name_rows(table, ["At risk"], rows=[-1], gap=0.14, size=SMALL, color=style.MUTED)
    for line, (name, (inside, colour)) in enumerate(groups.items()):
        _curve(axes, times[inside], events[inside], colour)
        name_rows(table, [name], rows=[line], gap=0.14, size=6.5, color=colour, weight="bold")
        for tick in ticks:
            at_risk = f"{np.sum(times[inside] >= tick):,}"
            table.text(tick, line, at_risk, size=6.5, ha="center", va="center_baseline")


def _groups(values: pd.Series, kind: str) -> dict[str, tuple[np.ndarray, str]]:
    if kind != ACTIVITY:
        altered = values.to_numpy() > 0
        return {"Altered": (altered, style.RED), "Unaltered": (~altered, style.BLUE)}
    third = ((values.rank() - 0.5) * 3 // len(values)).to_numpy()
    named = (("High", 2, style.RED), ("Middle", 1, style.MUTED), ("Low", 0, style.BLUE))
    return {name: (third == n, colour) for name, n, colour in named if (third == n).any()}


def _curve(axes: Axes, times: np.ndarray, events: np.ndarray, colour: str) -> None:
    at, share, error = kaplan_meier(times, events)
    # One mark stands for all that would be drawn on top of it.
    pixel = np.floor(at / axes.get_xlim()[1] * _MOST_STEPS)
    is_censored = np.isin(at, times[~events])
    marks = np.flatnonzero(is_censored)[np.diff(pixel[is_censored], prepend=-1) > 0]
    axes.plot(at[marks], share[marks], "|", color=colour, markersize=2.5, markeredgewidth=0.4)
    kept = np.diff(pixel, append=np.inf) > 0
    at, share, error = np.append(0, at[kept]), np.append(1, share[kept]), np.append(0, error[kept])
    axes.step(at, share, where="post", color=colour, linewidth=0.9)
    band: Look = {"step": "post", "color": colour, "alpha": 0.1, "linewidth": 0}
    reach = np.exp(Z_95 * error)
    axes.fill_between(at, share / reach, np.minimum(1, share * reach), **band)
