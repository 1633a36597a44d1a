"""The predictor matrix: a row for each gene and kind of alteration."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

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
        blocks = np.array_split(self.values, 1 + self.values.size // _CELLS_PER_BLOCK)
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

    The alterations have no gaps. The matrix is the largest of a fit, so it is filled in place.
    """
    tumours = alterations.tumours
    genes = {kind: alterations.genes(kind) for kind in alterations.kinds}
    genes = {kind: g[g.isin(allowed.get(kind, g))].sort_values() for kind, g in genes.items()}
    values = np.empty((sum(map(len, genes.values())), len(tumours)))  # Unused rows take no memory.
    row_of: dict[bytes, int] = {}
    members = []
    for kind, names in genes.items():
        for gene, row in _varying(alterations, kind, names, fewest, log):
            free = values[len(row_of)]
            np.add(row, 0.0, out=free)  # -0.0 becomes 0.0, so that equal values have equal bytes
            place = row_of.setdefault(hashlib.sha256(free.data).digest(), len(row_of))
            members.append((gene, kind, place))
    if not members:
        nouns = " or ".join(KINDS[kind].noun for kind in alterations.kinds)
        often = f" and is in {fewest} or more (--min-tumours)" * (fewest > 1)
        raise MudpathError(
            f"Every predictor is constant: no {'listed ' * bool(allowed)}gene's {nouns} differs "
            f"between the {len(tumours)} tumours{often}, so there is nothing to fit. Check that "
            "the files hold the alterations."
        )
    table = pd.DataFrame(members, columns=["gene", "alteration", "predictor"])
    for alteration, merged in table[table["predictor"].duplicated()].groupby(
        "alteration", sort=False
    ):
        reason = "identical to another predictor in every tumour (see same_as)"
        log.record(str(alteration), "gene", merged["gene"], "merged", reason)
    return Predictors(tumours, values[: len(row_of)], table)


def _varying(
    alterations: Alterations, kind: str, genes: pd.Index, fewest: int, log: InputLog
) -> Iterator[tuple[str, np.ndarray]]:
    """Those of `genes` that can be predictors, each with its values."""
    constant, rare, noun = [], [], KINDS[kind].noun
    for names, values in _blocks(alterations, kind, genes):
        varies = (values != values[:, :1]).any(axis=1)
        is_rare = varies & (values.sum(axis=1) < fewest) if KINDS[kind].is_event else varies & False
        constant += names[~varies].tolist()
        rare += names[is_rare].tolist()
        yield from compress(zip(names.tolist(), values, strict=True), varies & ~is_rare)
    log.record(kind, "gene", constant, "dropped", "the same in every tumour")
    log.record(kind, "gene", rare, "dropped", f"in under {fewest} tumours")
    if len(constant) == len(genes):
        log.tell(f"No gene's {noun} differs between tumours; it is not used.")
    elif len(constant) + len(rare) == len(genes):
        log.tell(f"No {noun} is in {fewest} tumours or more (--min-tumours); none is used.")


def _blocks(
    alterations: Alterations, kind: str, genes: pd.Index
) -> Iterator[tuple[pd.Index, np.ndarray]]:
    """Some of `genes` at a time, and their values (genes, tumours)."""
    tumours = alterations.tumours
    if kind == MUTATION and alterations.mutations is not None:
        yield genes, alterations.mutations.indicators(genes, tumours)
        return
    matrix, step = alterations.matrices[kind], max(1, _CELLS_PER_BLOCK // len(tumours))
    values, rows = matrix.to_numpy(), matrix.index.get_indexer(genes)
    columns = matrix.columns.get_indexer(tumours)
    for start in range(0, len(genes), step):
        yield genes[start : start + step], values[np.ix_(rows[start : start + step], columns)]
