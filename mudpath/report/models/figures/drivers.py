"""The heaviest drivers, and what they do to which pathways."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from mudpath.errors import MudpathError
from mudpath.models.fit_result import Fit
from mudpath.report.figures import style
from mudpath.report.figures.alterations import (
    PREDICTOR,
    alteration_colours,
    alteration_key,
    predictor_labels,
)
from mudpath.report.figures.layout import clustered
from mudpath.report.figures.sheet import Sheet, name_columns, name_rows, tiles
from mudpath.report.figures.style import ROW, Look, styled
from mudpath.report.figures.text import label
from mudpath.report.models.figures.effects import term_effects

_MOST_PATHWAYS, _BEST_PATHWAYS, _NEIGHBOURS_NAMED = 36, 8, 3
_STAR: Look = {"marker": "*", "markersize": 5, "markeredgewidth": 0.2}
_RING: Look = {"marker": "o", "markersize": 3, "markerfacecolor": "white"}


@styled()
def top_drivers(result: Fit, top: int = 20) -> Figure:
    """Drivers by weight, with the known ones marked and their look-alikes named."""
    drivers, sheet = result.drivers[result.drivers["weight"] > 0].head(top), Sheet()
    if drivers.empty:
        raise MudpathError("No predictor has any weight, so there are no drivers to draw.")
    axes, y = sheet.rows(0, 0, 2.8, len(drivers)), np.arange(len(drivers))
    axes.barh(y, drivers["weight"], 0.72, color=alteration_colours(drivers))
    name_rows(axes, [label(gene, 24) for gene in drivers["gene"]], gap=0.33, style="italic")
    carriers = ["" if pd.isna(count) else f"{count:,}" for count in drivers["mutated_tumours"]]
    name_rows(axes, carriers, size=6.5, color=style.MUTED)
    sheet.write(-0.05, -0.05, "Mutated tumours", size=6.5, color=style.MUTED, ha="right")
    axes.set(xlim=(0, 1.08 * drivers["weight"].max()), xlabel="Driver weight")
    entries: dict[str, Artist] = {**alteration_key(drivers)}
    everyone = pd.Series(True, drivers.index)
    known = drivers.get("known_driver", ~everyone)
    unlisted = ~drivers.get("cancer_gene", everyone) & ~known
    after = drivers["weight"] + 0.03 * drivers["weight"].max()
    for marked, text, look in (
        (known, "Known driver", _STAR),
        (unlisted, "Not a listed cancer gene", _RING),
    ):
        if marked.any():
            (entries[text],) = axes.plot(after[marked], y[marked], " ", color=style.INK, **look)
    notes = list(map(_look_alikes, drivers["same_as"], drivers["correlated_with"]))
    for row, start, has_mark, note in zip(y, after, known | unlisted, notes, strict=True):
        if note:
            small: Look = {"size": 6.5, "color": style.MUTED, "va": "center_baseline"}
            axes.annotate(
                note, (start, row), (6 if has_mark else -2, 0), textcoords="offset points", **small
            )
    below = len(drivers) * ROW + 0.42
    sheet.key(0, below, entries, columns=4)
    if any(notes):
        meaning = "Genes that the data cannot tell from it: = identical, ≈ correlated"
        sheet.write(0, below + 0.25, meaning, color=style.MUTED)
    return sheet.finish()


def _look_alikes(same: str, correlated: str) -> str:
    parts = []
    for sign, listed in (("=", same), ("≈", correlated)):
        if listed:
            genes = listed.split(",")
            named = [label(gene, 24) for gene in genes[:_NEIGHBOURS_NAMED]]
            more = len(genes) - len(named)
            parts.append(f"{sign} {', '.join(named)}{f' +{more:,}' * bool(more)}")
    return "  ".join(parts)


@styled()
def driver_heat_map(result: Fit, top: int = 20) -> Figure:
    """The top drivers' coefficients in the best models, and in those that each moves most."""
    models = result.findings.predictive
    terms = term_effects(result, models["pathway"])
    if terms.empty:
        raise MudpathError("No model is predictive, so there are no drivers to draw.")
    selected = result.drivers.merge(terms[PREDICTOR].drop_duplicates()).head(top)
    drivers = pd.MultiIndex.from_frame(selected[PREDICTOR])
    effects = terms.pivot(index="pathway", columns=PREDICTOR, values="effect")
    effects = effects.reindex(index=models["pathway"], columns=drivers).dropna(how="all").fillna(0)
    strongest = np.argsort(-effects.abs().to_numpy(), axis=0, kind="stable")[:3].ravel()
    best = np.arange(min(_BEST_PATHWAYS, len(effects)))
    effects = effects.take(pd.unique(np.concatenate([best, strongest]))[:_MOST_PATHWAYS])
    effects = effects.take(clustered(effects.to_numpy()))
    rows, columns = effects.shape
    sheet, reach = Sheet(), effects.abs().to_numpy().max()
    axes = sheet.bare(0, 0, columns * 0.15, rows * ROW)
    mesh = tiles(axes, effects.to_numpy(), cmap=style.SIGNED, vmin=-reach, vmax=reach)
    name_rows(axes, map(label, models.set_index("pathway").loc[effects.index, "name"]))
    name_columns(axes, predictor_labels(drivers), size=6.5)
    sheet.scale(0, rows * ROW + 0.1, mesh, "Coefficient (SD per SD)")
    return sheet.finish()
