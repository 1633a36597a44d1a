"""What a study returns: its jobs' tables combined, and what they mean in plain words."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from mudpath.errors import MudpathError
from mudpath.io.output import Writer, write_table
from mudpath.models.wording import alteration_names
from mudpath.result import Result
from mudpath.stats.significance import SIGNIFICANT
from mudpath.study import comparisons
from mudpath.study.comparisons import KEYS
from mudpath.study.folder import DESCRIPTION, json_writer
from mudpath.study.jobs import COLLABORATE, FIT
from mudpath.wording import counted, examples

TABLES_OF_JOBS = {
    FIT: ("models", "coefficients", "drivers", "nulls", "known_drivers"),
    COLLABORATE: ("enrichment", "genes", "groups", "pairs"),
}
_ACROSS_FITS = ("predictability", "correlations", "candidates")
_ALL_TABLES = ("jobs", "inputs", *TABLES_OF_JOBS[FIT], *_ACROSS_FITS, *TABLES_OF_JOBS[COLLABORATE])
FILE_NAMES = (DESCRIPTION, "report.html", *(f"{name}.tsv" for name in _ALL_TABLES))


@dataclass(repr=False, kw_only=True)
class StudyResult(Result):
    """Tables of the finished jobs, with `cohort`, `collection` and, for fits, `predictors`."""

    TABLES = ("jobs",)

    description: dict[str, Any]
    jobs: pd.DataFrame
    """Each job's `status` (done, failed or pending), `tumours`, `folder` and `error`."""
    models: pd.DataFrame
    coefficients: pd.DataFrame
    drivers: pd.DataFrame
    nulls: pd.DataFrame
    """The `r2_pred` of every null fit."""
    known_drivers: pd.DataFrame
    """Each fit's test, with `q` across the cohorts."""
    predictability: pd.DataFrame
    correlations: pd.DataFrame
    candidates: pd.DataFrame
    """Novel driver candidates."""
    enrichment: pd.DataFrame
    genes: pd.DataFrame
    groups: pd.DataFrame
    pairs: pd.DataFrame

    def r2_pred_matrix(self, collection: str, predictors: str) -> pd.DataFrame:
        """Cohorts x pathways, both in clustered order."""
        models = self.models
        chosen = models[(models["collection"] == collection) & (models["predictors"] == predictors)]
        if chosen.empty:
            raise MudpathError(f"The study has no fit of {collection!r} to {predictors!r}.")
        return comparisons.clustered(
            chosen.pivot(index="cohort", columns="pathway", values="r2_pred")
        )

    def files(self) -> dict[str, Writer]:
        done = set(self.jobs.loc[self.jobs["status"] == "done", "analysis"])
        names = [name for analysis in sorted(done) for name in TABLES_OF_JOBS[analysis]]
        tables: dict[str, Writer] = {
            f"{name}.tsv": partial(write_table, getattr(self, name))
            for name in (*names, *_ACROSS_FITS * (FIT in done))
        }
        return tables | {DESCRIPTION: json_writer(self.description)} | super().files()

    def failures(self) -> list[str]:
        """A line for each cause of failure, naming the jobs that it stopped."""
        names = self.jobs[KEYS].replace({"predictors": {"": COLLABORATE}}).agg("/".join, axis=1)
        return failure_lines(dict(zip(names, self.jobs["error"], strict=True)))

    def findings(self) -> list[str]:
        counts = self.jobs["status"].value_counts()
        states = ", ".join(
            f"{counts[s]:,} {s}" for s in ("done", "failed", "pending") if s in counts
        )
        cohorts = counted(self.jobs["cohort"].nunique(), "cohort")
        sections = [
            [f"{counted(len(self.jobs), 'job')} in {cohorts}: {states}."],
            self._fits(),
            self._across_fits(),
            self._groups(),
            self.failures(),
        ]
        return [line for section in sections if section for line in ("", *section)][1:]

    def _fits(self) -> list[str]:
        if self.predictability.empty:
            return []
        top = self.drivers[self.drivers["weight"] > 0].groupby(KEYS, sort=False).head(3)
        drivers = {key: ", ".join(alteration_names(rows)) for key, rows in top.groupby(KEYS)}
        rows = [["", "tumours", f"pathways at q <= {SIGNIFICANT}", "best r2_pred", "top drivers"]]
        for fit in self.predictability.to_dict("records"):
            key, significant = tuple(fit[name] for name in KEYS), fit["significant"]
            share = "untested" if significant is None else f"{significant:,} of {fit['pathways']:,}"
            cells = ["/".join(key), f"{fit['tumours']:,}", share, f"{fit['best_r2_pred']:.2f}"]
            rows.append([*cells, "" if significant == 0 else drivers.get(key, "")])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return [
            "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:]), last]).rstrip()
            for name, *figures, last in rows
        ]

    def _across_fits(self) -> list[str]:
        lines = []
        known = self.correlations.dropna(subset="spearman")
        for key, rows in known.groupby(["measure", "within", "first", "second"], sort=False):
            measure, within, first, second = key
            lines.append(
                f"Median Spearman correlation of {measure} between {first} and {second} "
                f"({within}): {rows['spearman'].median():.2f}."
            )
        tested = self.known_drivers.dropna(subset="q")
        for (collection, predictors), rows in tested.groupby(KEYS[1:], sort=False):
            lines.append(
                f"Known drivers rank high in {(rows['q'] <= SIGNIFICANT).sum()} of "
                f"{counted(len(rows), 'cohort')} ({collection}/{predictors}, q <= {SIGNIFICANT})."
            )
        for cohort, rows in self.candidates.groupby("cohort", sort=False):
            lines.append(f"Novel candidates in {cohort}: {examples(alteration_names(rows), 3)}")
        return lines

    def _groups(self) -> list[str]:
        if self.groups.empty:
            return []
        lines = []
        for key, steps in self.groups.groupby([*KEYS[:2], "subtype"], sort=False):
            paper, adjusted = (steps[steps["search"] == s] for s in ("paper", "adjusted"))
            beyond = "; ".join(adjusted["name"]) if len(adjusted) > 1 else "none"
            lines.append(
                f"{key[0]}/{key[1]}, {key[2]}: a group of {counted(len(paper), 'pathway')}, first "
                f"{steps['name'].iloc[0]}. Together beyond chance: {beyond}."
            )
        return lines


def failure_lines(errors: dict[str, str]) -> list[str]:
    jobs = defaultdict(list)
    for name, error in errors.items():
        if error:
            jobs[error].append(name)
    return [f"Failed: {', '.join(names)}\n  {error}" for error, names in jobs.items()]
