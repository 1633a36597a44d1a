"""What `enrich` and `collaborate` return, and what it means in plain words."""

from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from mudpath.collaboration.groups import plateau
from mudpath.data import Pathway
from mudpath.result import Result
from mudpath.stats.significance import SIGNIFICANT, held_back_by_shuffles
from mudpath.wording import counted

_DRIVERS_NAMED, _PATHWAYS_NAMED = 10, 3


@dataclass(repr=False, kw_only=True)
class Enrichment(Result):
    TABLES: ClassVar[tuple[str, ...]] = ("enrichment", "genes", "members")

    enrichment: pd.DataFrame
    genes: pd.DataFrame
    members: pd.DataFrame
    """Each pathway's mutated genes, with their scores in that pathway."""
    subtypes: pd.Series
    """The subtype of every analysed tumour."""
    calls: pd.DataFrame
    """Their coding mutations: gene, tumour and effect."""
    pathways: dict[str, Pathway]

    def findings(self) -> list[str]:
        lines = []
        for subtype, tumours in self.subtypes.value_counts().sort_index().items():
            lines += ["", f"{subtype}: {counted(tumours, 'tumour')}"]
            lines += [f"  {line}" for line in self.subtype_findings(str(subtype))]
        return lines[1:]

    def needs_more_permutations(self, subtype: str) -> bool:
        table = self.enrichment[self.enrichment["subtype"] == subtype]
        return held_back_by_shuffles(table["p"], table["q"], self.run["settled"]["permutations"])

    def subtype_findings(self, subtype: str) -> list[str]:
        table = self.enrichment[self.enrichment["subtype"] == subtype]
        if table["p"].isna().all():
            return [
                "No enrichment p-values: under 5% of the mutations are silent, so there is nothing "
                f"to shuffle against. Highest statistics: {_names(table)}."
            ]
        enriched = table[table["q"] <= SIGNIFICANT]
        if self.needs_more_permutations(subtype):
            return [
                "Enriched: undecided. The best p is the least that this many shuffles can give; "
                f"raise --permutations. Ranked first: {_names(table)}."
            ]
        if enriched.empty:
            return [f"Enriched: none of {counted(len(table), 'pathway')} at q <= {SIGNIFICANT}."]
        broad = (enriched["p_without_top_gene"] <= SIGNIFICANT).sum()
        return [
            f"Enriched: {len(enriched):,} of {counted(len(table), 'pathway')} at "
            f"q <= {SIGNIFICANT}; {broad:,} of them at p <= {SIGNIFICANT} without their top gene.",
            f"Most enriched: {_names(enriched)}.",
        ]


@dataclass(repr=False, kw_only=True)
class Collaboration(Enrichment):
    TABLES: ClassVar[tuple[str, ...]] = (*Enrichment.TABLES, "groups", "pairs")

    groups: pd.DataFrame
    pairs: pd.DataFrame

    def steps(self, subtype: str, search: str = "paper") -> pd.DataFrame:
        groups = self.groups
        return groups[(groups["subtype"] == subtype) & (groups["search"] == search)]

    def subtype_findings(self, subtype: str) -> list[str]:
        lines, steps = super().subtype_findings(subtype), self.steps(subtype)
        if steps.empty:
            return [
                *lines,
                "No group: no candidate covers clearly more tumours than one of its genes.",
            ]
        genes = self.genes[(self.genes["subtype"] == subtype) & self.genes["in_group"]]
        drivers = genes.loc[genes["nonsynonymous"] > 0, "gene"].head(_DRIVERS_NAMED)
        return [
            *lines,
            *_group_findings(steps),
            self._chance_finding(steps, self.steps(subtype, "adjusted")),
            f"Driver genes: {', '.join(drivers)}.",
        ]

    def _chance_finding(self, paper: pd.DataFrame, adjusted: pd.DataFrame) -> str:
        permutations, max_p = (
            self.run["settled"]["group_permutations"],
            self.run["options"]["max_p"],
        )
        if 1 / (permutations + 1) >= max_p:
            return f"Beyond chance: untested, as {permutations:,} shuffles cannot reach --max-p."
        supported, additions = paper["beyond_chance"].sum(), len(paper) - 1
        share = f"{supported} of the {counted(additions, 'addition')} to the first pathway. "
        if len(adjusted) > 1:
            return (
                f"Beyond chance: {share * bool(additions)}Allowing for shared genes and mutation "
                f"burden, {_names(adjusted, len(adjusted))} are mutated together in "
                f"{_reach(adjusted)}."
            )
        if supported:
            return f"Beyond chance: {share}No pathway joins the first alone beyond chance."
        if additions:
            return "Beyond chance: none of it. Shared genes and mutation burden explain this much."
        return "Beyond chance: no pathway joins it."


def _group_findings(steps: pd.DataFrame) -> list[str]:
    if len(steps) == 1:
        return [f"Group: {_names(steps)} alone, mutated in {_reach(steps)}."]
    level = plateau(steps)
    lines = [f"Group: {_names(steps)}."]
    if len(level) == len(steps):
        return [*lines, f"They are mutated together in {_reach(steps)}."]
    first = f"first {len(level)} are mutated together" if len(level) > 1 else "first is mutated"
    return [*lines, f"The {first} in {_reach(level)}; all {len(steps)} in {_reach(steps)}."]


def _reach(steps: pd.DataFrame) -> str:
    return f"{counted(steps['tumours'].iloc[-1], 'tumour')} ({steps['mcr'].iloc[-1]:.0%})"


def _names(table: pd.DataFrame, most: int = _PATHWAYS_NAMED) -> str:
    more = f" and {len(table) - most:,} more" if len(table) > most else ""
    return "; ".join(table["name"].head(most)) + more
