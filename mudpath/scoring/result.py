"""What scoring gives."""

from dataclasses import dataclass
from typing import TypedDict

import pandas as pd

from mudpath.data import Pathway
from mudpath.data.result import Result
from mudpath.options.scoring import ScoringOptions


class Decided(TypedDict, total=False):
    """Empty where activity came ready scored."""

    method: str
    kernel: str | None
    transform: str
    genes: int
    """Those that vary."""


@dataclass(repr=False, kw_only=True)
class Scores(Result):
    scores: pd.DataFrame
    """Pathways x tumours."""
    pathways: dict[str, Pathway]
    """Those that were scored, by id."""
    options: ScoringOptions
    decided: Decided

    @property
    def findings(self) -> pd.Series:
        """Each pathway's SD between tumours, the largest first. Empty where that says nothing."""
        spreads = self.scores.std(axis=1).sort_values(ascending=False, kind="stable")
        # PLAGE gives every pathway one spread.
        return spreads[:0] if self.options.method == "plage" else spreads.dropna()
