"""Each value's place in its gene's distribution. `interface.smoothing` explains the boxes."""

from typing import Any

import numpy as np

from mudpath.backends.cpu.compilation import compiled, inlined
from mudpath.backends.cpu.lanes import load, splat, store, total
from mudpath.backends.interface.smoothing import HORNER, TERMS


@compiled
def smoothed_levels(
    coordinates: np.ndarray, transfers: np.ndarray, scale: float, levels: np.ndarray
) -> None:
    """Fill `levels` (genes, tumours) from `coordinates` of the same shape."""
    highest = 0
    for coordinate in coordinates.ravel():
        highest = max(highest, int(coordinate))
    moments = np.zeros((highest + 2, TERMS))
    coefficients = np.empty((highest + 2, TERMS))
    for gene in range(len(coordinates)):
        highest = 0
        for tumour in range(coordinates.shape[1]):
            box, inner, outer = _terms(coordinates[gene, tumour])
            highest = max(highest, box)
            for part in range(4):
                at = box * TERMS + 8 * part
                store(moments, at, load(moments, at) + splat(outer[part]) * inner)
        _transfer(moments[: highest + 2], transfers, coefficients)
        for tumour in range(coordinates.shape[1]):
            box, inner, outer = _terms(coordinates[gene, tumour])
            factors = load(coefficients, box * TERMS)
            for part in range(1, 4):
                factors = factors + splat(outer[part]) * load(coefficients, box * TERMS + 8 * part)
            levels[gene, tumour] = int(total(factors * inner) * scale + 0.5)


@inlined
def _terms(coordinate: float) -> tuple[int, Any, tuple[float, float, float, float]]:
    """The box, T_0(t) to T_7(t) as lanes, and T_0 to T_3 of T_8(t)."""
    box = int(coordinate)
    t = 2 * (coordinate - box) - 1
    inner = load(HORNER, 0)
    for power in range(1, 8):
        inner = inner * splat(t) + load(HORNER, 8 * power)
    for _ in range(3):
        t = 2 * t * t - 1
    return box, inner, (1.0, t, 2 * t * t - 1, (4 * t * t - 3) * t)


@compiled
def _transfer(moments: np.ndarray, transfers: np.ndarray, coefficients: np.ndarray) -> None:
    """Each occupied box's polynomial. A box's first moment is its count. Clears `moments`."""
    far_below = 0.0
    for box in range(1, len(moments) - 1):
        if moments[box, 0]:
            a = b = c = d = splat(0.0)
            for neighbour in range(3):
                if moments[box - 1 + neighbour, 0]:
                    first_row = ((min(box, len(transfers)) - 1) * 3 + neighbour) * TERMS
                    for term in range(TERMS):
                        moment = splat(moments[box - 1 + neighbour, term])
                        at = (first_row + term) * TERMS
                        a = a + moment * load(transfers, at)
                        b = b + moment * load(transfers, at + 8)
                        c = c + moment * load(transfers, at + 16)
                        d = d + moment * load(transfers, at + 24)
            for part, lanes in enumerate((a, b, c, d)):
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
