"""A subtype's observed gene scores, and the tables made of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mudpath.backends.interface import Backend
from mudpath.backends.interface.permutations import Imputation
from mudpath.collaboration.arrays import Collection, Subtype, comparable
from mudpath.randomness import generator


@dataclass(frozen=True)
class GeneScores:
    cohort: Subtype
    collection: Collection
    mutation_factor: np.ndarray
    """(universe,)"""
    interaction_factor: np.ndarray
    """(members,) for every gene of every pathway."""

    @classmethod
    def observe(cls, cohort: Subtype, collection: Collection, backend: Backend) -> "GeneScores":
        # Genes without a mutation are listed too: their interaction factors shape the imputation.
        problem = cohort.problem(collection, np.ones(cohort.universe, bool))
        mutation_factor, of_nodes = backend.gene_factors(problem)
        interaction_factor = np.zeros(len(collection.member_gene))
        interaction_factor[collection.has_graph[collection.member_pathway]] = of_nodes
        return cls(cohort, collection, mutation_factor, interaction_factor)

    @property
    def log_score(self) -> np.ndarray:
        """(members,)"""
        return self.mutation_factor[self.collection.member_gene] * (1 + self.interaction_factor)

    def imputation(self, seed: int) -> Imputation:
        """With a draw for every gene of the universe."""
        passes = self.interaction_factor > 0
        passing = self.interaction_factor[passes] if passes.any() else np.zeros(1)
        normal = generator(seed, "imputation", self.cohort.name).normal(size=self.cohort.universe)
        return Imputation(
            draw=np.clip(passing.mean() + passing.std() * normal, 0, 1),
            share=np.bincount(self.collection.member_pathway, passes) / self.collection.size,
        )

    def top_genes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each pathway's highest-scoring gene and its share of the weight, if any gene scores."""
        collection, score = self.collection, self.log_score
        name, highest = collection.highest(score)
        weight = np.exp(score - highest[collection.member_pathway])
        share = 1 / np.bincount(collection.member_pathway, weight)
        return name, np.where(highest > 0, share, np.nan)

    def genes(self) -> pd.DataFrame:
        """The mutated genes, each with its highest score in any pathway."""
        cohort = self.cohort
        highest = self.mutation_factor.copy()
        np.maximum.at(highest, self.collection.member_gene, self.log_score)
        total = np.bincount(cohort.gene, minlength=cohort.universe)
        silent = np.bincount(cohort.gene[cohort.is_silent], minlength=cohort.universe)
        table = pd.DataFrame(
            {
                "subtype": cohort.name,
                "gene": self.collection.genes,
                "nonsynonymous": total - silent,
                "silent": silent,
                "mutation_rate": cohort.mutation_rate,
                "mutation_factor": self.mutation_factor,
                "log_score": highest,
                "in_group": False,
                "assayed": cohort.assayed,
            }
        )
        return table[total > 0].iloc[np.argsort(-comparable(highest[total > 0]), kind="stable")]

    def members(self, ranked: np.ndarray, needed: np.ndarray, room: int) -> pd.DataFrame:
        """The genes that have a non-synonymous mutation, of the `needed` pathways and of as many
        of the `ranked` ones as there is `room` for, in rows."""
        collection, score = self.collection, self.log_score
        rate = self.cohort.mutation_rate[collection.member_gene]
        rows = np.bincount(collection.member_pathway, rate > 0, len(collection))
        is_kept = np.zeros(len(collection), bool)
        is_kept[ranked[np.cumsum(rows[ranked]) <= room]] = is_kept[needed] = True
        kept = np.flatnonzero(is_kept[collection.member_pathway] & (rate > 0))
        kept = kept[np.lexsort((-comparable(score[kept]), collection.member_pathway[kept]))]
        return pd.DataFrame(
            {
                "subtype": self.cohort.name,
                "pathway": collection.ids[collection.member_pathway[kept]],
                "gene": collection.genes[collection.member_gene[kept]],
                "mutation_rate": rate[kept],
                "interaction_factor": self.interaction_factor[kept],
                "log_score": score[kept],
            }
        )
