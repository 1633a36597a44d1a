"""Walks down each tumour's ranked genes that visit only a set's own positions."""

import numpy as np

from mudpath.backends.cpu.compilation import allocating, compiled, inlined
from mudpath.backends.cpu.lanes import magnitude
from mudpath.backends.cpu.rows import LANES, TILE, each, put, row, transpose_tile
from mudpath.backends.cpu.sorting import Networks, sort_rows
from mudpath.backends.interface.scoring import LEVEL_BITS

_ROW_BITS = 63 - LEVEL_BITS


def rank_genes(levels: np.ndarray, first: int, stop: int, positions: np.ndarray) -> None:
    """Write the positions, from 0 at the highest level, of tumours `first` to `stop` of one tile.

    `levels` is (genes, tumours) in C order; `positions` is (tiles, genes, LANES).
    """
    keys = np.empty((stop - first, len(levels)), np.int64)
    _pack(levels, first, keys)
    keys.sort()
    by_tumour = np.empty(keys.shape, positions.dtype)  # A row of this stays in the nearest cache.
    _unpack(keys, by_tumour, first % LANES, positions[first // LANES])


@compiled
def _pack(levels: np.ndarray, first: int, keys: np.ndarray) -> None:
    """With the row in the low bits, a plain sort breaks ties by row and carries the row along."""
    tiled = _tiled_genes(keys)
    for gene in range(0, tiled, TILE):
        transpose_tile(levels, (gene, first), keys, (0, gene))
    for index in range(len(keys)):
        for gene in range(tiled, len(levels)):
            keys[index, gene] = levels[gene, first + index]
        for gene in range(len(levels)):
            keys[index, gene] = -keys[index, gene] << _ROW_BITS | gene


@compiled
def _unpack(
    keys: np.ndarray, by_tumour: np.ndarray, first_lane: int, positions: np.ndarray
) -> None:
    for index in range(len(keys)):
        for position in range(len(positions)):
            by_tumour[index, keys[index, position] & (2**_ROW_BITS - 1)] = position
    tiled = _tiled_genes(keys)
    for gene in range(0, tiled, TILE):
        transpose_tile(by_tumour, (0, gene), positions, (gene, first_lane))
    for gene in range(tiled, len(positions)):
        for index in range(len(keys)):
            positions[gene, first_lane + index] = by_tumour[index, gene]


@inlined
def _tiled_genes(keys: np.ndarray) -> int:
    """How many of the genes of (tumours, genes) fill whole squares, to be turned in registers."""
    return keys.shape[1] // TILE * TILE if len(keys) == TILE else 0


@compiled
def walk_tile(
    positions: np.ndarray,
    members: np.ndarray,
    offsets: np.ndarray,
    networks: Networks,
    visited: np.ndarray,
    scores: np.ndarray,
) -> None:
    """GSVA's `scores` (sets, LANES) from `positions` (genes, LANES). `visited` is room for a set.

    A walk is lowest just before one of the set's genes, and highest just after one.
    """
    middle = len(positions) / 2
    for index in range(len(offsets) - 1):
        size, weight = offsets[index + 1] - offsets[index], each(0)
        for member in range(size):
            position = row(positions, members[offsets[index] + member])
            put(visited, member, position)
            weight += magnitude(middle - each(position))
        sort_rows(visited, size, networks, index, len(positions) - 1)
        unit, loss = 1 / weight, 1 / (len(positions) - size)
        gained = highest = lowest = each(0)
        for member in range(size):
            place = each(row(visited, member))
            lost = (place - member) * loss
            lowest = min(lowest, gained - lost)
            gained += magnitude(middle - place) * unit
            highest = max(highest, gained - lost)
        put(scores, index, highest + lowest)


@allocating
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


@allocating
def set_sums(rows: np.ndarray, members: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """(sets, columns): the sum of each set's `rows` (genes, columns)."""
    sums = np.zeros((len(offsets) - 1, rows.shape[1]))
    for index in range(len(sums)):
        for member in range(offsets[index], offsets[index + 1]):
            gene = members[member]
            for column in range(rows.shape[1]):
                sums[index, column] += rows[gene, column]
    return sums
