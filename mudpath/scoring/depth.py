"""Sequencing depth, by the median of ratios (Anders and Huber 2010).

A tumour's depth is the median, over well expressed genes, of its count against the cohort's
geometric mean. Unlike the total, it does not follow a few very abundant genes.
"""

import numpy as np
import pandas as pd

from mudpath.errors import MudpathError

_LEAST_MEAN = 10
_FEWEST_GENES = 20
_MOST_GENES = 4000


def profile_of(counts: np.ndarray, genes: pd.Index) -> pd.Series:
    """The mean log count of the genes that depth is judged by. `counts` is (genes, tumours)."""
    detected = np.count_nonzero(counts, axis=1)
    is_steady = (detected >= 0.9 * counts.shape[1]) & (counts.mean(axis=1) >= _LEAST_MEAN)
    rows = np.flatnonzero(is_steady if is_steady.sum() >= _FEWEST_GENES else detected)
    rows = rows[genes[rows].argsort()]  # So that the order of the file changes nothing.
    rows = rows[:: -(-len(rows) // _MOST_GENES) or 1]
    return pd.Series(np.nanmean(_logs(counts[rows]), axis=1), genes[rows])


def depths(counts: np.ndarray, genes: pd.Index, profile: pd.Series) -> np.ndarray:
    """(tumours,) each one's depth against `profile`, from its own counts alone."""
    rows = genes.get_indexer(profile.index)
    ratios = _logs(counts[rows[rows >= 0]]) - profile.to_numpy()[rows >= 0, None]
    found = np.count_nonzero(~np.isnan(ratios), axis=0)
    if not found.all():
        raise MudpathError(
            f"Sample {found.argmin() + 1} of the expression has no count for any of the genes that "
            "show sequencing depth. Remove it, or score the counts as they are (--transform none)."
        )
    ratios.sort(axis=0)  # NaN sorts last.
    middle = np.take_along_axis(ratios, np.array([(found - 1) // 2, found // 2]), axis=0)
    return np.exp(middle.mean(axis=0))


def _logs(counts: np.ndarray) -> np.ndarray:
    """NaN for a gene that was not detected."""
    return np.log(np.where(counts > 0, counts, np.nan))
