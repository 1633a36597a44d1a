"""Matrices in which every gene and tumour keeps its count."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from mudpath.backends.interface import Backend
from mudpath.backends.interface.permutations import MutationMatrix, batches
from mudpath.collaboration.arrays import Subtype
from mudpath.collaboration.coverage_tests import CoverageNull
from mudpath.progress import Progress
from mudpath.randomness import generator, stream_key

_SWAPS_PER_ENTRY = 5
_SWAPS_PER_ROUND = 64
# A swap reads memory at random, so a large cohort is shuffled in blocks that fit a cache. Each
# gene then keeps its count in each block, which costs a test one part in _BLOCK of its information.
_LARGEST_WHOLE, _BLOCK = 1024, 128
_MOST_AT_ONCE = 16384
_OUTSIDE_PER_INSIDE, _OUTSIDE_PER_TUMOUR = 2, 20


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


def entries_swapped(cohort: Subtype, sets: csr_array) -> int:
    entries = np.diff(cohort.mutated.indptr)
    inside = entries[np.unique(sets.indices)].sum()
    outside = max(_OUTSIDE_PER_INSIDE * inside, _OUTSIDE_PER_TUMOUR * cohort.tumours)
    return int(min(inside + outside, entries.sum()))


def swapped_genes(cohort: Subtype, sets: csr_array, random: np.random.Generator) -> np.ndarray:
    """The sets' genes, and enough of the others, at random, to show each tumour's burden.

    Swaps between two genes outside the sets change no coverage, and would be nearly all of them.
    """
    is_outside = np.bincount(sets.indices, minlength=cohort.universe) == 0
    order = np.lexsort((random.random(cohort.universe), is_outside))
    running = np.cumsum(np.diff(cohort.mutated.indptr)[order])
    return np.sort(order[running <= entries_swapped(cohort, sets)])


def tumour_blocks(strata: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """The tumours that trade mutations: each stratum, or random parts of a large one."""
    blocks = []
    for stratum in np.unique(strata):
        tumours = np.flatnonzero(strata == stratum)
        if len(tumours) <= _LARGEST_WHOLE:
            blocks.append(tumours)
        else:
            blocks += np.array_split(random.permutation(tumours), -(-len(tumours) // _BLOCK))
    return blocks


class FixedMarginNull(CoverageNull):
    """Besag and Clifford's scheme: one chain from the data to a hub, then independent chains of
    the same length from the hub. Data and shuffles are exchangeable however slowly chains mix.

    Mutations stay within `strata`, which has a code for each tumour.
    """

    def __init__(
        self,
        cohort: Subtype,
        sets: csr_array,
        backend: Backend,
        seed: int,
        permutations: int,
        progress: Progress,
        strata: np.ndarray | None = None,
    ) -> None:
        strata = np.zeros(cohort.tumours) if strata is None else strata
        genes = swapped_genes(cohort, sets, generator(seed, "swapped genes", cohort.name))
        by_tumour, sets, observed = cohort.mutated[genes].tocsc(), sets[:, genes], []
        self._hubs: list[tuple[MutationMatrix, int, int]] = []
        for number, block in enumerate(
            tumour_blocks(strata, generator(seed, "blocks", cohort.name))
        ):
            matrix = mutation_matrix(by_tumour[:, block].tocsr(), sets)
            if len(matrix.gene):
                key = stream_key(seed, "margins", cohort.name, *([str(number)] if number else []))
                rounds = rounds_to_mix(matrix)
                ((_, coverage),) = backend.swap_chains(matrix, 0, key, range(1))
                ((hub, _),) = backend.swap_chains(matrix, rounds, key, range(1))
                observed.append(coverage)
                self._hubs.append((matrix._replace(tumour=backend.to_host(hub)[0]), rounds, key))
        covered, task = backend.xp.concatenate(observed, axis=2), f"{cohort.name}: co-occurrence"
        super().__init__(covered, cohort.tumours, backend, permutations, progress, task)

    def _draw(self, numbers: range) -> Iterator[Any]:
        backend, xp = self._backend, self._backend.xp
        if len(self._hubs) == 1:
            yield from (coverage for _, coverage in backend.swap_chains(*self._hubs[0], numbers))
            return
        for chains in batches(numbers, min(self._room // 4, _MOST_AT_ONCE)):
            blocks = [
                xp.concatenate([coverage for _, coverage in backend.swap_chains(*hub, chains)])
                for hub in self._hubs
            ]
            yield xp.concatenate(blocks, axis=2)
