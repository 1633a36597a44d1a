"""Greedy searches for pathways that are mutated together."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from mudpath.backends.interface import Backend
from mudpath.collaboration.arrays import Collection, Subtype
from mudpath.collaboration.coverage_tests import Group
from mudpath.collaboration.fixed_margin_null import FixedMarginNull
from mudpath.collaboration.pairs import pair_table
from mudpath.collaboration.uniform_null import uniform_p
from mudpath.progress import Progress
from mudpath.randomness import stream_key

Test = Callable[[Group, int], float]

_ROUNDING = 1e-12


class Step(NamedTuple):
    """A row of `groups.tsv`."""

    subtype: str
    search: str
    step: int
    pathway: str
    name: str
    mcr: float
    tumours: int
    top_gene: str
    top_gene_rate: float
    p_uniform: float
    p_adjusted: float
    beyond_chance: bool
    assayed: int


def step_table(steps: list[Step]) -> pd.DataFrame:
    return pd.DataFrame(steps, columns=list(Step._fields)).astype(Step.__annotations__)


class GroupSearch:
    """Among `candidates`, the collection's pathways in order of enrichment.

    Groups hold places in `candidates`.
    """

    def __init__(
        self,
        cohort: Subtype,
        collection: Collection,
        candidates: np.ndarray,
        *,
        margin: float,
        max_p: float,
        permutations: int,
        seed: int,
        backend: Backend,
        progress: Progress,
    ) -> None:
        self._cohort, self._backend, self._permutations = cohort, backend, permutations
        self._margin, self._max_p = margin, max_p
        self._key = stream_key(seed, "uniform", cohort.name)
        self._ids, self._names = collection.ids[candidates], collection.names[candidates]
        self._sets = collection.membership[candidates]
        self._covers = (self._sets @ cohort.mutated).toarray() > 0
        self._assayed = cohort.assayed_for(self._sets)
        self._covers &= self._assayed
        cells = cohort.gene[~cohort.is_silent], cohort.tumour[~cohort.is_silent]
        harmful = csr_array((np.ones(len(cells[0]), np.int32), cells), cohort.mutated.shape)
        self._mutations = (self._sets @ harmful).toarray()
        gene, rate = collection.highest(cohort.mutation_rate[collection.member_gene])
        self._top_gene, self._top_rate = gene[candidates], rate[candidates]
        self._null = FixedMarginNull(
            cohort, self._sets, backend, seed, permutations, progress, cohort.panel
        )
        self._uniform: dict[tuple[Group, int], float] = {}
        self._adjusted: dict[Group, np.ndarray] = {}

    def groups(self, unconstrained: bool) -> pd.DataFrame:
        found = {"paper": self._grow(self._p_uniform)}
        free = {"unconstrained": self._grow(None)} if unconstrained else {}
        self._test_adjusted(
            group[:step] for group in (found | free).values() for step in range(1, len(group))
        )
        found["adjusted"] = self._grow(self._p_adjusted)
        rows = [
            self._row(search, group[:step], candidate)
            for search, group in (found | free).items()
            for step, candidate in enumerate(group)
        ]
        return step_table(rows)

    def pairs(self) -> pd.DataFrame:
        return pair_table(self._cohort, self._ids, self._names, self._sets, self._null)

    def _grow(self, test: Test | None) -> Group:
        """Without a test, neither rule applies."""
        group: Group = ()
        while (candidate := self._next(group, test)) is not None:
            group += (candidate,)
        return group

    def _next(self, group: Group, test: Test | None) -> int | None:
        mcr = self._covers[:, self._covered(group)].sum(axis=1)
        mcr = mcr / np.maximum(self._assayed[:, self._seen(group)].sum(axis=1), 1)
        eligible = mcr > 0
        eligible[list(group)] = False
        if test:
            eligible &= mcr >= self._top_rate + self._margin - _ROUNDING
        for candidate in np.argsort(-mcr, kind="stable").tolist():
            if eligible[candidate] and not (
                test and group and test(group, candidate) >= self._max_p
            ):
                return candidate
        return None

    def _covered(self, group: Group) -> np.ndarray:
        return self._covers[list(group)].all(axis=0)

    def _seen(self, group: Group) -> np.ndarray:
        return np.all(self._assayed[list(group)], axis=0)

    def _p_uniform(self, group: Group, candidate: int) -> float:
        if (group, candidate) not in self._uniform:
            seen = self._seen((*group, candidate))
            self._uniform[group, candidate] = uniform_p(
                int(self._mutations[candidate, seen].sum()),
                int(seen.sum()),
                int(self._covered(group)[seen].sum()),
                int(self._covered((*group, candidate)).sum()),
                backend=self._backend,
                key=self._key,
                permutations=self._permutations,
                threshold=self._max_p,
            )
        return self._uniform[group, candidate]

    def _p_adjusted(self, group: Group, candidate: int) -> float:
        self._test_adjusted([group])
        return float(self._adjusted[group][candidate])

    def _test_adjusted(self, groups: Iterable[Group]) -> None:
        """Several groups share one reading of the shuffles."""
        if new := sorted(set(groups) - self._adjusted.keys()):
            self._adjusted.update(zip(new, self._null.step_p(new), strict=True))

    def _row(self, search: str, group: Group, candidate: int) -> Step:
        covered, seen = self._covered((*group, candidate)), self._seen((*group, candidate))
        p_adjusted = self._p_adjusted(group, candidate) if group else np.nan
        return Step(
            self._cohort.name,
            search,
            len(group) + 1,
            self._ids[candidate],
            self._names[candidate],
            covered.sum() / seen.sum(),
            covered.sum(),
            self._top_gene[candidate],
            self._top_rate[candidate],
            self._p_uniform(group, candidate) if group else np.nan,
            p_adjusted,
            p_adjusted < self._max_p,
            seen.sum(),
        )


def plateau(steps: pd.DataFrame) -> pd.DataFrame:
    """One search's steps before the first that halves the coverage."""
    tumours = steps["tumours"].to_numpy()
    halving = np.flatnonzero(2 * tumours[1:] <= tumours[:-1])
    return steps.iloc[: halving[0] + 1] if len(halving) else steps
