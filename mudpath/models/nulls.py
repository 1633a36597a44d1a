"""Significance of `r2_pred`, from fits to scores whose tumours were shuffled."""

from collections.abc import Callable, Sequence

import numpy as np

from mudpath.randomness import generator
from mudpath.stats.significance import SIGNIFICANT, benjamini_hochberg, permutation_p

FIRST_FITS = 1000
_MOST_FITS_PER_PATHWAY = 20
_CELLS_PER_BATCH = 2**23


def fit_nulls(
    r2_pred_of: Callable[[np.ndarray], np.ndarray],
    scores: np.ndarray,
    observed: Sequence[np.ndarray],
    count: int | None,
    seed: int,
    strata: np.ndarray | None = None,
    flipped: np.ndarray | None = None,
) -> np.ndarray:
    """`r2_pred` of `count` null responses, each a pathway's scores under its own shuffle.

    `scores` is (tumours, pathways). Without a `count`, the nulls double from 1,000 up to 20 per
    pathway for as long as their number alone keeps every pathway from significance in one of the
    `observed` statistics.

    Tumours are shuffled within their `strata`. Those that are `flipped` also take a random side of
    the mean, so that no shift that they share survives in the null.
    """
    tumours, pathways = scores.shape
    strata = np.zeros(tumours) if strata is None else strata
    flips = np.flatnonzero(np.zeros(tumours) if flipped is None else flipped)
    places, means = np.argsort(np.argsort(strata, kind="stable")), scores.mean(axis=0)
    order = generator(seed, "null pathways").permutation(pathways)
    shuffles = generator(seed, "null shuffles")
    batch = max(1, _CELLS_PER_BATCH // tumours)
    most = max(FIRST_FITS, _MOST_FITS_PER_PATHWAY * pathways)
    wanted = FIRST_FITS if count is None else count
    null = np.empty(0)
    while len(null) < wanted:
        pathway = order[np.arange(len(null), min(len(null) + batch, wanted)) % pathways]
        draws = shuffles.random((len(pathway), tumours + len(flips)))
        shuffled = (draws[:, :tumours] + strata).argsort(axis=1)[:, places]
        responses = scores[shuffled.T, pathway]
        responses[flips] -= 2 * (responses[flips] - means[pathway]) * (draws[:, tumours:].T < 0.5)
        null = np.append(null, r2_pred_of(responses))
        if count is None and len(null) == wanted and any(_too_few(each, null) for each in observed):
            wanted = min(2 * wanted, most)
    return null


def p_values(observed: np.ndarray, null: np.ndarray) -> np.ndarray:
    if not len(null):
        return np.full(len(observed), np.nan)
    return permutation_p(_at_least(observed, null), len(null))


def _at_least(observed: np.ndarray, null: np.ndarray) -> np.ndarray:
    # Scores with few distinct values tie with their shuffles, up to rounding.
    return len(null) - np.searchsorted(np.sort(null), observed - 1e-9)


def _too_few(observed: np.ndarray, null: np.ndarray) -> bool:
    """No pathway is significant, yet one would be if p had no floor of 1 / (nulls + 1)."""
    best = benjamini_hochberg(p_values(observed, null)).min()
    best_without_floor = benjamini_hochberg(_at_least(observed, null) / len(null)).min()
    return bool(best_without_floor <= SIGNIFICANT < best)
