"""Shuffles within strata, on the CPU."""

from collections.abc import Iterator

import numpy as np

from mudpath.backends.cpu.bits import below, bit_of, philox
from mudpath.backends.cpu.compilation import compiled
from mudpath.backends.cpu.host import Host
from mudpath.backends.interface.permutations import batches, bitset_words
from mudpath.backends.interface.strata import StratifiedRows

_DRAWS_PER_BATCH = 1 << 21


class NumpyStrata(Host):
    def stratified_coverage(
        self, rows: StratifiedRows, key: int, permutations: range
    ) -> Iterator[np.ndarray]:
        count, words = len(rows.row_start) - 1, bitset_words(rows.tumours)
        members = np.split(rows.set_row, rows.set_start[1:-1])

        def work(batch: range) -> np.ndarray:
            ones = np.zeros((count, len(batch), words), np.uint64)
            random = np.empty((-(-len(rows.span) // 4), 4), np.uint32)
            draw_rows(
                rows.row_start, rows.first, rows.span, np.uint64(key), batch.start, random, ones
            )
            return np.stack([np.bitwise_or.reduce(ones[part]) for part in members], axis=1)

        size = _DRAWS_PER_BATCH // (len(rows.span) + count * words + 1)
        return self.map(work, batches(permutations, size))


@compiled
def draw_rows(
    row_start: np.ndarray,
    first: np.ndarray,
    span: np.ndarray,
    key: np.uint64,
    first_permutation: int,
    random: np.ndarray,
    ones: np.ndarray,
) -> None:
    """Fills the zeroed bitsets `ones` (rows, permutations, words). `random` is (blocks, 4)."""
    for index in range(ones.shape[1]):
        for block in range(len(random)):
            random[block, 0], random[block, 1], random[block, 2], random[block, 3] = philox(
                key, first_permutation + index, block
            )
        for row in range(len(ones)):
            for draw in range(row_start[row], row_start[row + 1]):
                tumour = first[draw] + np.int64(below(random[draw >> 2, draw & 3], span[draw]))
                if ones[row, index, tumour >> 6] & bit_of(tumour):
                    tumour = first[draw] + span[draw] - 1
                ones[row, index, tumour >> 6] |= bit_of(tumour)
