"""What a study returns."""

from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from mudpath.api.result import Presented
from mudpath.io.output import Writer, write_table
from mudpath.pancancer.result import PanCancer
from mudpath.report.content import Page
from mudpath.report.study.summary import failure_lines, study_summary
from mudpath.report.summary import Summary
from mudpath.study.folder import DESCRIPTION, json_writer
from mudpath.study.jobs import COLLABORATE, COMPARE, FIT

TABLES_OF_JOBS = {
    FIT: ("models", "coefficients", "drivers", "effects", "nulls", "known_drivers"),
    COLLABORATE: (
        "genes",
        "selection",
        "alterations",
        "interactions",
        "enrichment",
        "groups",
        "pairs",
    ),
    COMPARE: ("comparison", "group_effects"),
}
_ACROSS_JOBS = {FIT: ("predictability", "correlations", "candidates"), COLLABORATE: ("recurrence",)}
_ALL_TABLES = ("jobs", "inputs", *chain(*TABLES_OF_JOBS.values(), *_ACROSS_JOBS.values()))
FILE_NAMES = (DESCRIPTION, "report.html", *(f"{name}.tsv" for name in _ALL_TABLES))


@dataclass(repr=False, kw_only=True)
class StudyResult(Presented, PanCancer):
    """Tables of the finished jobs, with `cohort`, `collection` and, for fits, `predictors`."""

    description: dict[str, Any]
    """The contents of `study.json`."""

    def files(self) -> dict[str, Writer]:
        done = set(self.jobs.loc[self.jobs["status"] == "done", "analysis"])
        tables: dict[str, Writer] = {
            f"{name}.tsv": partial(write_table, getattr(self, name))
            for analysis in sorted(done)
            for name in (*TABLES_OF_JOBS[analysis], *_ACROSS_JOBS.get(analysis, ()))
        }
        return tables | {DESCRIPTION: json_writer(self.description)} | super().files()

    def failures(self) -> list[str]:
        """A line for each cause of failure, naming the jobs that it stopped."""
        return failure_lines(self.errors)

    def _summary(self) -> Summary:
        return study_summary(self)

    def _page(self) -> Page:
        from mudpath.report.study.page import study_page

        return study_page(self)
