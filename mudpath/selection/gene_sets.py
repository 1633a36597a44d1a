"""Pathways as a sparse matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from mudpath.data import Pathway
from mudpath.data.pathways import members_of


@dataclass(frozen=True)
class GeneSets:
    ids: np.ndarray
    names: np.ndarray
    genes: pd.Index
    membership: csr_array
    """(pathways, genes)"""

    @classmethod
    def of(cls, pathways: Sequence[Pathway]) -> "GeneSets":
        names, places = members_of(pathways)
        order, genes = pd.factorize(np.array(names, object), sort=True)
        column = order[places]
        start = np.cumsum([0, *(len(pathway.genes) for pathway in pathways)])
        return cls(
            np.array([pathway.id for pathway in pathways], object),
            np.array([pathway.name for pathway in pathways], object),
            pd.Index(genes),
            csr_array((np.ones(len(column), np.int32), column, start), (len(pathways), len(genes))),
        )

    def over(self, genes: pd.Index) -> csr_array:
        """(pathways, genes), with each row's genes in the order given."""
        place = self.genes.get_indexer(genes)
        (found,) = np.nonzero(place >= 0)
        ones, shape = np.ones(len(found), np.int32), (len(self.genes), len(genes))
        return (self.membership @ csr_array((ones, (place[found], found)), shape)).sorted_indices()

    def take(self, pathways: np.ndarray) -> "GeneSets":
        return GeneSets(
            self.ids[pathways], self.names[pathways], self.genes, self.membership[pathways]
        )
