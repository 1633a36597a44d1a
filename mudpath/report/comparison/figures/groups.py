"""Tumour by tumour: activity along the outcome, and groups' oncoplots side by side."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mudpath.comparison.features import ACTIVITY, GENE
from mudpath.comparison.result import Comparison
from mudpath.errors import MudpathError
from mudpath.report.choices import require_known
from mudpath.report.comparison import wording
from mudpath.report.comparison.figures.choices import chosen_rows
from mudpath.report.figures import style
from mudpath.report.figures.cells import MOST_AS_SHAPES, rule
from mudpath.report.figures.changes import draw_changes
from mudpath.report.figures.sheet import Sheet, name_rows, round_ticks
from mudpath.report.figures.style import PAGE_WIDTH, SMALL, Look, styled
from mudpath.report.figures.text import label, widest, wrapped
from mudpath.stats.significance import SIGNIFICANT
from mudpath.wording import chance

MOST_SIDE_BY_SIDE = 6
_GOLDEN = 0.6180339887
_ROW, _SHARES = 0.135, 0.42
_HEIGHT, _NARROWEST_RULED = 1.25, 0.05


@styled()
def activity_by_outcome(
    result: Comparison, features: Sequence[str] | None = None, top: int = 6
) -> Figure:
    """Each tumour's activity by group, or against a number; by default for the strongest."""
    outcome, sheet = result.outcome, Sheet()
    if outcome.shape == "survival":
        raise MudpathError("For survival, draw survival_curves.")
    names = [label(wording.group_name(result, name), 24) for name in outcome.labels]
    width = max(1.75, 0.17 * len(names))
    slanted = bool(names) and widest(names, 6.5) > 0.9 * width / len(names)
    down = _HEIGHT + 0.78 + slanted * 0.7 * widest(names, 6.5)
    in_a_row = max(1, int(PAGE_WIDTH // (width + 0.55)))
    for place, row in enumerate(
        list[Any](chosen_rows(result, ACTIVITY, features, top).itertuples())
    ):
        left, upper = place % in_a_row * (width + 0.6), place // in_a_row * down
        axes = sheet.panel(left, upper, width, _HEIGHT)
        scores = result.features[ACTIVITY].values.loc[row.feature]
        x, y = outcome.values[scores.index].to_numpy(float), scores.to_numpy(float)
        if names:
            x = _boxes(axes, x, y, len(names))
            slant: Look = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
            axes.set_xticks(range(len(names)), names, **(slant if slanted else {}))
        else:
            ends = np.array([x.min(), x.max()])
            axes.plot(ends, np.polyval(np.polyfit(x, y, 1), ends), color=style.INK, zorder=3)
            axes.set_xlabel(label(outcome.column, 36))
            axes.xaxis.set_major_locator(round_ticks(5))
        look: Look = {"markersize": 1.8 if len(x) > 150 else 2.8, "markeredgewidth": 0}
        axes.plot(
            x, y, "o", color=style.BLUE, alpha=0.5, rasterized=len(x) > MOST_AS_SHAPES, **look
        )
        axes.yaxis.set_major_locator(round_ticks(5))
        axes.set_ylabel("Activity" * (left == 0))
        sheet.write(left, upper - 0.19, wrapped(row.name, 28), weight="bold")
        sheet.write(left, upper - 0.06, f"q {chance(row.q)}", size=6.5, color=style.MUTED)
    return sheet.finish()


def _boxes(axes: Axes, group: np.ndarray, values: np.ndarray, groups: int) -> np.ndarray:
    """Draws each group's quartiles, and returns places for its points, spread evenly across."""
    present = np.unique(group)
    low, middle, high = np.transpose(
        [np.percentile(values[group == g], [25, 50, 75]) for g in present]
    )
    outline: Look = {"fill": False, "edgecolor": style.INK, "linewidth": 0.5, "zorder": 3}
    axes.bar(present, high - low, 0.7, low, **outline)
    axes.hlines(middle, present - 0.35, present + 0.35, style.INK, linewidth=1.1, zorder=3)
    axes.use_sticky_edges = False
    axes.set_xlim(-0.6, groups - 0.4)
    return group + 0.56 * (values.argsort().argsort() * _GOLDEN % 1 - 0.5)


@styled()
def group_oncoplots(
    result: Comparison, genes: Sequence[str] | None = None, top: int = 20
) -> Figure:
    """Each group's driver alterations: the genes that differ, and then the commonest."""
    outcome, drivers, sheet = result.outcome, result.drivers, Sheet()
    if drivers is None or not outcome.labels:
        raise MudpathError("Oncoplots need a comparison of groups, with --mutations.")
    status, finding = result.features[GENE].values, result.findings[GENE]
    commonest = status.mean(axis=1).sort_values(ascending=False, kind="stable")
    differ = list(finding.tested["feature"][finding.tested["q"] <= SIGNIFICANT][:top])
    if genes is None:
        first = commonest.index[commonest.index.isin(differ)]
        genes = list(first.append(commonest.index[commonest > 0]).unique()[:top])
    require_known(genes, status.index.tolist(), "gene")
    status, rows = status.loc[list(genes)], drivers.genes.get_indexer(pd.Index(genes))
    group = outcome.values[status.columns].to_numpy()
    sizes = np.bincount(group)
    room = PAGE_WIDTH - 0.7 - _SHARES * np.count_nonzero(sizes)
    widths = np.maximum(0.7, min(room, 0.12 * sizes.sum()) * sizes / sizes.sum())
    left, y, key = 0.0, np.arange(len(rows)), dict[str, Artist]()
    for place in np.flatnonzero(sizes):
        own = status.loc[:, group == place]
        columns = drivers.tumours.get_indexer(own.columns)
        changes, assayed = (m[np.ix_(rows, columns)] for m in (drivers.changes, drivers.assayed))
        order = np.lexsort([*changes[::-1], *~assayed[::-1], *(changes == 0)[::-1]])
        axes = sheet.rows(left, 0, widths[place], len(rows), _ROW)
        key |= draw_changes(axes, changes[:, order], assayed[:, order], y, result.has_classes)
        axes.set_xlim(0, len(order))
        if widths[place] > _NARROWEST_RULED * len(order):
            rule(axes, len(order))
        axes.set_axis_off()
        shares = ["" if np.isnan(share) else f"{share:.0%}" for share in own.mean(axis=1)]
        name_rows(axes, shares, right=True, size=SMALL)
        if left == 0:
            for bold in (True, False):
                names = [label(gene, 24) * ((gene in differ) == bold) for gene in genes]
                name_rows(axes, names, style="italic", weight="bold" if bold else "normal")
        name = wording.group_name(result, outcome.labels[place])
        sheet.heading(left, -0.2, label(name, int(13 * (widths[place] + _SHARES))))
        sheet.write(left, -0.07, f"n = {sizes[place]:,}", color=style.MUTED)
        left += widths[place] + _SHARES
    sheet.key(0, len(rows) * _ROW + 0.1, key, columns=4)
    return sheet.finish()
