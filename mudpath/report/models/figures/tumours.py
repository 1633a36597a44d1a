"""Predicted activity, tumour by tumour."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mudpath.errors import MudpathError
from mudpath.models.predict import Prediction
from mudpath.report.choices import require_known
from mudpath.report.figures import style
from mudpath.report.figures.heat_map import tumour_heat_map
from mudpath.report.figures.sheet import Sheet, line, mark, name_rows
from mudpath.report.figures.style import DASHED, SMALL, styled
from mudpath.report.figures.text import label
from mudpath.report.models.prediction_summaries import causes_of

RESEARCH_USE = "For research use only"
_FROM_TRAINING = "SD from the training mean"


@styled()
def prediction_heat_map(result: Prediction, top: int = 30) -> Figure:
    """All tumours, in the pathways that are most often among a tumour's most deviant."""
    _require_deviations(result.deviations, "any tumour")
    counts = result.deviations["pathway"].value_counts(sort=False)
    pathways = result.assay.model.pathways.set_index("pathway").loc[counts.nlargest(top).index]
    rows = result.predictions[result.predictions["pathway"].isin(pathways.index)]
    rows = rows.astype({"pathway": str, "sample": str})
    activity = rows.pivot(index="pathway", columns="sample", values="activity").loc[pathways.index]
    z = activity.sub(pathways["mean"], axis=0).div(pathways["sd"], axis=0)
    sheet = Sheet()
    below = tumour_heat_map(
        sheet, z.set_axis(pathways["name"]), f"Predicted, in {_FROM_TRAINING}", 1.5
    )
    sheet.write(0, below + 0.55, RESEARCH_USE, color=style.RED, weight="bold")
    return sheet.finish()


@styled()
def tumour_profile(result: Prediction, sample: str) -> Figure:
    """One tumour's most deviant well-predicted pathways, and the alterations behind them."""
    require_known([sample], result.assay.tumours, "tumour")
    rows = result.findings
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
    causes = [label(text, 120) for text in causes_of(rows)]
    name_rows(axes, causes, rows=y + 0.2, size=SMALL, color=style.MUTED)
    name_rows(axes, [f"{value:.2f}" for value in rows["r2_expected"]], right=True, size=6.5)
    sheet.write(width + 0.05, -0.03, "Expected R²", color=style.MUTED)
    sheet.heading(
        0,
        -0.12,
        label(sample, 40) + ": unlike the training cohort" * bool(rows["unlike_training"].any()),
    )
    entries = {"Prediction": mark(), f"{100 * result.options.level:g}% interval": line(style.MUTED)}
    below = len(rows) * row + 0.42
    sheet.key(0, below, entries, columns=2)
    sheet.write(-0.3, below, RESEARCH_USE, color=style.RED, weight="bold", ha="right", va="top")
    return sheet.finish()


def _require_deviations(rows: pd.DataFrame, whom: str) -> None:
    if rows.empty:
        raise MudpathError(f"No well-predicted pathway was assayed well enough in {whom}.")
