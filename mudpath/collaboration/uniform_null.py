"""The paper's null for a group: a candidate's mutations dealt to tumours uniformly at random."""

import numpy as np

from mudpath.backends.interface import Backend
from mudpath.stats.significance import permutation_p

_STANDARD_ERRORS_OF_DOUBT = 4


def occupancy(throws: int, tumours: int, covered: int) -> np.ndarray:
    """(covered + 1,): the chance that exactly 0, 1, ... of the covered tumours are hit."""
    chance = np.zeros(covered + 1)
    chance[0] = 1
    hits_another = (covered - np.arange(covered + 1)) / tumours
    for _ in range(throws):
        moving = chance * hits_another
        chance -= moving
        chance[1:] += moving[:-1]
    return chance


def uniform_p(
    throws: int,
    tumours: int,
    covered: int,
    observed: int,
    *,
    backend: Backend,
    key: int,
    permutations: int,
    threshold: float,
) -> float:
    """The chance of hitting `observed` or more of the covered tumours.

    Near `threshold` the closed form answers in place of the shuffle, so no group hangs on a seed.
    """
    batches = backend.uniform_hits(throws, tumours, covered, key, range(1, permutations + 1))
    at_least = sum((hits >= observed).sum() for hits in batches)
    p = float(permutation_p(int(at_least), permutations))
    standard_error = np.sqrt(threshold * (1 - threshold) / permutations)
    if abs(p - threshold) > _STANDARD_ERRORS_OF_DOUBT * standard_error + 1 / permutations:
        return p
    return min(float(occupancy(throws, tumours, covered)[observed:].sum()), 1.0)
