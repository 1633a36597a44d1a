"""What a report is made of. Nothing here is drawn or encoded yet."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from mudpath.report.methods import Methods
from mudpath.report.summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Plot:
    name: str
    """Its key in `result.figures`."""
    draw: Callable[[], "Figure"]
    caption: str
    tab: str = ""
    """Plots of one section with different tabs are shown one tab at a time."""


@dataclass(frozen=True)
class Table:
    title: str
    rows: pd.DataFrame
    """The most important first, within each subtype or cohort: a long table is cut."""
    file: str = ""
    """The result file that holds all of it."""
    strength: str = ""
    """The column by whose size a gene's or a pathway's panel orders its rows."""


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    plots: Sequence[Plot] = ()
    tables: Sequence[Table] = ()


@dataclass(frozen=True)
class Page:
    title: str
    headline: str
    summary: Summary
    sections: Sequence[Section]
    methods: Callable[[], Methods]
    meanings: Mapping[str, str]
    """Of the tables' columns, shown when a heading is pointed at."""
    names: Mapping[str, str] = field(default_factory=dict)
    """Of pathways, by identifier."""
    details: Callable[[], dict[str, Any]] = dict
    """What the page needs, beyond its tables, to lead from a pathway to genes and tumours."""
    notice: str = ""
    more_plots: Sequence[Plot] = ()
    """In `result.figures`, but neither on the page nor saved."""

    @property
    def plots(self) -> list[Plot]:
        return [plot for section in self.sections for plot in section.plots]

    @property
    def tables(self) -> list[Table]:
        return [table for section in self.sections for table in section.tables]


class Figures(Mapping[str, "Figure"]):
    """A report's figures by name. Each look-up draws a new one, which is yours to change."""

    def __init__(self, page: Page) -> None:
        self._plots = {plot.name: plot for plot in [*page.plots, *page.more_plots]}

    def __getitem__(self, name: str) -> "Figure":
        return self._plots[name].draw()

    def __contains__(self, name: object) -> bool:
        return name in self._plots

    def __iter__(self) -> Iterator[str]:
        return iter(self._plots)

    def __len__(self) -> int:
        return len(self._plots)

    def __repr__(self) -> str:
        return f"<Figures: {', '.join(map(repr, self)) or 'none'}>"
