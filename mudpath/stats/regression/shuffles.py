"""p for counts that are too small for the usual approximations."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy.special import gammaln

from mudpath.backends.interface import Backend
from mudpath.backends.interface.permutations import TIE, batches
from mudpath.stats.regression.linear import basis_of, residuals
from mudpath.stats.significance import permutation_p

FIRST_ROUND, USUAL_MOST = 1000, 20_000
_ENOUGH = 100
"""Shuffles as extreme as the data, after which more would move p by a tenth of itself."""
_PER_TEST = 200
_USUAL_PRODUCTS = 5e10
"""Past this much work, only what q needs is done: a smaller p would change no finding."""
_TUMOURS_A_STRATUM, _MOST_STRATA = 10, 20
_FEWEST_AT_ONCE = 64
_SECONDS_A_DRAW, _SECONDS_A_PRODUCT = 5e-9, 6e-11


def strata_of(expectation: np.ndarray, within: np.ndarray) -> np.ndarray:
    """Tumours of one number `within`, of which the covariates lead one to expect much the same."""
    strata = within * _MOST_STRATA
    for inside in within == np.unique(within)[:, None]:
        strata[inside] += _parts(expectation[inside])
    return strata


def _parts(expectation: np.ndarray) -> np.ndarray:
    """Ties stay together."""
    distinct, place = np.unique(expectation.round(9), return_inverse=True)
    count = int(np.clip(len(expectation) // _TUMOURS_A_STRATUM, 1, _MOST_STRATA))
    if len(distinct) <= max(count, 2):
        return place
    return np.searchsorted(np.quantile(place, np.arange(1, count) / count), place)


def shuffled_p(
    features: np.ndarray,
    outcome: np.ndarray,
    basis: np.ndarray,
    strata: np.ndarray,
    key: int,
    backend_for: Callable[[float], Backend],
    *,
    tests: int,
    most: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's p, and the number of shuffles behind it.

    `outcome` (tumours, columns) holds residuals from the covariates, whose `basis` this is. They
    are shuffled within strata, and the statistic is their squared partial correlation with each of
    `features` (features, tumours), summed over columns (Freedman and Lane 1983).
    Features that stay extreme get more shuffles: up to `most`, or else enough for their q, among
    `tests` tests, to reach 0.005.
    """
    order = np.argsort(strata, kind="stable")
    _, first, sizes = np.unique(strata[order], return_index=True, return_counts=True)
    stratum = np.repeat(np.arange(len(sizes)), sizes)
    outcome = outcome[order]
    outcome = basis_of(outcome - (np.add.reduceat(outcome, first) / sizes[:, None])[stratum])
    if not outcome.size:  # The strata leave nothing to shuffle.
        return np.ones(len(features)), np.zeros(len(features), int)
    features, covariates = residuals(features, basis)[:, order], basis[order].T
    observed = _statistic(features, covariates, outcome.T[:, :, None])[:, 0]
    observed -= TIE * (observed + np.sum(features**2, axis=1))
    at_least, made = np.zeros((2, len(features)), int)
    open_, done = np.arange(len(features)), 0
    while len(open_):
        products = len(open_) * outcome.size
        usual = int(np.clip(_USUAL_PRODUCTS // products, FIRST_ROUND, USUAL_MOST))
        limit = most or max(usual, _PER_TEST * tests // len(open_))
        if not (shuffles := range(done, min(limit, max(FIRST_ROUND, 4 * done)))):
            break
        each = _SECONDS_A_DRAW * outcome.size + _SECONDS_A_PRODUCT * products
        backend = backend_for(len(shuffles) * each)
        arrays = (
            features[open_],
            covariates,
            outcome.T.copy(),
            observed[open_],
            first[stratum].astype(np.int32),
        )
        at_least[open_] += _count(arrays, key, shuffles, backend)
        made[open_] = done = shuffles.stop
        open_ = open_[at_least[open_] < _ENOUGH]
    return permutation_p(at_least, made), made


def _count(
    arrays: tuple[np.ndarray, ...], key: int, shuffles: range, backend: Backend
) -> np.ndarray:
    features, covariates, outcome, observed, stratum_start = map(backend.xp.asarray, arrays)

    def at_least(batch: range) -> np.ndarray:
        source = backend.shuffled_tumours(stratum_start, key, batch)
        statistic = _statistic(features, covariates, (column.take(source) for column in outcome))
        return backend.to_host((statistic >= observed[:, None]).sum(axis=1))

    size = max(_FEWEST_AT_ONCE, backend.batch_bytes // (8 * max(features.shape)))
    return sum(backend.map(at_least, batches(shuffles, size)), np.zeros(len(features), int))


def _statistic(features: Any, covariates: Any, columns: Iterable[Any]) -> Any:
    """(features, shuffles), from each of the outcome's columns as (tumours, shuffles)."""
    total, tumours = 0, features.shape[1]
    for column in columns:
        explained = ((covariates @ column / tumours) ** 2).sum(axis=0) if len(covariates) else 0
        total = total + (features @ column) ** 2 / (tumours * (1 + TIE - explained))
    return total


def fisher_p(features: np.ndarray, in_group: np.ndarray) -> np.ndarray:
    """Fisher's two-sided exact test of 0/1 `features` (features, tumours) against a group."""
    size, others = int(in_group.sum()), int((~in_group).sum())
    inside = np.arange(size + 1)
    outside = features.sum(axis=1)[:, None] - inside
    # The log of an impossible count's factorial is infinite, which gives it no chance.
    ways = -gammaln(inside + 1) - gammaln(size - inside + 1)
    ways = ways - gammaln(outside + 1) - gammaln(others - outside + 1)
    chance = np.exp(ways - ways.max(axis=1, keepdims=True))
    seen = chance[np.arange(len(features)), (features @ in_group).astype(int)]
    return np.sum(chance * (chance <= seen[:, None] * (1 + 1e-7)), axis=1) / chance.sum(axis=1)
