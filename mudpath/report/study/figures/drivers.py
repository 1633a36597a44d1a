"""Which genes and pathways are altered in which cohorts."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from mudpath.collaboration.groups import plateau
from mudpath.errors import MudpathError
from mudpath.pancancer import drivers
from mudpath.pancancer.result import PanCancer
from mudpath.report.choices import require_known
from mudpath.report.figures import style
from mudpath.report.figures.sheet import Sheet, name_columns, name_rows, swatch, tiles
from mudpath.report.figures.style import ROW, SMALL, styled
from mudpath.report.figures.text import label
from mudpath.wording import counted, percent

MOST_GROUPS = 60
_MOST_WITH_FIGURES = 26
_CELL, _NARROW_CELL, _CELL_HEIGHT = 0.23, 0.12, 0.16
_DARK = 0.55


@styled()
def pathway_map(result: PanCancer, collection: str | None = None, top: int = 30) -> Figure:
    """The share of each cohort that is altered in the pathways most often under selection."""
    if result.selection.empty:
        raise MudpathError("The study has no finished collaborate job that tested for selection.")
    collections = list(result.selection["collection"].unique())
    collection = collections[0] if collection is None else collection
    require_known([collection], collections, "collection")
    rows = result.selection[result.selection["collection"] == collection]
    found, names = drivers.pathway_map(rows), dict(zip(rows["pathway"], rows["name"], strict=True))
    labels = [label(names[pathway]) for pathway in found.altered.index[:top]]
    return _drawn(result, found, labels, "Tumours with a driver alteration", "normal")


@styled()
def gene_map(result: PanCancer, top: int = 40) -> Figure:
    """The share of each cohort that is mutated in the genes that are most often drivers."""
    if result.recurrence.empty:
        raise MudpathError("The study has no driver gene.")
    found = drivers.gene_map(result.genes)
    labels = [label(gene, 24) for gene in found.altered.index[:top]]
    return _drawn(result, found, labels, "Tumours with a mutation", "italic")


def _drawn(
    result: PanCancer, found: drivers.DriverMap, labels: Sequence[str], title: str, slant: str
) -> Figure:
    if not labels:
        raise MudpathError("Nothing is under selection in any cohort.")
    tumours = drivers.group_sizes(result.genes)[found.altered.columns]
    tumours = tumours[tumours.index.isin(tumours.nlargest(MOST_GROUPS).index)]
    share = found.altered[tumours.index].to_numpy(float)[: len(labels)]
    selected = found.selected[tumours.index].to_numpy(bool)[: len(labels)]
    has_figures = len(tumours) <= _MOST_WITH_FIGURES
    sheet, height = Sheet(), len(labels) * _CELL_HEIGHT
    axes = sheet.bare(0, 0, len(tumours) * (_CELL if has_figures else _NARROW_CELL), height)
    tiles(axes, np.where(np.isnan(share) | selected, np.nan, 0), cmap=ListedColormap([style.BLANK]))
    mesh = tiles(axes, np.where(selected, share, np.nan), cmap=style.HEAT, vmin=0, vmax=1)
    for row, column in np.argwhere((share > 0) & has_figures):
        value, is_selected = share[row, column], selected[row, column]
        colour = ("white" if value > _DARK else style.INK) if is_selected else style.MUTED
        place = {"ha": "center", "va": "center_baseline"}
        axes.text(column, row, percent(value).rstrip("%"), place, size=SMALL, color=colour)
    name_rows(axes, labels, style=slant)
    name_columns(axes, [f"{label(name, 30)} ({n:,})" for name, n in tumours.items()], size=6.5)
    sheet.scale(0, height + 0.1, mesh, title, ticks=[0, 0.5, 1], format=PercentFormatter(1))
    sheet.key(0, height + 0.52, {"Not under selection there": swatch(style.BLANK)})
    return sheet.finish()


@styled()
def cohort_groups(result: PanCancer) -> Figure:
    """The coverage and size of each cohort's groups."""
    if result.groups.empty:
        raise MudpathError("The study has no group of pathways.")
    found = list(result.groups.groupby(["cohort", "collection", "subtype"], sort=False))
    found, sheet = found[:MOST_GROUPS], Sheet()
    axes = sheet.rows(0, 0, 2.4, len(found))
    ends, notes = {search: np.full(len(found), np.nan) for search in ("paper", "adjusted")}, []
    for row, (_, steps) in enumerate(found):
        paper, adjusted = (plateau(steps[steps["search"] == search]) for search in ends)
        ends["paper"][row] = paper["mcr"].min()
        notes.append(counted(len(paper), "pathway"))
        if len(adjusted) > 1:
            ends["adjusted"][row] = adjusted["mcr"].min()
            notes[-1] += f"; {len(adjusted)} beyond chance"
    y = np.arange(len(found))
    (beyond,) = axes.plot(ends["adjusted"], y, "D", color=style.ORANGE, ms=4.5, clip_on=False)
    (published,) = axes.plot(ends["paper"], y, "o", color=style.BLUE, ms=3.2, clip_on=False)
    name_rows(
        axes,
        [label(", ".join(part for part in map(str, key) if part != "all")) for key, _ in found],
    )
    name_rows(axes, notes, right=True, gap=0.1, size=6.5)
    axes.hlines(y, 0, 1, style.BLANK, linewidth=0.5, zorder=0)
    axes.set(xlim=(0, 1), xlabel="Tumours mutated in every pathway of the group")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    entries = {"Published search": published, "Beyond chance": beyond}
    sheet.key(0, len(found) * ROW + 0.42, entries, columns=2)
    return sheet.finish()
