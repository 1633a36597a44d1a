"""Which rows of a mutation table are somatic calls that their caller stands by."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.io import cells
from mudpath.io.choices import Choices
from mudpath.io.columns import key
from mudpath.wording import counted, examples

_NOT_SOMATIC = re.compile(
    r"(likely|strong)?loh|lossofheterozygosity|wildtype|reference|homref|uncalled|redacted|invalid"
    r"|posttranscriptional.*"
)
_PASSED = {"", "pass", "passed", "keep", "tier1", "tier2", "tier3", "tier4"}  # MuSE's tiers.
_OF_WHOLE_SAMPLE = {
    *("wga", "nativewgamix", "wgapair", "gapfiller", "nonpreferredpair", "contest", "badseq")
}
_INHERITED = {"germline", "germlinerisk"}


@dataclass(frozen=True)
class SomaticCalls:
    log: InputLog
    source: str
    choices: Choices
    keep_germline: bool
    pass_only: bool

    def among(self, rows: pa.Table) -> np.ndarray:
        """Whether each row counts."""
        kept = np.ones(rows.num_rows, dtype=bool)
        for role in {"status", "validation"}.intersection(rows.column_names):
            kept &= ~_where(rows[role], self._is_not_somatic(rows[role]))
        if not kept.all():
            self._report_statuses(rows, ~kept)
        if "filter" in rows.column_names:
            kept &= ~self._rejected(rows, kept)
        if len(kept) and not kept.any():
            raise MudpathError(
                f"No row of {self.source} is a somatic call that passed its caller's filters. "
                f"--keep-germline keeps inherited variants, and {self.choices.option('skip')} "
                "sets a status or FILTER column aside."
            )
        return kept

    def flagged_samples(self, rows: pa.Table) -> set[str]:
        """Those that --pass-only leaves without a call, though they have mutations."""
        if not self.pass_only or "filter" not in rows.column_names:
            return set()
        flagged = _where(rows["filter"], lambda cell: bool(_flags(cell) & _OF_WHOLE_SAMPLE))
        names = cells.categories(rows["tumour"])
        return set(names[flagged].unique()) - set(names[~flagged].unique())

    def _is_not_somatic(self, column: pa.ChunkedArray) -> Callable[[str], bool]:
        # The MAF's `None` is a call that failed validation, and Python's a missing value.
        has_none = "somatic" in map(key, cells.categories(column).categories)

        def judge(status: str) -> bool:
            word = key(status)
            if "germline" in word:
                return not self.keep_germline
            return _NOT_SOMATIC.fullmatch(word) is not None or (has_none and word == "none")

        return judge

    def _report_statuses(self, rows: pa.Table, dropped: np.ndarray) -> None:
        found = []
        for role in ("status", "validation"):
            if role in rows.column_names:
                own = dropped & _where(rows[role], self._is_not_somatic(rows[role]))
                found += cells.listed(cells.categories(rows[role])[own])
                dropped = dropped & ~own
        counts = pd.Series(found).str.lower().value_counts().sort_index()
        reasons = (f"not a somatic call: {counted(number, 'row')}" for number in counts)
        self.log.record(self.source, "status", counts.index, "dropped", reasons)
        listing = examples((f"{name} {number:,}" for name, number in counts.items()), 6)
        advice = "; see --keep-germline" * any("germline" in name for name in counts.index)
        self.log.remark(f"Dropped {counted(len(found), 'row')} as not somatic ({listing}){advice}.")

    def _rejected(self, rows: pa.Table, somatic: np.ndarray) -> np.ndarray:
        harmless = _PASSED | (_INHERITED if self.keep_germline else set())
        failed = _where(rows["filter"], lambda cell: not _flags(cell) <= harmless)
        rejected = _where(rows["filter"], lambda c: not _flags(c) <= harmless | _OF_WHOLE_SAMPLE)
        rejected |= failed & self.pass_only
        flags = cells.categories(rows["filter"])
        for action, chosen, why in (
            ("dropped", rejected, "whose FILTER is not PASS ({})"),
            ("kept", failed & ~rejected, "whose FILTER marks a whole sample ({}); see --pass-only"),
        ):
            counts = pd.Series(flags[chosen & somatic]).value_counts()
            if len(counts := counts[counts > 0]):
                sizes = (counted(number, "row") for number in counts)
                self.log.record(self.source, "filter", counts.index, action, sizes)
                listing = why.format(examples(counts.index, 3))
                self.log.remark(f"{action.title()} {counted(counts.sum(), 'row')} {listing}.")
        return rejected


def _flags(cell: str) -> set[str]:
    return set(map(key, re.split("[,;|]", cell)))


def _where(column: pa.ChunkedArray, is_chosen: Callable[[str], bool]) -> np.ndarray:
    text = cells.categories(column)
    return np.array([is_chosen(cell) for cell in text.categories], dtype=bool)[text.codes]
