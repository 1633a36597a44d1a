"""The oncoplot: pathways and their top genes by tumour, with mutation burden above."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from mudpath.collaboration.results import Enrichment
from mudpath.data import MISSENSE, SILENT
from mudpath.report.choices import require_known
from mudpath.report.collaboration.choices import chosen_subtype, hit_names, mudpac_pathways
from mudpath.report.figures import style
from mudpath.report.figures.cells import MOST_AS_SHAPES, boxes, rule, runs
from mudpath.report.figures.sheet import Sheet, name_rows, round_ticks, swatch
from mudpath.report.figures.style import PAGE_WIDTH, SMALL, styled
from mudpath.report.figures.text import label, subtype_label, widest
from mudpath.wording import percent

_MISSENSE, _DISRUPTIVE, _MULTI_HIT, _OWN, _SHARED, _ALL = range(1, 7)
_COLOURS = {
    _MISSENSE: style.GREEN,
    _DISRUPTIVE: style.RED,
    _MULTI_HIT: style.INK,
    _OWN: style.BLUE,
    _SHARED: "#a9cfe8",
    _ALL: style.ORANGE,
}
_TEXTS = {
    _OWN: "Pathway mutated",
    _SHARED: "Only in genes of a pathway above",
    _ALL: "Every pathway mutated",
}
_ROW, _GAP = 0.125, 0.35
"""A row in inches, and the space above a pathway's block in rows."""
_GENES, _GENES_PER_PATHWAY = 24, 8


@dataclass(frozen=True)
class _Row:
    text: str
    cells: np.ndarray
    """(tumours,) the kind of each cell, or 0."""
    is_gene: bool = False


@styled()
def oncoplot(
    result: Enrichment, subtype: str | None = None, pathways: Sequence[str] | None = None
) -> Figure:
    """Mutations in `pathways` (identifiers): by default the group, else the most enriched."""
    subtype = chosen_subtype(result, subtype)
    pathways = mudpac_pathways(result, subtype) if pathways is None else list(pathways)
    require_known(pathways, result.pathways, "pathway")
    tumours = result.subtypes.index[result.subtypes == subtype]
    calls = result.calls[(result.calls["effect"] != SILENT) & result.calls["tumour"].isin(tumours)]
    calls = calls.assign(column=tumours.get_indexer(pd.Index(calls["tumour"])))
    rows = _rows(result, subtype, pathways, calls, len(tumours))
    order = _waterfall(rows)
    cells = np.array([row.cells[order] for row in rows])
    gaps = [not row.is_gene and above.is_gene for above, row in pairwise(rows)]
    y = np.arange(len(rows)) + _GAP * np.cumsum([0, *gaps])

    sheet, height = Sheet(), y[-1] + 1
    width = max(3.0, PAGE_WIDTH - 1.3 - widest(row.text for row in rows))
    width = min(width, max(1.5, 0.13 * len(tumours)))
    sheet.heading(0, -0.72, f"{subtype_label(subtype)} (n = {len(tumours):,})")
    _burden(sheet.panel(0, -0.6, width, 0.54), calls, order)
    _matrix(sheet.rows(0, 0, width, height, _ROW), rows, cells, y)
    _shares(sheet.rows(width + 0.36, 0, 0.7, height, _ROW), cells, y)
    present = {*np.unique(cells), *np.where(calls["effect"] == MISSENSE, _MISSENSE, _DISRUPTIVE)}
    texts = dict(enumerate(hit_names(result), _MISSENSE)) | _TEXTS
    entries = {texts[kind]: swatch(colour) for kind, colour in _COLOURS.items() if kind in present}
    sheet.key(0, height * _ROW + 0.1, entries, columns=2)
    return sheet.finish()


def _rows(
    result: Enrichment, subtype: str, pathways: list[str], calls: pd.DataFrame, tumours: int
) -> list[_Row]:
    rows, above = [], set[str]()
    listed = _listed_genes(result, subtype, pathways)
    for pathway in map(result.pathways.__getitem__, pathways):
        inside = calls[calls["gene"].isin(pathway.genes)]
        cells = np.zeros(tumours, np.int8)
        cells[inside["column"]] = _SHARED
        cells[inside.loc[~inside["gene"].isin(above), "column"]] = _OWN
        above.update(pathway.genes)
        genes = [_gene_row(gene, inside, tumours) for gene in listed.get(pathway.id, [])]
        genes.sort(key=lambda row: -np.count_nonzero(row.cells))
        rows += [_Row(label(pathway.name), cells), *genes]
    if len(pathways) > 1:
        everywhere = np.all([row.cells for row in rows if not row.is_gene], axis=0)
        rows.append(
            _Row("Both" if len(pathways) == 2 else f"All {len(pathways)}", everywhere * _ALL)
        )
    return rows


def _listed_genes(result: Enrichment, subtype: str, pathways: list[str]) -> dict[str, list[str]]:
    """The highest-scoring genes, recurrent ones first, each under the first pathway that has it."""
    members = result.members
    members = members[(members["subtype"] == subtype) & members["pathway"].isin(pathways)]
    members = members.assign(step=pd.Index(pathways).get_indexer(pd.Index(members["pathway"])))
    genes = members.sort_values("step", kind="stable").drop_duplicates("gene")
    genes = genes.assign(recurs=genes["mutation_rate"] * (result.subtypes == subtype).sum() > 1.5)
    genes = genes.sort_values(["recurs", "log_score"], ascending=False, kind="stable")
    genes = genes.groupby("pathway").head(max(_GENES_PER_PATHWAY, 20 // len(pathways)))
    return {str(k): list(g) for k, g in genes.head(_GENES).groupby("pathway")["gene"]}


def _gene_row(gene: str, calls: pd.DataFrame, tumours: int) -> _Row:
    hits = calls[calls["gene"] == gene]
    cells = np.zeros(tumours, np.int8)
    cells[hits["column"]] = np.where(hits["effect"] == MISSENSE, _MISSENSE, _DISRUPTIVE)
    cells[np.bincount(hits["column"], minlength=tumours) > 1] = _MULTI_HIT
    return _Row(label(gene, 24), cells, is_gene=True)


def _waterfall(rows: list[_Row]) -> np.ndarray:
    """Tumours by how far down the pathways they stay covered, then gene by gene, then by kind."""
    depth = np.cumprod([row.cells > 0 for row in rows if not row.is_gene], axis=0).sum(axis=0)
    cells = np.array([row.cells for row in sorted(rows, key=lambda row: not row.is_gene)])[::-1]
    if cells.shape[1] > MOST_AS_SHAPES:  # Kinds that alternate within a pixel would blur.
        return np.lexsort([*np.where(cells, cells, _ALL + 1), -depth])
    return np.lexsort([*cells, *(cells == 0), -depth])


def _matrix(axes: Axes, rows: list[_Row], cells: np.ndarray, y: np.ndarray) -> None:
    tumours = cells.shape[1]
    boxes(axes, 0, tumours, y - 0.43, y + 0.43, style.BLANK)
    for kind, colour in _COLOURS.items():
        runs(axes, cells == kind, y, colour)
    rule(axes, tumours)
    axes.set_axis_off()
    name_rows(axes, [row.text * row.is_gene for row in rows], rows=y, style="italic", size=6.5)
    name_rows(axes, [row.text * (not row.is_gene) for row in rows], rows=y, weight="bold")
    shares = [percent(share) for share in (cells > 0).mean(axis=1)]
    name_rows(axes, shares, rows=y, right=True, size=SMALL)


def _burden(axes: Axes, calls: pd.DataFrame, order: np.ndarray) -> None:
    is_missense = calls["effect"] == MISSENSE
    parts = {style.GREEN: is_missense, style.RED: ~is_missense}
    burden_bars(
        axes, {c: np.bincount(calls["column"], w, len(order))[order] for c, w in parts.items()}
    )


def burden_bars(axes: Axes, parts: Mapping[str, np.ndarray]) -> None:
    """Each tumour's mutations, as `parts` by colour, stacked."""
    tops = np.cumsum(list(parts.values()), axis=0)
    total, tumours = tops[-1], tops.shape[1]
    x = np.arange(tumours)
    for (colour, part), high in zip(parts.items(), tops, strict=True):
        boxes(axes, x, x + 1, high - part, high, colour, tumours > MOST_AS_SHAPES)
    rule(axes, tumours)
    # A few hypermutated tumours would flatten all the others.
    top = max(1, min(total.max(), 2 * np.percentile(total, 95)))
    beyond = x[total > top]
    axes.plot(beyond + 0.5, [top] * len(beyond), "^", color=style.INK, ms=2, mew=0, clip_on=False)
    axes.set(ylim=(0, top), xticks=[])
    axes.spines["bottom"].set_visible(False)
    axes.spines["left"].set_position(("outward", 2))
    axes.yaxis.set_major_locator(round_ticks(3, whole=True))
    axes.set_ylabel("Mutations\nper tumour", rotation=0, ha="right", va="center")


def _shares(axes: Axes, cells: np.ndarray, y: np.ndarray) -> None:
    start = np.zeros(len(y))
    for kind, colour in _COLOURS.items():
        stop = start + (cells == kind).mean(axis=1)
        some = stop > start
        boxes(axes, start[some], stop[some], y[some] - 0.43, y[some] + 0.43, colour)
        start = stop
    axes.set(xlim=(0, 1), xticks=[0, 0.5, 1], xlabel="Tumours")
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.spines["bottom"].set_visible(False)
    axes.spines["top"].set(visible=True, position=("outward", 2))
