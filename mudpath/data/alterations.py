"""A cohort's alterations of every kind, and where each was assayed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np
import pandas as pd

from mudpath.data.copy_number import Scale, scale_of
from mudpath.data.kinds import COPY_NUMBER, KINDS, MUTATION
from mudpath.data.mutations import Mutations


@dataclass(frozen=True)
class Panels:
    """Targeted assays of one kind of alteration."""

    genes: Mapping[str, pd.Index]
    """Of each panel, by its name."""
    of_tumour: pd.Series
    """The name of each tumour's panel. A tumour that is not listed had every gene assayed."""

    def cover(self, genes: pd.Index, tumours: pd.Index) -> np.ndarray:
        """(genes, tumours) whether the tumour's panel has the gene."""
        on_panel, panel = self.by_panel(genes, tumours)
        return on_panel[:, panel]

    def by_panel(self, genes: pd.Index, tumours: pd.Index) -> tuple[np.ndarray, np.ndarray]:
        """(genes, panels + 1) whether each has the gene, the last being every gene; and
        (tumours,) each tumour's column."""
        on_panel = [genes.isin(listed) for listed in self.genes.values()]
        panel = pd.Index(list(self.genes)).get_indexer(pd.Index(self.of_tumour.reindex(tumours)))
        return np.column_stack([*on_panel, np.ones(len(genes), bool)]), panel % (len(on_panel) + 1)


@dataclass(frozen=True)
class Alterations:
    """Features, each a gene and a kind, in `tumours`.

    Mutations stay calls, and panels stay lists, until a matrix of some genes is asked for: one of
    all genes and tumours would be most of a large cohort's memory.
    """

    tumours: pd.Index
    mutations: Mutations | None = None
    """The calls of those of `tumours` that were sequenced."""
    matrices: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """Every other kind, as genes x those of `tumours` that were assayed for it. NaN is a gap."""
    panels: Mapping[str, Panels] = field(default_factory=dict)
    """By kind, where not every gene was assayed."""

    @property
    def kinds(self) -> list[str]:
        """Those that were given, in the order of KINDS."""
        given = {*self.matrices, *[MUTATION] * (self.mutations is not None)}
        return [kind for kind in KINDS if kind in given]

    def genes(self, kind: str | None = None) -> pd.Index:
        """Those that the input of `kind` lists, or that any input does."""
        if kind is None:
            return reduce(pd.Index.union, map(self.genes, self.kinds))
        return self._calls.genes if kind == MUTATION else self.matrices[kind].index

    def assayed_tumours(self, kind: str) -> pd.Index:
        return self._calls.tumours if kind == MUTATION else self.matrices[kind].columns

    def assayed(self, kind: str, genes: pd.Index) -> np.ndarray:
        """(genes, tumours) whether an alteration of this kind would have been seen."""
        return ~np.isnan(self.values(kind, genes))

    def values(self, kind: str, genes: pd.Index) -> np.ndarray:
        """(genes, tumours): 0 or 1 for an event, else the measurement; NaN where not assayed.

        Mutations that were assayed throughout stay booleans.
        """
        seen = self.tumours.isin(self.assayed_tumours(kind))[None]
        if kind in self.panels:
            seen = seen & self.panels[kind].cover(genes, self.tumours)
        if kind == MUTATION:
            values = self._calls.indicators(genes, self.tumours)
            if self._calls.is_matrix:
                seen = seen & genes.isin(self._calls.genes)[:, None]
        else:
            unlisted = 0 if KINDS[kind].is_event else np.nan
            rows = self.matrices[kind].reindex(genes, fill_value=unlisted)
            values = rows.reindex(columns=self.tumours).to_numpy(float)
        return values if seen.all() else np.where(seen, values, np.nan)

    @cached_property
    def copy_number_scale(self) -> Scale | None:
        return scale_of(self.matrices[COPY_NUMBER]) if COPY_NUMBER in self.matrices else None

    def of_tumours(self, tumours: pd.Index) -> "Alterations":
        return replace(
            self,
            tumours=tumours,
            mutations=self.mutations and self.mutations.of_tumours(tumours),
            matrices={
                kind: matrix[tumours[tumours.isin(matrix.columns)]]
                for kind, matrix in self.matrices.items()
            },
        )

    @property
    def _calls(self) -> Mutations:
        if self.mutations is None:
            raise KeyError(MUTATION)
        return self.mutations
