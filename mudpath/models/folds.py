"""Cross-validation folds, shared by all pathways of a cohort."""

import numpy as np

from mudpath.errors import MudpathError
from mudpath.randomness import generator

FEWEST_TUMOURS = 6
_FEWEST_TO_TRAIN = 3


def draw_folds(tumours: int, folds: int, repeats: int, seed: int) -> np.ndarray:
    """(repeats, tumours) for tumours in sorted order. Folds differ in size by one at most."""
    _require_tumours(tumours)
    if tumours < folds:
        raise MudpathError(
            f"Too few tumours for {folds} folds: {tumours} are in all inputs. "
            f"Add tumours, or lower --folds to {tumours} or less."
        )
    draws = [generator(seed, "folds", str(repeat)) for repeat in range(repeats)]
    return np.array([draw.permutation(tumours) % folds for draw in draws])


def given_folds(fold_of: np.ndarray) -> np.ndarray:
    """(1, tumours), numbered from 0 without gaps."""
    _require_tumours(len(fold_of))
    _, folds, sizes = np.unique(fold_of, return_inverse=True, return_counts=True)
    if len(folds) - sizes.max() < _FEWEST_TO_TRAIN:
        raise MudpathError(
            f"One fold of --fold-file holds {sizes.max()} of the {len(folds)} tumours, which "
            "leaves too few to train on. Spread the tumours over more folds."
        )
    return folds[None]


def _require_tumours(tumours: int) -> None:
    if tumours < FEWEST_TUMOURS:
        raise MudpathError(
            f"Too few tumours to split into folds: {tumours} are in all inputs, and "
            f"cross-validation needs at least {FEWEST_TUMOURS} (dozens, to find anything)."
        )
