"""The predictor matrix: a row for each gene and kind of alteration."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mudpath.data import KINDS, MUTATION, Alterations
from mudpath.data.log import InputLog
from mudpath.errors import MudpathError

CORRELATED_ABOVE = 0.95
_CELLS_PER_BLOCK = 2**22


@dataclass(frozen=True)
class Predictors:
    """Distinct, non-constant predictors: kind after kind, each by gene name."""

    tumours: pd.Index
    values: np.ndarray
    """(predictors, tumours)"""
    members: pd.DataFrame
    """`gene`, `alteration` and `predictor`, the row of `values` that stands for it. Identical
    alterations share a row, and the first of them names it."""

    @cached_property
    def table(self) -> pd.DataFrame:
        """`gene`, `alteration` and `same_as` of each row of `values`."""
        table = self.members.drop_duplicates("predictor").set_index("predictor")
        table["same_as"] = [
            self._names(group[1:], alteration)
            for group, alteration in zip(self._groups, table["alteration"], strict=True)
        ]
        return table.reset_index(drop=True)

    @cached_property
    def mean(self) -> np.ndarray:
        return self.values.mean(axis=1)

    @cached_property
    def sd(self) -> np.ndarray:
        step = max(1, _CELLS_PER_BLOCK // len(self.tumours))
        blocks = np.split(self.values, range(step, len(self.values), step))
        return np.concatenate([block.std(axis=1) for block in blocks])

    @cached_property
    def carriers(self) -> np.ndarray:
        """(predictors,) the tumours that have each event; NaN for a measurement."""
        is_event = [KINDS[kind].is_event for kind in self.table["alteration"]]
        return np.where(is_event, np.rint(self.mean * len(self.tumours)), np.nan)

    def rows_of(self, kind: str) -> pd.Series:
        """By gene, the row of `values` that stands for it."""
        return self.members[self.members["alteration"] == kind].set_index("gene")["predictor"]

    def standardised(self, rows: np.ndarray | slice) -> np.ndarray:
        """(rows, tumours), each with mean 0 and variance 1 (divisor n)."""
        return (self.values[rows] - self.mean[rows, None]) / self.sd[rows, None]

    def involving(self, genes: pd.Index) -> np.ndarray:
        """(predictors,) whether any gene behind each is one of `genes`."""
        involved = np.zeros(len(self.values), dtype=bool)
        involved[self.members["predictor"][self.members["gene"].isin(genes)]] = True
        return involved

    def correlated_with(self, rows: np.ndarray) -> list[str]:
        """For each of `rows`, the genes of the other predictors with |r| above 0.95."""
        count, tumours = self.values.shape
        asked = self.standardised(rows) / tumours
        is_close = np.empty((len(rows), count), bool)
        step = max(1, _CELLS_PER_BLOCK // max(len(rows), 1))
        for block in (slice(start, start + step) for start in range(0, count, step)):
            # The asked rows are centred, so the others need not be.
            covariance = np.abs(asked @ self.values[block].T)
            is_close[:, block] = covariance > CORRELATED_ABOVE * self.sd[block]
        is_close[np.arange(len(rows)), rows] = False
        owner, kinds = self.members["predictor"].to_numpy(), self.table["alteration"].to_numpy()
        return [
            self._names(close[owner], kinds[row]) if close.any() else ""
            for row, close in zip(rows, is_close, strict=True)
        ]

    def _names(self, members: np.ndarray, alteration: str) -> str:
        return ",".join(self._labels[alteration][members])

    @cached_property
    def _groups(self) -> list[np.ndarray]:
        owner = self.members["predictor"].to_numpy()
        return np.split(np.argsort(owner, kind="stable"), np.cumsum(np.bincount(owner))[:-1])

    @cached_property
    def _labels(self) -> dict[str, np.ndarray]:
        """How members are listed beside each kind of predictor: the other kind is spelt out."""
        gene, alteration = self.members[["gene", "alteration"]].to_numpy(dtype=object).T
        spelt_out = gene + " (" + alteration + ")"
        return {kind: np.where(alteration == kind, gene, spelt_out) for kind in set(alteration)}


def build_predictors(
    alterations: Alterations, allowed: Mapping[str, pd.Index], fewest: int, log: InputLog
) -> Predictors:
    """Of each kind, the `allowed` genes or all; an event needs `fewest` carriers.

    The alterations have no gaps.
    """
    tumours, rows, frames = alterations.tumours, [], []
    for alteration in alterations.kinds:
        names, noun = alterations.genes(alteration), KINDS[alteration].noun
        names = names[names.isin(allowed.get(alteration, names))].sort_values()
        values = _values(alterations, alteration, names)
        kept = (values != values[:, :1]).any(axis=1)
        log.record(alteration, "gene", names[~kept], "dropped", "the same in every tumour")
        if not kept.any():
            log.tell(f"No gene's {noun} differs between tumours; it is not used.")
        elif KINDS[alteration].is_event:
            is_rare = kept & (values.sum(axis=1) < fewest)
            log.record(alteration, "gene", names[is_rare], "dropped", f"in under {fewest} tumours")
            kept &= ~is_rare
            if not kept.any():
                log.tell(f"No {noun} is in {fewest} tumours or more (--min-tumours); none is used.")
        rows.append(values[kept])
        frames.append(pd.DataFrame({"gene": names[kept], "alteration": alteration}))
    members = pd.concat(frames, ignore_index=True)
    if members.empty:
        nouns = " or ".join(KINDS[kind].noun for kind in alterations.kinds)
        often = f" and is in {fewest} or more (--min-tumours)" * (fewest > 1)
        raise MudpathError(
            f"Every predictor is constant: no {'listed ' * bool(allowed)}gene's {nouns} differs "
            f"between the {len(tumours)} tumours{often}, so there is nothing to fit. Check that "
            "the files hold the alterations."
        )
    return _merge_identical(np.concatenate(rows, dtype=float), members, tumours, log)


def _values(alterations: Alterations, kind: str, genes: pd.Index) -> np.ndarray:
    """Mutations stay booleans until the rare ones, which are most, have been dropped."""
    if kind == MUTATION and alterations.mutations is not None:
        return alterations.mutations.indicators(genes, alterations.tumours)
    return alterations.values(kind, genes)


def _merge_identical(
    values: np.ndarray, members: pd.DataFrame, tumours: pd.Index, log: InputLog
) -> Predictors:
    values += 0.0  # -0.0 becomes 0.0, so that equal values have equal bytes
    seen: dict[bytes, int] = {}
    members["predictor"] = [
        seen.setdefault(hashlib.sha256(row.tobytes()).digest(), len(seen)) for row in values
    ]
    is_repeat = members["predictor"].duplicated().to_numpy()
    for alteration, merged in members[is_repeat].groupby("alteration", sort=False):
        reason = "identical to another predictor in every tumour (see same_as)"
        log.record(str(alteration), "gene", merged["gene"], "merged", reason)
    return Predictors(tumours, np.ascontiguousarray(values[~is_repeat]), members)
