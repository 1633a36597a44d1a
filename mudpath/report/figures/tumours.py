"""Activity tumour by tumour: scored from expression, or predicted from alterations."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mudpath.errors import MudpathError
from mudpath.models.predict import PredictResult
from mudpath.report.choices import require_known, standardised_deviations
from mudpath.report.figures import style
from mudpath.report.figures.layout import clustered
from mudpath.report.figures.sheet import Sheet, line, mark, name_columns, name_rows, tiles
from mudpath.report.figures.style import DASHED, PAGE_WIDTH, ROW, SMALL, Look, styled
from mudpath.report.figures.text import label, widest
from mudpath.wording import counted

if TYPE_CHECKING:
    from mudpath.scoring.score import ScoreResult

RESEARCH_USE = "For research use only"
_MOST_NAMED_TUMOURS = 36
_FROM_TRAINING = "SD from the training mean"


@styled()
def score_heat_map(result: "ScoreResult", top: int = 40) -> Figure:
    """The most variable pathways, each standardised; rows and columns are clustered."""
    scores, alone, sheet = result.scores, result.scores.shape[1] == 1, Sheet()
    chosen = (scores.iloc[:, 0].abs() if alone else scores.std(axis=1)).nlargest(top).index
    scores = scores.loc[chosen].set_axis([result.pathways[pathway].name for pathway in chosen])
    if alone:
        _heat_map(sheet, scores, "Score", float(scores.abs().to_numpy().max()) or 1)
    else:
        spread = scores.to_numpy().std(axis=1, keepdims=True)
        z = (scores - scores.to_numpy().mean(axis=1, keepdims=True)) / np.where(spread, spread, 1)
        _heat_map(sheet, z, "Score, in SD from the mean", 2.5)
    return sheet.finish()


@styled()
def prediction_heat_map(result: PredictResult, top: int = 30) -> Figure:
    """All tumours, in the pathways that are most often among a tumour's most deviant."""
    _require_deviations(result.deviations, "any tumour")
    counts = result.deviations["pathway"].value_counts(sort=False)
    pathways = result.assay.model.pathways.set_index("pathway").loc[counts.nlargest(top).index]
    rows = result.predictions[result.predictions["pathway"].isin(pathways.index)]
    rows = rows.astype({"pathway": str, "sample": str})
    activity = rows.pivot(index="pathway", columns="sample", values="activity").loc[pathways.index]
    z = activity.sub(pathways["mean"], axis=0).div(pathways["sd"], axis=0)
    sheet = Sheet()
    below = _heat_map(sheet, z.set_axis(pathways["name"]), f"Predicted, in {_FROM_TRAINING}", 1.5)
    sheet.write(0, below + 0.55, RESEARCH_USE, color=style.RED, weight="bold")
    return sheet.finish()


def _heat_map(sheet: Sheet, table: pd.DataFrame, title: str, reach: float) -> float:
    """Of pathways x tumours. Returns where its colour bar begins."""
    table = table.iloc[clustered(table.to_numpy()), clustered(table.to_numpy().T)]
    (rows, tumours), names = table.shape, list(map(label, table.index))
    named = tumours <= _MOST_NAMED_TUMOURS
    width = tumours * 0.125 if named else max(3.0, PAGE_WIDTH - widest(names))
    axes = sheet.bare(0, 0, width, rows * ROW)
    colouring: Look = {"cmap": style.SIGNED, "vmin": -reach, "vmax": reach}
    if named:
        colours = tiles(axes, table.to_numpy(), **colouring)
        name_columns(axes, [label(tumour, 30) for tumour in table.columns], size=SMALL)
    else:
        colours = axes.imshow(table, aspect="auto", interpolation="none", **colouring)
        sheet.write(width / 2, -0.06, counted(tumours, "tumour"), ha="center")
    name_rows(axes, names)
    sheet.scale(0, rows * ROW + 0.1, colours, title, extend="both")
    return rows * ROW + 0.1


@styled()
def tumour_profile(result: PredictResult, sample: str) -> Figure:
    """One tumour's most deviant well-predicted pathways, and the alterations behind them."""
    require_known([sample], result.assay.tumours, "tumour")
    rows = standardised_deviations(result)
    rows = rows[rows["sample"] == sample].sort_values("z", ascending=False, kind="stable")
    _require_deviations(rows, sample)
    sheet, y, row, width = Sheet(), np.arange(len(rows)), 0.27, 2.3
    axes = sheet.rows(0, 0, width, len(rows), row)
    colours = np.where(rows["z"] > 0, style.RED, style.BLUE)
    axes.axvline(0, color=style.MUTED, **DASHED)
    axes.hlines(y, rows["z_lower"], rows["z_upper"], list(colours), linewidth=1.1, alpha=0.6)
    axes.scatter(rows["z"], y, 20, colours, linewidths=0, zorder=3)
    reach = 1.05 * max(1, rows[["z", "z_lower", "z_upper"]].abs().max().max())
    axes.set(xlim=(-reach, reach), xlabel=f"Predicted activity, in {_FROM_TRAINING}")
    name_rows(axes, map(label, rows["name"]), rows=y - 0.2)
    causes = [label(text, 120) for text in rows["alterations"]]
    name_rows(axes, causes, rows=y + 0.2, size=SMALL, color=style.MUTED)
    name_rows(axes, [f"{value:.2f}" for value in rows["r2_pred"]], right=True, size=6.5)
    sheet.write(width + 0.05, -0.03, "R²", color=style.MUTED)
    sheet.heading(0, -0.12, label(sample, 40))
    entries = {"Prediction": mark(), f"{100 * result.level:g}% interval": line(style.MUTED)}
    below = len(rows) * row + 0.42
    sheet.key(0, below, entries, columns=2)
    sheet.write(-0.3, below, RESEARCH_USE, color=style.RED, weight="bold", ha="right", va="top")
    return sheet.finish()


def _require_deviations(rows: pd.DataFrame, whom: str) -> None:
    if rows.empty:
        raise MudpathError(f"No well-predicted pathway was assayed well enough in {whom}.")
