"""Walks down each tumour's ranked genes that visit only a set's own positions."""

import numpy as np

from mudpath.backends.cpu.compilation import compiled, inlined
from mudpath.backends.interface.scoring import LEVEL_BITS

LANES = 64
"""Tumours that walk together, one in each lane of the CPU's vector registers."""
_ROW_BITS = 63 - LEVEL_BITS


def rank_genes(levels: np.ndarray, first: int, stop: int, positions: np.ndarray) -> None:
    """Write the positions, from 0 at the highest level, of tumours `first` to `stop` of one tile.

    `levels` is (genes, tumours); `positions` is (tiles, genes, LANES).
    """
    keys = np.empty((stop - first, len(levels)), np.int64)
    _pack(levels, first, keys)
    keys.sort()
    _unpack(keys, first % LANES, positions[first // LANES])


@compiled
def _pack(levels: np.ndarray, first: int, keys: np.ndarray) -> None:
    """With the row in the low bits, a plain sort breaks ties by row and carries the row along."""
    for gene in range(len(levels)):
        for index in range(len(keys)):
            keys[index, gene] = -levels[gene, first + index] << _ROW_BITS | gene


@compiled
def _unpack(keys: np.ndarray, first_lane: int, positions: np.ndarray) -> None:
    by_tumour = np.empty(keys.shape, positions.dtype)  # A row of this stays in the nearest cache.
    for index in range(len(keys)):
        for position in range(len(positions)):
            by_tumour[index, keys[index, position] & (2**_ROW_BITS - 1)] = position
    for gene in range(len(positions)):
        for index in range(len(keys)):
            positions[gene, first_lane + index] = by_tumour[index, gene]


@compiled
def walk_tile(positions: np.ndarray, members: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """GSVA's scores (sets, LANES) from `positions` (genes, LANES)."""
    genes = len(positions)
    scores = np.empty((len(offsets) - 1, LANES))
    for index in range(len(scores)):
        size = offsets[index + 1] - offsets[index]
        visited = np.empty((size, LANES), positions.dtype)
        for member in range(size):
            gene = members[offsets[index] + member]
            for lane in range(LANES):
                visited[member, lane] = positions[gene, lane]
        _sort_columns(visited)
        _excursions(visited, genes, scores[index])
    return scores


@compiled
def _sort_columns(rows: np.ndarray) -> None:
    """Batcher's merge exchange: it compares the same rows whatever they hold, so all lanes go
    through it at once and no branch depends on the data."""
    top = 1
    while 2 * top < len(rows):
        top *= 2
    stride = top
    while stride:
        reach, start, distance = top, 0, stride
        while reach >= stride:
            for run in range(start, len(rows) - distance, 2 * stride):
                for row in range(run, min(run + stride, len(rows) - distance)):
                    _order_pair(rows, np.uintp(row), np.uintp(row + distance))
            reach, start, distance = reach // 2, stride, reach - stride
        stride //= 2


@inlined
def _order_pair(rows: np.ndarray, upper: np.uintp, lower: np.uintp) -> None:
    for lane in range(LANES):
        a, b = rows[upper, lane], rows[lower, lane]
        rows[upper, lane], rows[lower, lane] = min(a, b), max(a, b)


@compiled
def _excursions(visited: np.ndarray, genes: int, scores: np.ndarray) -> None:
    """A walk is lowest just before one of the set's genes and highest just after one."""
    unit, gained = np.zeros(LANES), np.zeros(LANES)
    highest, lowest = np.zeros(LANES), np.zeros(LANES)
    middle, loss = genes / 2, 1 / (genes - len(visited))
    for member in range(len(visited)):
        for lane in range(LANES):
            unit[lane] += abs(middle - visited[member, lane])
    for lane in range(LANES):
        unit[lane] = 1 / unit[lane]
    for member in range(len(visited)):
        for lane in range(LANES):
            position = np.float64(visited[member, lane])
            lost = (position - member) * loss
            lowest[lane] = min(lowest[lane], gained[lane] - lost)
            gained[lane] += abs(middle - position) * unit[lane]
            highest[lane] = max(highest[lane], gained[lane] - lost)
    for lane in range(LANES):
        scores[lane] = highest[lane] + lowest[lane]


@compiled
def area_terms(at_or_below: np.ndarray, weight_of_rank: np.ndarray) -> np.ndarray:
    """(genes, 3, tumours): each gene's weight, the steps for which the walk includes it, and their
    product. `at_or_below` (tumours, genes) counts the tumour's genes that are no higher."""
    tumours, genes = at_or_below.shape
    tied = np.zeros((tumours, genes + 1), np.int32)
    seen = np.zeros((tumours, genes + 1), np.int32)
    for tumour in range(tumours):
        for gene in range(genes):
            tied[tumour, at_or_below[tumour, gene]] += 1
    terms = np.empty((genes, 3, tumours))
    for gene in range(genes):
        for tumour in range(tumours):
            top = at_or_below[tumour, gene]
            weight = weight_of_rank[top - tied[tumour, top] // 2]
            steps = top - seen[tumour, top]
            seen[tumour, top] += 1
            terms[gene, 0, tumour] = weight
            terms[gene, 1, tumour] = steps
            terms[gene, 2, tumour] = weight * steps
    return terms


@compiled
def set_sums(rows: np.ndarray, members: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """(sets, columns): the sum of each set's `rows` (genes, columns)."""
    sums = np.zeros((len(offsets) - 1, rows.shape[1]))
    for index in range(len(sums)):
        for member in range(offsets[index], offsets[index + 1]):
            gene = members[member]
            for column in range(rows.shape[1]):
                sums[index, column] += rows[gene, column]
    return sums
