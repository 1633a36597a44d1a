"""What `enrich` and `collaborate` find."""

from dataclasses import dataclass, replace
from typing import ClassVar, NotRequired, TypedDict

import pandas as pd

from mudpath.data import Pathway
from mudpath.data.result import Result
from mudpath.options.collaboration import CollaborateOptions, EnrichOptions
from mudpath.stats.significance import SIGNIFICANT
from mudpath.stats.verdict import Verdict, verdict_of


class Decided(TypedDict):
    tumours: int
    permutations: int
    universe: int
    """The number of genes."""
    lengths: str
    """Where they came from."""
    impact_column: str | None
    impacts: str
    """The rule for missense mutations: plain, clipped, scaled or matrix."""
    group_permutations: NotRequired[int]


@dataclass(frozen=True)
class GroupFindings:
    published: pd.DataFrame
    """The steps of the published search."""
    adjusted: pd.DataFrame
    """Those of the search that allows for shared genes and mutation burden."""
    verdict: Verdict
    """On whether any pathway joins the first beyond chance."""
    genes: list[str]
    """The published group's mutated genes, the highest-scoring first."""


@dataclass(frozen=True)
class SubtypeFindings:
    subtype: str
    tumours: int
    ranked: pd.DataFrame
    """Its rows of `enrichment`."""
    verdict: Verdict
    enriched: pd.DataFrame
    broad: pd.DataFrame
    """The enriched pathways that do not rest on their top gene."""
    group: GroupFindings | None = None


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
    options: EnrichOptions
    decided: Decided

    def ranked(self, subtype: str) -> pd.DataFrame:
        return self.enrichment[self.enrichment["subtype"] == subtype]

    @property
    def findings(self) -> list[SubtypeFindings]:
        sizes = self.subtypes.value_counts().sort_index()
        return [self._findings(str(subtype), tumours) for subtype, tumours in sizes.items()]

    def _findings(self, subtype: str, tumours: int) -> SubtypeFindings:
        ranked = self.ranked(subtype)
        verdict = verdict_of(ranked["p"], ranked["q"], self.decided["permutations"])
        enriched = ranked[ranked["q"] <= SIGNIFICANT]
        broad = enriched[enriched["p_without_top_gene"] <= SIGNIFICANT]
        return SubtypeFindings(subtype, tumours, ranked, verdict, enriched, broad)


@dataclass(repr=False, kw_only=True)
class Collaboration(Enrichment):
    TABLES: ClassVar[tuple[str, ...]] = (*Enrichment.TABLES, "groups", "pairs")

    groups: pd.DataFrame
    pairs: pd.DataFrame
    options: CollaborateOptions

    def steps(self, subtype: str, search: str = "paper") -> pd.DataFrame:
        groups = self.groups
        return groups[(groups["subtype"] == subtype) & (groups["search"] == search)]

    def _findings(self, subtype: str, tumours: int) -> SubtypeFindings:
        adjusted = self.steps(subtype, "adjusted")
        verdict = Verdict.FOUND if len(adjusted) > 1 else Verdict.NONE
        if 1 / (self.decided["group_permutations"] + 1) >= self.options.max_p:
            verdict = Verdict.TOO_FEW_SHUFFLES
        genes = self.genes[(self.genes["subtype"] == subtype) & self.genes["in_group"]]
        mutated = genes.loc[genes["nonsynonymous"] > 0, "gene"].tolist()
        group = GroupFindings(self.steps(subtype), adjusted, verdict, mutated)
        return replace(super()._findings(subtype, tumours), group=group)
