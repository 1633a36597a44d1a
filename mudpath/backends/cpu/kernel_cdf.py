"""Each value's place in its gene's distribution. `interface.smoothing` explains the boxes."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from mudpath.backends.cpu.compilation import compiled, inlined, internal
from mudpath.backends.cpu.host import Worker, claim
from mudpath.backends.cpu.lanes import load, splat, store, total
from mudpath.backends.cpu.rows import aligned, empty_rows
from mudpath.backends.interface.scoring import level_scale
from mudpath.backends.interface.smoothing import HORNER, TERMS, Smoothing, in_bandwidths, in_roots

_TRACE = 1e-100
"""As a count, it gets a box its polynomial and adds nothing to any."""
_GENES_AT_ONCE = 32
_in_bandwidths, _in_roots = inlined(in_bandwidths), inlined(in_roots)


class _Matrix(NamedTuple):
    """Genes x tumours, flat, so that one compilation serves both memory orders."""

    cells: np.ndarray
    tumours: int
    gene_step: int
    tumour_step: int


class _Room(NamedTuple):
    values: np.ndarray
    """One gene's."""
    boxes: np.ndarray
    places: np.ndarray
    inner_terms: np.ndarray
    moments: np.ndarray
    coefficients: np.ndarray


def smoothers(
    expression: np.ndarray, new: np.ndarray | None, smoothing: Smoothing, levels: np.ndarray
) -> Callable[[], Worker]:
    """Makes workers that fill the genes of `levels`, for `new` or else for `expression`."""
    sources, others = _flat(expression), _flat(expression[:, :0] if new is None else new)
    tumours, end = sources.tumours + others.tumours, smoothing.end(sources.tumours)
    kernel = smoothing.of_counts, end, aligned(smoothing.transfers), level_scale(sources.tumours)

    def make() -> Worker:
        by_tumour = np.empty(tumours), np.empty(tumours, np.uint32), np.empty((4, tumours))
        by_box = aligned(np.zeros((2, int(end) + 2, TERMS)))
        room = _Room(*by_tumour, empty_rows(tumours, width=8), *by_box)
        return partial(_smooth, sources, others, *kernel, room, levels)

    return make


def _flat(matrix: np.ndarray) -> _Matrix:
    genes, tumours = matrix.shape
    if matrix.flags.f_contiguous:
        cells, steps = matrix.ravel("F"), (1, genes)
    else:
        cells, steps = matrix.ravel(), (tumours, 1)
    cells.flags.writeable = False
    return _Matrix(cells, tumours, *steps)


@compiled
def _smooth(
    sources: _Matrix,
    others: _Matrix,
    of_counts: bool,
    end: float,
    transfers: np.ndarray,
    scale: float,
    room: _Room,
    levels: np.ndarray,
    claimed: np.ndarray,
    limit: int,
) -> None:
    values, boxes, places, inner_terms, moments, coefficients = room
    tumours = len(values)
    first, stop = tumours - levels.shape[1], 0
    while stop < limit:
        start = claim(claimed, _GENES_AT_ONCE)
        stop = start + _GENES_AT_ONCE
        for gene in range(start, min(stop, len(levels))):
            _copy_gene(sources, gene, values)
            _copy_gene(others, gene, values[sources.tumours :])
            _put_on_axis(values, sources.tumours, of_counts)
            highest = _place(values, end, boxes, places)
            for tumour in range(tumours):
                inner, t = load(HORNER, 0), places[0, tumour]
                for power in range(1, 8):
                    inner = inner * t + load(HORNER, 8 * power)
                store(inner_terms, 8 * tumour, inner)
                at = boxes[tumour] * TERMS
                if tumour >= sources.tumours:
                    moments[boxes[tumour], 0] += _TRACE
                    continue
                store(moments, at, load(moments, at) + inner)
                for part in range(1, 4):
                    added = places[part, tumour] * inner
                    store(moments, at + 8 * part, load(moments, at + 8 * part) + added)
            _transfer(moments[: highest + 2], transfers, coefficients)
            for tumour in range(first, tumours):
                at = boxes[tumour] * TERMS
                factors = load(coefficients, at)
                for part in range(1, 4):
                    factors += places[part, tumour] * load(coefficients, at + 8 * part)
                level = total(factors * load(inner_terms, 8 * tumour))
                levels[gene, tumour - first] = int(level * scale + 0.5)


@inlined
def _copy_gene(matrix: _Matrix, gene: int, values: np.ndarray) -> None:
    for tumour in range(matrix.tumours):
        cell = gene * matrix.gene_step + tumour * matrix.tumour_step
        values[tumour] = matrix.cells[np.uint64(cell)]  # Unsigned, so it needs no wrapping round.


@inlined
def _put_on_axis(values: np.ndarray, sources: int, of_counts: bool) -> None:
    if of_counts:
        for tumour in range(len(values)):
            values[tumour] = _in_roots(values[tumour])
        return
    lowest, mean, squares = values[0], 0.0, 0.0
    for tumour in range(sources):
        lowest = values[tumour] if values[tumour] < lowest else lowest
        mean += values[tumour]
    mean /= sources
    for tumour in range(sources):
        squares += (values[tumour] - mean) * (values[tumour] - mean)
    deviation = np.sqrt(squares / (sources - 1))
    for tumour in range(len(values)):
        values[tumour] = _in_bandwidths(values[tumour], lowest, deviation)


@inlined
def _place(coordinates: np.ndarray, end: float, boxes: np.ndarray, places: np.ndarray) -> int:
    """Each value's box, its t there, and T_1 to T_3 of T_8(t). Returns the highest box."""
    highest = 0
    for tumour in range(len(coordinates)):
        # Even NaN gets a box, since nothing checks the index.
        coordinate = coordinates[tumour] if coordinates[tumour] > 1 else 1.0
        coordinate = coordinate if coordinate < end else end
        box = int(coordinate)
        highest = max(highest, box)
        boxes[tumour], t = box, 2 * (coordinate - box) - 1
        places[0, tumour] = t
        for _ in range(3):
            t = 2 * t * t - 1
        places[1, tumour], places[2, tumour] = t, 2 * t * t - 1
        places[3, tumour] = (4 * t * t - 3) * t
    return highest


@internal
def _transfer(moments: np.ndarray, transfers: np.ndarray, coefficients: np.ndarray) -> None:
    """Each occupied box's polynomial. A box's first moment is its count. Clears `moments`."""
    far_below = 0.0
    for box in range(1, len(moments) - 1):
        if moments[box, 0]:
            a = b = c = d = e = f = g = h = splat(0.0)  # Eight sums, so that none is waited for.
            for neighbour in range(3):
                if moments[box - 1 + neighbour, 0]:
                    first_row = ((min(box, len(transfers)) - 1) * 3 + neighbour) * TERMS
                    for term in range(0, TERMS, 2):
                        even = splat(moments[box - 1 + neighbour, term])
                        odd = splat(moments[box - 1 + neighbour, term + 1])
                        at = (first_row + term) * TERMS
                        a += even * load(transfers, at)
                        b += even * load(transfers, at + 8)
                        c += even * load(transfers, at + 16)
                        d += even * load(transfers, at + 24)
                        e += odd * load(transfers, at + 32)
                        f += odd * load(transfers, at + 40)
                        g += odd * load(transfers, at + 48)
                        h += odd * load(transfers, at + 56)
            for part, lanes in enumerate((a + e, b + f, c + g, d + h)):
                store(coefficients, box * TERMS + 8 * part, lanes)
            coefficients[box, 0] += far_below
        far_below += moments[box - 1, 0]
    for box in range(len(moments)):
        if moments[box, 0]:
            for term in range(TERMS):
                moments[box, term] = 0


def count_at_or_below(values: np.ndarray) -> np.ndarray:
    """For each value, how many in its row are no larger, as uint32."""
    counts = np.empty(values.shape, np.uint32)
    _count_in_order(values, np.argsort(values), counts)
    return counts


@compiled
def _count_in_order(values: np.ndarray, order: np.ndarray, counts: np.ndarray) -> None:
    for row in range(len(values)):
        count, previous = 0, np.inf
        for place in range(values.shape[1] - 1, -1, -1):
            column = order[row, place]
            if values[row, column] != previous:
                count = place + 1
            previous = values[row, column]
            counts[row, column] = count
