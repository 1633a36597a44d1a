"""Joint coverage against matrices in which every gene and tumour keeps its count."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mudpath.backends.interface import Backend
from mudpath.backends.interface.permutations import CoveragePairs, MutationMatrix, bitset_words
from mudpath.collaboration.arrays import Subtype, offsets
from mudpath.progress import Progress
from mudpath.randomness import stream_key
from mudpath.stats.significance import permutation_p

Group = tuple[int, ...]

_SWAPS_PER_ENTRY = 5
_SWAPS_PER_ROUND = 64
# Every test reads the shuffles twice. Past both of these bounds they are drawn again, not kept.
_KEPT_SHUFFLES, _KEPT_BYTES = 5000, 32 << 20
_BINS_PER_STANDARD_DEVIATION = 256


class PairTests(NamedTuple):
    """(pairs,) each, in the order of `numpy.triu_indices`."""

    surplus: np.ndarray
    """The share of tumours that both cover, less what the shuffles lead one to expect."""
    p_together: np.ndarray
    pooled_together: np.ndarray
    """p against all pairs' shuffles: one pair among thousands needs steps finer than 1 / B."""
    p_exclusive: np.ndarray
    pooled_exclusive: np.ndarray


class _Moments(NamedTuple):
    """Of each pair's excess coverage over the observed and the shuffled matrices together."""

    observed: Any
    mean: Any
    scale: Any
    """1 / standard deviation; 0 for a constant."""

    def standardise(self, excess: Any) -> Any:
        return (excess - self.mean) * self.scale


def mutation_matrix(mutated: csr_array, sets: csr_array) -> MutationMatrix:
    """From (genes, tumours) and (sets, genes)."""
    ones = mutated[np.diff(mutated.indptr) > 0].sorted_indices()
    gene = np.repeat(np.arange(ones.shape[0], dtype=np.int32), np.diff(ones.indptr))
    entries = sets[:, np.repeat(np.arange(mutated.shape[0]), np.diff(mutated.indptr))]
    return MutationMatrix(
        int(mutated.shape[1]),
        gene,
        *(array.astype(np.int32) for array in (ones.indices, entries.indptr, entries.indices)),
    )


def rounds_to_mix(matrix: MutationMatrix) -> int:
    return -(-_SWAPS_PER_ENTRY * len(matrix.gene) // _SWAPS_PER_ROUND)


class FixedMarginNull:
    """Besag and Clifford's scheme: one chain from the data to a hub, then independent chains of
    the same length from the hub. Data and shuffles are exchangeable however slowly chains mix.
    """

    def __init__(
        self,
        cohort: Subtype,
        sets: csr_array,
        backend: Backend,
        seed: int,
        permutations: int,
        progress: Progress,
    ) -> None:
        self._backend, self._permutations, self._progress = backend, permutations, progress
        self._task, self._sets = f"{cohort.name}: co-occurrence", sets.shape[0]
        self._key = stream_key(seed, "margins", cohort.name)
        matrix = mutation_matrix(cohort.mutated, sets)
        self._rounds = rounds_to_mix(matrix)
        ((_, self._observed),) = backend.swap_chains(matrix, 0, self._key, range(1))
        ((hub, _),) = backend.swap_chains(matrix, self._rounds, self._key, range(1))
        self._hub = matrix._replace(tumour=backend.to_host(hub)[0])
        self._kept: list[Any] = []
        self._room = max(
            _KEPT_SHUFFLES, _KEPT_BYTES // (8 * self._sets * bitset_words(cohort.tumours))
        )

    def step_p(self, groups: Sequence[Group]) -> np.ndarray:
        """(groups, sets): each unused set against the highest of all unused sets in a shuffle."""
        xp, sets = self._backend.xp, self._sets
        group, candidate = np.divmod(np.arange(len(groups) * sets), sets)
        pairs = self._pairs(groups, group, candidate)
        moments = self._moments(pairs)
        used = np.array([np.isin(np.arange(sets), members) for members in groups])
        exclusion = xp.asarray(np.where(used, -np.inf, 0))
        observed = moments.standardise(moments.observed).reshape(used.shape)
        at_least = xp.zeros(used.shape)
        for excess in self._shuffled(pairs):
            z = moments.standardise(excess).reshape(-1, *used.shape) + exclusion
            at_least += (z.max(axis=2)[:, :, None] >= observed).sum(axis=0)
        p = permutation_p(self._backend.to_host(at_least), self._permutations)
        return np.where(used, np.nan, p)

    def pair_tests(self) -> PairTests:
        xp, to_host = self._backend.xp, self._backend.to_host
        pairs = self._pairs([(one,) for one in range(self._sets)], *np.triu_indices(self._sets, 1))
        moments = self._moments(pairs)

        def grid(excess: Any) -> Any:
            return xp.rint(moments.standardise(excess) * _BINS_PER_STANDARD_DEVIATION)

        observed = to_host(grid(moments.observed)).astype(int)
        lowest, highest = int(observed.min()) - 1, int(observed.max()) + 1
        bins = highest - lowest + 1
        pooled = xp.asarray(np.bincount(observed - lowest, minlength=bins))
        at_least, at_most = xp.zeros(len(observed)), xp.zeros(len(observed))
        for excess in self._shuffled(pairs):
            at_least += (excess >= moments.observed).sum(axis=0)
            at_most += (excess <= moments.observed).sum(axis=0)
            place = (xp.clip(grid(excess), lowest, highest) - lowest).astype(np.int64)
            pooled += xp.bincount(place.ravel(), minlength=bins)
        share = to_host(pooled) / ((self._permutations + 1) * len(observed))
        return PairTests(
            surplus=to_host(moments.observed - moments.mean) / self._hub.tumours**2,
            p_together=permutation_p(to_host(at_least), self._permutations),
            pooled_together=np.cumsum(share[::-1])[::-1][observed - lowest],
            p_exclusive=permutation_p(to_host(at_most), self._permutations),
            pooled_exclusive=np.cumsum(share)[observed - lowest],
        )

    def _pairs(
        self, groups: Sequence[Group], group: np.ndarray, candidate: np.ndarray
    ) -> CoveragePairs:
        arrays = offsets([len(one) for one in groups]), np.concatenate(groups), group, candidate
        return CoveragePairs._make(self._backend.xp.asarray(one.astype(np.int32)) for one in arrays)

    def _moments(self, pairs: CoveragePairs) -> _Moments:
        backend, count = self._backend, self._permutations + 1
        observed = backend.excess_coverage(self._observed, self._hub.tumours, pairs)[0]
        # Sums of whole numbers are exact, so batches and backends cannot change them.
        sums = backend.xp.zeros((2, len(observed)))
        for excess in self._shuffled(pairs):
            excess -= observed
            sums[0] += excess.sum(axis=0)
            sums[1] += (excess * excess).sum(axis=0)
        mean, square = backend.to_host(sums) / count
        deviation = np.sqrt(square - mean**2)
        scale = 1 / np.where(deviation > 0, deviation, np.inf)
        return _Moments(observed, observed + backend.xp.asarray(mean), backend.xp.asarray(scale))

    def _shuffled(self, pairs: CoveragePairs) -> Iterator[Any]:
        for coverage in self._coverages():
            yield self._backend.excess_coverage(coverage, self._hub.tumours, pairs)

    def _coverages(self) -> Iterator[Any]:
        yield from self._kept
        done = sum(len(coverage) for coverage in self._kept)
        if done == self._permutations:
            return
        chains = range(done + 1, self._permutations + 1)
        for _, coverage in self._backend.swap_chains(self._hub, self._rounds, self._key, chains):
            if done < self._room:
                self._kept.append(coverage)
            done += len(coverage)
            self._progress(self._task, done, self._permutations)
            yield coverage
