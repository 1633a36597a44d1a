"""Shuffles within strata, of 70 rows in 150 tumours."""

from typing import Any

import numpy as np

from mudpath.backends.interface import Backend
from mudpath.backends.interface.strata import StratifiedRows
from mudpath.randomness import generator

TOLERANCE = 0


def results(backend: Backend) -> dict[str, Any]:
    random, sizes = generator(0, "check"), np.array([3, 80, 67])
    rows = StratifiedRows.of(
        random.binomial(sizes, 0.2, (70, 3)), sizes, random.random((9, 70)) < 0.05
    )
    (coverage,) = backend.stratified_coverage(rows, 2**40 + 1, range(1, 5))
    return {"stratified shuffle": coverage}
