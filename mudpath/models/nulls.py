"""Significance of `r2_pred`, from fits to scores whose tumours were shuffled."""

from collections.abc import Callable

import numpy as np

from mudpath.randomness import generator
from mudpath.stats.significance import SIGNIFICANT, benjamini_hochberg, permutation_p

FIRST_FITS = 1000
_MOST_FITS_PER_PATHWAY = 20
_CELLS_PER_BATCH = 2**23


def fit_nulls(
    r2_pred_of: Callable[[np.ndarray], np.ndarray],
    scores: np.ndarray,
    observed: np.ndarray,
    count: int | None,
    seed: int,
) -> np.ndarray:
    """`r2_pred` of `count` null responses, each a pathway's scores under its own shuffle.

    `scores` is (tumours, pathways). Without a `count`, the nulls double from 1,000 up to 20 per
    pathway for as long as their number alone keeps every pathway from significance.
    """
    tumours, pathways = scores.shape
    order = generator(seed, "null pathways").permutation(pathways)
    shuffles = generator(seed, "null shuffles")
    batch = max(1, _CELLS_PER_BATCH // tumours)
    most = max(FIRST_FITS, _MOST_FITS_PER_PATHWAY * pathways)
    wanted = FIRST_FITS if count is None else count
    null = np.empty(0)
    while len(null) < wanted:
        pathway = order[np.arange(len(null), min(len(null) + batch, wanted)) % pathways]
        shuffled = shuffles.random((len(pathway), tumours)).argsort(axis=1)
        null = np.append(null, r2_pred_of(scores[shuffled.T, pathway]))
        if count is None and len(null) == wanted and _too_few(observed, null):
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
