"""Exact moments of a quadratic form over all permutations of its vector.

For centred x (n,) and U (n, k), the form is T = |U'x|². A power of T is a sum over tuples of
indices, and the mean of a term depends only on which of its indices are equal. So a moment is a
sum over the set partitions of those indices, as in Kazi-Aoual et al. (1995),
doi:10.1016/0167-9473(94)00064-2.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from math import factorial, perm, prod
from typing import Any

import numpy as np

Partition = tuple[tuple[int, ...], ...]
Pattern = tuple[tuple[int, ...], int]
"""The sizes of a partition's blocks, and how many factors of T have both indices in one block."""

_ROWS_AT_ONCE = 512


def kernel_sums(components: Any) -> dict[Pattern, float]:
    """Each pattern's sum of products of K = UU', from `components` U (n, k) in any memory."""
    diagonal = (components * components).sum(axis=1)
    gram = components.T @ components
    trace, trace_of_square = float(diagonal.sum()), float((gram * gram).sum())
    diagonal_squares = float((diagonal**2).sum())
    diagonal_of_square = ((components @ gram) * components).sum(axis=1)
    return {
        ((2,), 1): trace,
        ((4,), 2): diagonal_squares,
        ((2, 2), 2): trace**2,
        ((2, 2), 0): trace_of_square,
        ((6,), 3): float((diagonal**3).sum()),
        ((2, 4), 3): trace * diagonal_squares,
        ((2, 4), 1): float((diagonal * diagonal_of_square).sum()),
        ((3, 3), 2): float(((diagonal @ components) ** 2).sum()),
        ((3, 3), 0): _sum_of_cubes(components),
        ((2, 2, 2), 3): trace**3,
        ((2, 2, 2), 1): trace * trace_of_square,
        ((2, 2, 2), 0): float(((gram @ gram) * gram).sum()),
    }


def raw_moment(
    order: int, n: int, power_sums: dict[int, np.ndarray], kernel: dict[Pattern, float]
) -> np.ndarray:
    """The mean of T ** `order` (1, 2 or 3) over the n! permutations of each of many vectors.

    `power_sums[r]` holds each vector's sum of r-th powers, for r of 2, 3, 4 and 6.
    """
    weights: dict[tuple[int, ...], float] = defaultdict(float)
    for distinct, coarser in _expansions(order):
        if distinct <= n:
            of_kernel = sum(count * kernel[pattern] for pattern, count in coarser.items())
            for (sizes, _), count in coarser.items():
                weights[sizes] += count * of_kernel / perm(n, distinct)
    terms = [weight * prod(power_sums[r] for r in sizes) for sizes, weight in weights.items()]
    return np.sum(terms, axis=0)


def _sum_of_cubes(components: Any) -> float:
    """Of the entries of K, a strip of its upper triangle at a time."""
    total = 0.0
    for start in range(0, len(components), _ROWS_AT_ONCE):
        strip = components[start : start + _ROWS_AT_ONCE] @ components[start:].T
        strip *= strip * strip
        total += 2 * float(strip.sum()) - float(strip[:, :_ROWS_AT_ONCE].sum())
    return total


@cache
def _expansions(order: int) -> list[tuple[int, Counter[Pattern]]]:
    """For each partition of the indices: its number of blocks, and its sum over distinct values
    as a combination of sums over all values (Möbius inversion).

    An index that stands alone sums to zero, since both sides are centred.
    """
    expansions = []
    for partition in _partitions(2 * order):
        coarser: Counter[Pattern] = Counter()
        for grouping in _partitions(len(partition)):
            blocks = [{index for part in group for index in partition[part]} for group in grouping]
            if min(map(len, blocks)) > 1:
                loops = sum(index + 1 in b for b in blocks for index in b if index % 2 == 0)
                moebius = prod((-1) ** (len(g) - 1) * factorial(len(g) - 1) for g in grouping)
                coarser[tuple(sorted(map(len, blocks))), loops] += moebius
        expansions.append((len(partition), coarser))
    return expansions


@cache
def _partitions(size: int) -> tuple[Partition, ...]:
    def extended(partition: Partition) -> Iterator[Partition]:
        yield (*partition, (size - 1,))
        for place, block in enumerate(partition):
            yield (*partition[:place], (*block, size - 1), *partition[place + 1 :])

    return (
        tuple(p for smaller in _partitions(size - 1) for p in extended(smaller)) if size else ((),)
    )
