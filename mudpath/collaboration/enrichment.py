"""The weighted Kolmogorov-Smirnov test of every pathway."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mudpath.backends.interface import Backend
from mudpath.backends.interface.permutations import (
    BELOW_ANCHOR,
    PEAK,
    TAIL,
    TIE,
    Imputation,
    WksProblem,
)
from mudpath.collaboration.arrays import Subtype, comparable
from mudpath.collaboration.scores import GeneScores
from mudpath.progress import Progress, no_progress
from mudpath.randomness import stream_key
from mudpath.stats.significance import benjamini_hochberg, permutation_p

LEAST_SILENT_SHARE = 0.05

# Shuffles hand the drivers' harmful labels to other genes, so the observed outside genes look mild
# and win every tie: one stray missense could reach p = 0.0002. They may sharpen the evidence of a
# pathway's own genes by this factor, and no more.
_MOST_SHARPENING = 3


def can_shuffle(cohort: Subtype) -> bool:
    return bool(cohort.is_silent.mean() >= LEAST_SILENT_SHARE)


@dataclass(frozen=True)
class StatusShuffle:
    """One subtype's null. It works on *tails*, 1 - statistic, which keep their digits near 1."""

    name: str
    problem: WksProblem
    imputation: Imputation
    key: int

    @classmethod
    def of(cls, scores: GeneScores, seed: int, backend: Backend) -> "StatusShuffle":
        """Each test is anchored at the score where its observed statistic peaks."""
        cohort, imputation = scores.cohort, scores.imputation(seed)
        mutated = np.bincount(cohort.gene, minlength=cohort.universe) > 0
        free = cls(
            cohort.name,
            cohort.problem(scores.collection, mutated),
            imputation._replace(draw=imputation.draw[mutated]),
            stream_key(seed, "status", cohort.name),
        )
        return replace(free, problem=free.problem._replace(anchor=free.observed(backend)[PEAK]))

    def observed(self, backend: Backend) -> np.ndarray:
        """(3, pathways, 2), as one permutation of `wks_tails`."""
        (batch,) = backend.wks_tails(self.problem, self.imputation, self.key, range(1))
        return backend.to_host(batch)[0]

    def tally(
        self, backend: Backend, permutations: range, progress: Progress = no_progress
    ) -> np.ndarray:
        """(4, pathways, 2) sums: the permutations that match the observed statistic, those that
        match its weight at the anchor, and the tails' differences from it, plain and squared.
        """
        observed = backend.xp.asarray(self.observed(backend))
        matched = observed * (1 + TIE)
        sums, done = backend.xp.zeros((4, *observed.shape[1:])), 0
        for batch in backend.wks_tails(self.problem, self.imputation, self.key, permutations):
            difference = batch[:, TAIL] - observed[TAIL]
            sums[0] += (batch[:, TAIL] <= matched[TAIL]).sum(axis=0)
            sums[1] += (batch[:, BELOW_ANCHOR] <= matched[BELOW_ANCHOR]).sum(axis=0)
            sums[2] += difference.sum(axis=0)
            sums[3] += (difference * difference).sum(axis=0)
            done += len(batch)
            progress(f"{self.name}: enrichment", done, len(permutations))
        return backend.to_host(sums)


def enrichment_table(
    scores: GeneScores, observed: np.ndarray, tally: np.ndarray | None, permutations: int
) -> pd.DataFrame:
    """Ranked, and indexed by each pathway's place in the collection. No tally, no p-values."""
    cohort, collection, tail = scores.cohort, scores.collection, observed[TAIL, :, 0]
    p, z = np.full((len(tail), 2), np.nan), np.full(len(tail), np.nan)
    if tally is None:
        order = np.argsort(comparable(tail), kind="stable")
    else:
        p = permutation_p(np.maximum(tally[0], tally[1] // _MOST_SHARPENING), permutations)
        mean, square = tally[2:, :, 0] / permutations
        deviation = np.sqrt(np.maximum(square - mean**2, 0))
        # A null that varies only by rounding has no scale.
        varies = deviation > np.maximum(TIE * tail, 1e-7 * np.abs(mean))
        z[varies] = mean[varies] / deviation[varies]
        order = np.lexsort((-comparable(np.where(varies, z, 0)), p[:, 0]))
    top_gene, top_gene_share = scores.top_genes()
    table = pd.DataFrame(
        {
            "subtype": cohort.name,
            "pathway": collection.ids,
            "name": collection.names,
            "size": collection.size,
            "coverage": np.diff((collection.membership @ cohort.mutated).indptr) / cohort.tumours,
            "statistic": 1 - tail,
            "z": z,
            "p": p[:, 0],
            "q": benjamini_hochberg(p[:, 0]),
            "rank": np.argsort(order) + 1,
            "top_gene": top_gene,
            "top_gene_share": top_gene_share,
            "p_without_top_gene": p[:, 1],
        }
    )
    return table.iloc[order]
