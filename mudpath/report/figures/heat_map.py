"""A clustered heat map of pathways x tumours."""

import pandas as pd

from mudpath.report.figures import style
from mudpath.report.figures.layout import clustered
from mudpath.report.figures.sheet import Sheet, name_columns, name_rows, tiles
from mudpath.report.figures.style import PAGE_WIDTH, ROW, SMALL, Look
from mudpath.report.figures.text import label, widest
from mudpath.wording import counted

_MOST_NAMED_TUMOURS = 36


def tumour_heat_map(
    sheet: Sheet, table: pd.DataFrame, title: str, reach: float, middle: float = 0
) -> float:
    """Of pathways x tumours. Returns where its colour bar begins."""
    table = table.iloc[clustered(table.to_numpy()), clustered(table.to_numpy().T)]
    (rows, tumours), names = table.shape, list(map(label, table.index))
    named = tumours <= _MOST_NAMED_TUMOURS
    width = tumours * 0.125 if named else max(3.0, PAGE_WIDTH - widest(names))
    axes = sheet.bare(0, 0, width, rows * ROW)
    colouring: Look = {"cmap": style.SIGNED, "vmin": middle - reach, "vmax": middle + reach}
    if named:
        colours = tiles(axes, table.to_numpy(), **colouring)
        name_columns(axes, [label(tumour, 30) for tumour in table.columns], size=SMALL)
    else:
        colours = axes.imshow(table, aspect="auto", interpolation="none", **colouring)
        sheet.write(width / 2, -0.06, counted(tumours, "tumour"), ha="center")
    name_rows(axes, names)
    sheet.scale(0, rows * ROW + 0.1, colours, title, extend="neither" if middle else "both")
    return rows * ROW + 0.1
