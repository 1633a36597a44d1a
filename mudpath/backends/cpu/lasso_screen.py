"""Checking tens of thousands of predictors against many residuals at once.

Genes near each other have the same copy number in all but a few tumours, and mutations are rare.
So the columns are sorted to bring like ones together, and each is stored as its difference from
the one before, or as it is if that is shorter: in TCGA, a thirtieth of the dense matrix.
"""

from typing import NamedTuple

import numpy as np

from mudpath.backends.cpu.active_set import uncounted
from mudpath.backends.cpu.lanes import gather, if_greater, load, magnitude, splat, store
from mudpath.backends.interface.lasso import TOLERANCE

PATHS_AT_ONCE = 16
BUCKETS = 512


class Chain(NamedTuple):
    """The columns in sorted order. Each bucket of it gives a path one shortlisted column."""

    order: np.ndarray
    """(p,)"""
    carries: np.ndarray
    """(p,) 1 where the entries are a difference from the column before, else 0."""
    starts: np.ndarray
    """(p + 1,)"""
    offsets: np.ndarray
    """(entries,) Row times PATHS_AT_ONCE."""
    values: np.ndarray
    """(entries,)"""
    scales: np.ndarray
    """(p, S) in this order."""


def chain_of(predictors: np.ndarray, scales: np.ndarray) -> Chain:
    order = np.lexsort(predictors)
    parts = []
    previous = np.zeros((1, len(predictors)))
    for indices in np.array_split(order, len(order) // 1024 + 1):
        columns = predictors.T[indices]
        differences = np.diff(columns, axis=0, prepend=previous)
        previous = columns[-1:].copy()
        # Residuals sum to zero, so a constant may come off any column.
        columns -= np.median(columns, axis=1, keepdims=True)
        differences -= np.median(differences, axis=1, keepdims=True)
        carry = np.count_nonzero(differences, axis=1) < np.count_nonzero(columns, axis=1)
        carry[0] = False  # Rounding errors are not handed on without end.
        entries = np.where(carry[:, None], differences, columns)
        stored = entries != 0
        parts.append((carry, stored.sum(axis=1), stored.nonzero()[1], entries[stored]))
    carries, lengths, rows, values = map(np.concatenate, zip(*parts, strict=True))
    return Chain(
        order.astype(np.int32),
        carries.astype(np.float64),
        np.concatenate([[0], lengths]).cumsum().astype(np.uint64),
        rows.astype(np.uint32) * PATHS_AT_ONCE,
        values,
        np.ascontiguousarray(scales.T[order]),
    )


@uncounted
def shortlist(
    chain: Chain,
    sets: np.ndarray,
    residuals: np.ndarray,
    levels: np.ndarray,
    columns: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Each bucket's column of largest gradient, and its size: (BUCKETS, PATHS_AT_ONCE) both.

    `residuals` is (width, PATHS_AT_ONCE). Active columns, whose gradient is their path's entry of
    `levels`, are passed over.
    """
    width = len(chain.order)
    zero, tie = splat(0.0), splat(TOLERANCE)
    low_level, high_level = load(levels, 0), load(levels, 8)
    low = high = zero
    for bucket in range(BUCKETS):
        low_best = high_best = low_column = high_column = zero
        for place in range(bucket * width // BUCKETS, (bucket + 1) * width // BUCKETS):
            low_step = high_step = zero
            for entry in range(chain.starts[place], chain.starts[place + 1]):
                value, offset = splat(chain.values[entry]), np.int64(chain.offsets[entry])
                low_step = low_step + value * load(residuals, offset)
                high_step = high_step + value * load(residuals, offset + 8)
            carry, scales = splat(chain.carries[place]), chain.scales[place]
            low, high = low * carry + low_step, high * carry + high_step
            column = splat(float(chain.order[place]))
            score = magnitude(low * gather(scales, sets, 0))
            score = if_greater(magnitude(score - low_level), tie, score, zero)
            low_column = if_greater(score, low_best, column, low_column)
            low_best = if_greater(score, low_best, score, low_best)
            score = magnitude(high * gather(scales, sets, 8))
            score = if_greater(magnitude(score - high_level), tie, score, zero)
            high_column = if_greater(score, high_best, column, high_column)
            high_best = if_greater(score, high_best, score, high_best)
        store(columns, bucket * PATHS_AT_ONCE, low_column)
        store(columns, bucket * PATHS_AT_ONCE + 8, high_column)
        store(scores, bucket * PATHS_AT_ONCE, low_best)
        store(scores, bucket * PATHS_AT_ONCE + 8, high_best)
