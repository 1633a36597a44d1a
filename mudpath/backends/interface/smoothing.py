"""GSVA's kernels in a form that sums over n tumours in linear time, to within 1e-10.

A gene's values are put on an axis along which the kernel has unit width, and the axis is cut into
boxes. Boxes further apart than neighbours see each other as exactly 0 or 1. Between neighbours the
kernel is a polynomial in both places, so a box's values act only through their 32 moments: a
matrix turns those into the coefficients of one polynomial, which each value then evaluates.

With t running from -1 to 1 across a box, term 8i + j is T_i(T_8(t)) T_j(t), of Chebyshev's
polynomials T. In that basis all terms of a value are computed side by side, with no recurrence.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial.chebyshev import cheb2poly

TERMS = 32
"""One for each lane of a warp."""
HORNER = np.array(
    [np.pad(cheb2poly(row), (0, 7 - j))[::-1] for j, row in enumerate(np.eye(8))]
).T.copy()
"""Column j holds the coefficients of T_j, from t**7 down."""
LARGEST_COUNT = 1e9
"""The Poisson kernel's matrices grow with the root of the largest count, to 200 MB at this one."""

_BOX_WIDTH = 7.25
_ANGLES = np.pi * (np.arange(TERMS) + 0.5) / TERMS
_NODES = (1 + np.cos(_ANGLES)) / 2
_DEGREES = np.arange(TERMS)[:, None]
_COEFFICIENTS_FROM_NODES = np.linalg.inv(
    np.cos(_DEGREES // 8 * 8 * _ANGLES) * np.cos(_DEGREES % 8 * _ANGLES)
)

# By neighbour (below, same, above), source node and target node, from the start of the target box.
_SOURCES = np.arange(-1, 2)[:, None, None] + _NODES[:, None]
_TARGETS = _NODES

_TABULATED_BOXES = 16
_ANCHOR_BOXES = np.array([16, 18, 23, 35, 70])


@dataclass(frozen=True)
class Smoothing:
    """On its axis box b runs from b to b + 1. Places are clipped to between 1 and `end`."""

    of_counts: bool
    """Whether the axis is `in_roots`, and not `in_bandwidths`."""
    transfers: np.ndarray
    """(target box - 1, neighbour, moment, coefficient); later boxes use the last entry."""

    def end(self, sources: int) -> float:
        if self.of_counts:
            return len(self.transfers) + 1.0
        # New values may lie anywhere, but two boxes beyond the sources all places are alike. No
        # source is further from the lowest than the root of twice their number, in SD.
        return float(in_bandwidths(math.sqrt(2 * sources), 0, 1)) + 2


@cache
def gaussian() -> Smoothing:
    """Phi((x - source) / h), with h a quarter of the gene's sample SD."""
    return Smoothing(of_counts=False, transfers=_normal_transfers()[None])


def poisson(largest_count: float) -> Smoothing:
    """P(Poisson(source + 0.5) <= x)."""
    boxes = np.arange(1, int(in_roots(largest_count)) + 2)
    near, far = boxes[:_TABULATED_BOXES], boxes[_TABULATED_BOXES:]
    transfers = np.empty((len(boxes), 3, TERMS, TERMS))
    transfers[: len(near)] = _poisson_transfers(near)
    if len(far):
        # The kernel tends to the normal one as a smooth function of 1 / sqrt(count). A polynomial
        # in that is faster than the incomplete gamma function and, for millions, more accurate.
        anchors = np.concatenate([_normal_transfers()[None], _poisson_transfers(_ANCHOR_BOXES)])
        known = np.vander(np.append(0, 1 / _root_at(_ANCHOR_BOXES)))
        blend = np.vander(1 / _root_at(far), len(known)) @ np.linalg.inv(known)
        flat = transfers.reshape(len(boxes), -1)
        np.matmul(blend, anchors.reshape(len(known), -1), out=flat[len(near) :])
    return Smoothing(of_counts=True, transfers=transfers)


def in_bandwidths(values: Any, lowest: Any, deviation: Any) -> Any:
    """Of numbers or arrays, given their gene's lowest source and its sources' sample SD."""
    return (values - lowest) * (4 / _BOX_WIDTH / deviation) + 3


def in_roots(counts: Any) -> Any:
    """The root of a Poisson count has an SD close to 1/2, whatever its mean."""
    return ((counts + 0.5) ** 0.5 - 0.7) * (2 / _BOX_WIDTH) + 1


def _root_at(coordinate: np.ndarray) -> np.ndarray:
    return (coordinate - 1) * (_BOX_WIDTH / 2) + 0.7


def _normal_transfers() -> np.ndarray:
    distances = (_SOURCES - _TARGETS) * _BOX_WIDTH
    return _interpolated(np.vectorize(math.erfc)(distances / math.sqrt(2)) / 2)


def _poisson_transfers(boxes: np.ndarray) -> np.ndarray:
    from scipy.special import gammaincc

    starts = boxes[:, None, None, None]
    means, counts = _root_at(starts + _SOURCES) ** 2, _root_at(starts + _TARGETS) ** 2 - 0.5
    return _interpolated(gammaincc(counts + 1, means))


def _interpolated(at_nodes: np.ndarray) -> np.ndarray:
    return _COEFFICIENTS_FROM_NODES.T @ at_nodes @ _COEFFICIENTS_FROM_NODES
