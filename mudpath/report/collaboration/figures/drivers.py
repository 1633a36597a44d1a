"""The figures of driver alterations: by tumour, and by pair."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mudpath.collaboration.results import Collaboration, Enrichment, rows_of
from mudpath.data import SILENT
from mudpath.errors import MudpathError
from mudpath.report.choices import require_known
from mudpath.report.collaboration.choices import chosen_subtype
from mudpath.report.collaboration.figures.oncoplots import burden_bars
from mudpath.report.figures import style
from mudpath.report.figures.cells import rule, runs
from mudpath.report.figures.changes import draw_changes
from mudpath.report.figures.sheet import Sheet, mark, name_columns, name_rows, swatch, tiles
from mudpath.report.figures.style import PAGE_WIDTH, SMALL, styled
from mudpath.report.figures.text import label, subtype_label, widest
from mudpath.selection.alterations import DriverAlterations
from mudpath.selection.interactions import INTERACTION_Q
from mudpath.wording import percent

MOST_PATHWAYS, MOST_PAIRED = 8, 20
_GENES_PER_PATHWAY, _OTHER_GENES, _LEAST_SHARE = 10, 8, 0.02
_ROW, _GAP = 0.125, 0.45
_STRONGEST = 6


class _Block(NamedTuple):
    title: str
    members: np.ndarray
    """Places among the altered genes. Empty for the genes of no leading pathway."""
    shown: list[int]


@styled()
def driver_oncoplot(
    result: Enrichment, subtype: str | None = None, pathways: Sequence[str] | None = None
) -> Figure:
    """Driver alterations by kind in `pathways` (identifiers): by default the leading ones, and
    then the other driver genes."""
    subtype = chosen_subtype(result, subtype)
    altered, blocks = result.altered[subtype], _blocks(result, subtype, pathways)
    if not blocks:
        raise MudpathError(f"{subtype_label(subtype)} has no driver alteration to draw.")
    genes = [gene for block in blocks for gene in block.shown]
    sizes = np.array([len(block.shown) + 1 for block in blocks])
    titles_y = np.cumsum(sizes + _GAP) - sizes - _GAP
    y = np.concatenate([top + np.arange(1, n) for top, n in zip(titles_y, sizes, strict=True)])
    whole = [place for place, block in enumerate(blocks) if len(block.members)]
    covers, seen = (
        np.array([reduce(rows[blocks[b].members], axis=0) for b in whole], bool).reshape(
            -1, rows.shape[1]
        )
        for reduce, rows in ((np.any, altered.altered), (np.all, altered.assayed))
    )
    order, tumours = _waterfall(altered, genes), len(altered.tumours)

    sheet, height = Sheet(), y[-1] + 1
    titles = [label(block.title, 44) for block in blocks]
    width = min(max(3.0, PAGE_WIDTH - 0.5 - 1.1 * widest(titles)), max(1.5, 0.13 * tumours))
    sheet.heading(0, -0.62, f"{subtype_label(subtype)} (n = {tumours:,})")
    calls = result.calls[result.calls["effect"] != SILENT]
    column = altered.tumours.get_indexer(calls["tumour"].cat.categories)[calls["tumour"].cat.codes]
    burden = np.bincount(column[column >= 0], minlength=tumours)[order]
    burden_bars(sheet.panel(0, -0.5, width, 0.42), {style.GREY: burden})
    axes = sheet.rows(0, 0, width, height, _ROW)
    changes, assayed = altered.changes[genes][:, order], altered.assayed[genes][:, order]
    key = draw_changes(axes, changes, assayed, y, result.decided["impacts"] != "matrix")
    if whole:
        runs(axes, covers[:, order], titles_y[whole], style.GREY, 0.5)
        key["Any in the pathway"] = swatch(style.GREY)
    rule(axes, tumours)
    axes.set_axis_off()
    name_rows(axes, [label(g, 24) for g in altered.genes[genes]], rows=y, style="italic", size=6.5)
    name_rows(axes, titles, rows=titles_y, weight="bold")
    name_rows(axes, _rates(changes > 0, assayed), rows=y, right=True, size=SMALL)
    name_rows(
        axes, _rates(covers, seen), rows=titles_y[whole], right=True, size=SMALL, weight="bold"
    )
    sheet.key(0, height * _ROW + 0.08, key, columns=4 if width > 4 else 2)
    return sheet.finish()


def _blocks(result: Enrichment, subtype: str, pathways: Sequence[str] | None) -> list[_Block]:
    """A gene is listed under the first two pathways that have it."""
    altered, table = result.altered[subtype], rows_of(result.alterations, subtype)
    is_driver = altered.about["is_driver"].to_numpy()
    is_worth_a_row = is_driver | (table["altered"] >= _LEAST_SHARE).to_numpy()
    if pathways is None:
        leading = result.drivers_of(subtype).leading.dropna(subset="altered_genes")
        chosen = leading.sort_values("altered", ascending=False, kind="stable").head(MOST_PATHWAYS)
        wanted = list(chosen["pathway"])
    else:
        require_known(wanted := list(pathways), result.pathways, "pathway")
        is_worth_a_row = np.ones(len(table), bool)
    blocks, listings = [], np.zeros(len(table), int)
    for pathway in map(result.pathways.__getitem__, wanted):
        is_member = altered.genes.isin(pathway.genes)
        shown = np.flatnonzero(is_member & is_worth_a_row & (listings < 2))[:_GENES_PER_PATHWAY]
        if len(shown):
            listings[shown] += 1
            blocks.append(_Block(pathway.name, np.flatnonzero(is_member), shown.tolist()))
    if pathways is None and len(others := np.flatnonzero(is_driver & (listings == 0))):
        title = "Other driver genes" if blocks else "Driver genes"
        p = rows_of(result.genes, subtype).set_index("gene")["p"].reindex(altered.genes[others])
        surest = others[np.argsort(p.to_numpy(), kind="stable")[:_OTHER_GENES]]
        blocks.append(_Block(title, others[:0], sorted(surest)))
    return blocks


def _waterfall(altered: DriverAlterations, genes: list[int]) -> np.ndarray:
    """Tumours gene by gene from the top, with those that were not fully assayed last."""
    changes = altered.changes[genes][::-1]
    gaps = (~altered.assayed[genes]).any(axis=0)
    return np.lexsort([*changes[:-1], *(changes == 0)[:-1], changes[-1], changes[-1] == 0, gaps])


def _rates(altered: np.ndarray, assayed: np.ndarray) -> list[str]:
    return [
        f"{percent(row[seen].mean())}{f' of {seen.sum():,}' * (not seen.all())}"
        if seen.any()
        else ""
        for row, seen in zip(altered, assayed, strict=True)
    ]


@styled()
def interaction_map(result: Collaboration, subtype: str | None = None) -> Figure:
    """Co-occurrence and mutual exclusivity of the genes in the strongest pairs."""
    subtype = chosen_subtype(result, subtype)
    passed = result.interactions_of(subtype).pairs.query("level == 'gene'")
    if passed.empty:
        raise MudpathError(f"{subtype_label(subtype)} has no pair of genes that passed its test.")
    strongest = list(dict.fromkeys(passed[["a", "b"]].to_numpy().ravel()))[:MOST_PAIRED]
    genes = result.altered[subtype].genes
    genes = genes[genes.isin(strongest)]
    pairs = rows_of(result.interactions, subtype).query("level == 'gene'")
    pairs = pairs[pairs["a"].isin(genes) & pairs["b"].isin(genes)]
    first, second = (genes.get_indexer(pd.Index(pairs[side])) for side in "ab")
    row, column = np.minimum(first, second), np.maximum(first, second) - 1
    p = pairs[["p_together", "p_exclusive"]].min(axis="columns")
    size = len(genes) - 1
    values = np.full((size, size), np.nan)
    values[row, column] = -np.log10(p) * np.where(p == pairs["p_together"], 1, -1)

    sheet, cell = Sheet(), 0.17
    names = [label(gene, 24) for gene in genes]
    axes = sheet.bare(0, 0, size * cell, size * cell)
    colours = tiles(axes, values, cmap=style.SIGNED, vmin=-_STRONGEST, vmax=_STRONGEST)
    has_passed = pairs.index.isin(passed.index)
    shade = np.where(np.abs(values[row, column]) > 0.6 * _STRONGEST, "white", style.INK)
    axes.scatter(column[has_passed], row[has_passed], 7, shade[has_passed], linewidths=0)
    name_columns(axes, names[1:], style="italic", size=6.5)
    for place, name in enumerate(names[:-1]):
        axes.text(
            place - 0.7, place, name, ha="right", va="center_baseline", style="italic", size=6.5
        )
    sheet.heading(-widest(names[:1]), -0.85 * widest(names) - 0.2, subtype_label(subtype))
    left = size * cell + 0.45
    ticks = {"ticks": [-_STRONGEST, -3, 0, 3, _STRONGEST], "format": lambda x, _: f"{abs(x):g}"}
    sheet.scale(left, 0, colours, "−log₁₀ p", extend="both", **ticks)
    sheet.write(left, 0.48, "Exclusive", size=SMALL)
    sheet.write(left + 1.2, 0.48, "Together", size=SMALL, ha="right")
    sheet.key(left, 0.6, {f"q ≤ {INTERACTION_Q}": mark(style.INK, markersize=2.2)})
    return sheet.finish()
