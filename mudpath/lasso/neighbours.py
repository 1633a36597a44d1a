"""Putting columns in an order in which each is much like the last, as genes are on a chromosome."""

import numpy as np
from scipy import sparse

_SORTS = 4


def neighbourly_order(columns: np.ndarray) -> np.ndarray:
    """An order of `columns` (p, n) in which consecutive ones differ in few tumours.

    Sorting them as words, from several first letters, finds most near pairs without comparing all.
    The order walks the shortest tree that those pairs span.
    """
    from scipy.sparse import csgraph  # It loads all of SciPy's linear algebra.

    count, tumours = columns.shape
    if count < 2:
        return np.arange(count)
    distances = sparse.csr_array((count, count))
    for first in range(_SORTS):
        words = np.ascontiguousarray(np.roll(columns, first * tumours // _SORTS, axis=1))
        order = np.argsort(words.view(f"V{words[0].nbytes}")[:, 0], kind="stable").astype(np.int32)
        words = words[order]
        differences = 1 + np.count_nonzero(words[1:] != words[:-1], axis=1)
        pairs = sparse.csr_array((differences, (order[1:], order[:-1])), shape=distances.shape)
        distances = distances.maximum(pairs)
    tree = csgraph.minimum_spanning_tree(distances)
    return csgraph.depth_first_order(tree, 0, directed=False, return_predecessors=False)
