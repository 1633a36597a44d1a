"""Shuffles within strata, on a GPU."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mudpath.backends.cuda.device import Device
from mudpath.backends.cuda.scratch import Scratch
from mudpath.backends.interface.permutations import bitset_words
from mudpath.backends.interface.strata import StratifiedRows

_KERNEL = "stratified_shuffle.shuffle_in_strata"
_BLOCKS_PER_MULTIPROCESSOR = 64


class CudaStrata(Device):
    def stratified_coverage(
        self, rows: StratifiedRows, key: int, permutations: range
    ) -> Iterator[Any]:
        count, sets = len(rows.row_start) - 1, len(rows.set_start) - 1
        words, inputs = bitset_words(rows.tumours), [self.to_device(array) for array in rows[1:]]
        scratch = Scratch(self, _KERNEL, ones_scratch=(count * words, np.uint64))

        def work(start: int, stop: int) -> Any:
            coverage = self.xp.empty((stop - start, sets, words), np.uint64)
            self.launch(
                _KERNEL,
                stop - start,
                self.block_size(_KERNEL),
                *(*inputs, count, sets, words, key, permutations[start]),
                coverage=coverage,
                **scratch.arguments(stop - start),
            )
            return coverage

        # The caller goes on to make a few arrays over all pairs of sets from each batch.
        bytes_each = scratch.global_bytes + 8 * sets * (words + 6 * sets)
        most = _BLOCKS_PER_MULTIPROCESSOR * self.multiprocessors
        return self.in_batches(work, len(permutations), bytes_each, most)
