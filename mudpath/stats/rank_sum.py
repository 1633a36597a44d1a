"""Wilcoxon's rank-sum test, for values of which most may be tied."""

import numpy as np
from scipy.special import gammaln, ndtr


def rank_sum_tails(
    values: np.ndarray, in_group: np.ndarray, strata: np.ndarray | None = None
) -> tuple[float, float]:
    """One-sided p that the group's values rank low, and that they rank high.

    Sparse models give most predictors, or tumours, one and the same value, and the usual normal
    approximation then gives p-values that are far too small. So the number of the group's members
    outside the largest tie is treated exactly, and only their ranks are approximated. With a few
    `strata`, values are ranked within each, and the sums added as in van Elteren's test.
    """
    strata = np.zeros(len(values)) if strata is None else strata
    chance, excess, variance = np.ones(1), np.zeros(1), np.zeros(1)
    for stratum in np.unique(strata):
        inside = strata == stratum
        scale = (len(values) + 1) / (inside.sum() + 1)
        own = _rank_sums(values[inside], in_group[inside])
        chance = np.outer(chance, own[0]).ravel()
        excess = np.add.outer(excess, scale * own[1]).ravel()
        variance = np.add.outer(variance, scale**2 * own[2]).ravel()
    sd = np.sqrt(variance) + 1e-9
    # Beside the usual continuity correction: a sum that is certain counts in both tails only if it
    # is the observed one, and sums differ by halves.
    correction = np.where(variance > 0, 0.5, 0.25)
    low, high = (chance @ ndtr((sign * excess + correction) / sd) for sign in (1, -1))
    return min(float(low), 1.0), min(float(high), 1.0)


def _rank_sums(values: np.ndarray, in_group: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each number of members outside the largest tie: its chance, the observed rank sum's
    excess over the mean, and the variance.
    """
    _, level, ties = np.unique(values, return_inverse=True, return_counts=True)
    midrank = np.cumsum(ties) - (ties - 1) / 2
    offset = (midrank - midrank[ties.argmax()])[level]
    others = offset[offset != 0]
    if not len(others):
        return np.ones(1), np.zeros(1), np.zeros(1)

    members, tied = int(in_group.sum()), ties.max()
    drawn = np.arange(max(0, members - tied), min(members, len(others)) + 1)
    chance = np.exp(
        _log_choose(len(others), drawn)
        + _log_choose(tied, members - drawn)
        - _log_choose(len(values), members)
    )
    excess = offset[in_group].sum() - drawn * others.mean()
    variance = drawn * others.var() * (len(others) - drawn) / max(len(others) - 1, 1)
    return chance, excess, variance


def _log_choose(total: int, chosen: np.ndarray | int) -> np.ndarray:
    return gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1)
