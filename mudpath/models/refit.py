"""Least squares on the predictors that the lasso selected."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.special import stdtr

# A predictor is aliased when the earlier ones leave less than this share of its variance.
_ALIASED_BELOW = 1e-10


@dataclass(frozen=True)
class Refit:
    coefficients: np.ndarray
    """(selected,) per standard deviation; NaN for a predictor that the earlier ones determine."""
    p: np.ndarray
    """(selected,) two-sided, ignoring the selection; NaN too when no residual is left."""
    residual_sd: float
    residual_df: int


def refit(standardised: np.ndarray, response: np.ndarray, correlation: np.ndarray) -> Refit:
    """Regress `response` (tumours,) on `standardised` (selected, tumours) and an intercept.

    `correlation` is that of `standardised`.
    """
    selected, tumours = standardised.shape
    residual = response - response.mean()
    coefficients, inflation = np.full((2, selected), np.nan)
    kept, factor = independent_factor(correlation, tumours - 1)
    if len(kept):
        inverse = lapack.dtrtri(factor, lower=True)[0]
        design = standardised[kept]
        coefficients[kept] = inverse.T @ (inverse @ (design @ residual)) / tumours
        inflation[kept] = np.square(inverse).sum(axis=0)
        residual = residual - coefficients[kept] @ design
    df = tumours - 1 - len(kept)
    sd = float(np.sqrt(residual @ residual / df)) if df else np.nan
    error = np.maximum(sd * np.sqrt(inflation / tumours), 1e-150)
    p = 2 * stdtr(max(df, 1), -np.abs(coefficients) / error)
    return Refit(coefficients, np.maximum(p, 1e-300), sd, df)


def independent_factor(correlation: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """The first `rank` or fewer independent variables, and their lower Cholesky factor.

    As in R's `lm`, a variable is left out when those before it determine it.
    """
    kept = np.arange(len(correlation))
    while len(kept):
        first = kept[:rank]
        factor, failed_at = lapack.dpotrf(correlation[np.ix_(first, first)], lower=True)
        finished = failed_at - 1 if failed_at else len(first)
        weak = np.flatnonzero(np.square(factor.diagonal()[:finished]) < _ALIASED_BELOW)
        if not failed_at and not len(weak):
            return first, factor
        kept = np.delete(kept, weak[0] if len(weak) else finished)
    return kept, np.empty((0, 0))
