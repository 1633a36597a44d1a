"""Prediction intervals: what a model keeps of its errors, and their width for new tumours."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import betainc, stdtrit

from mudpath.models.accuracy import Gaps
from mudpath.models.model import Model

_LEVELS = np.array([0.5, 0.8, 0.9, 0.95, 0.99])
# A quantile with fewer tumours beyond it would be little more than the worst tumour's residual.
_FEWEST_BEYOND = 3
# One null fit in a hundred lowers the held-out error by a factor of about exp(this / tumours).
_LUCKY_GAIN = 12


def summarise_errors(residuals: np.ndarray, r2_pred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Levels and (pathways, levels) half-widths, from (repeats, tumours, pathways) residuals.

    Harrell and Davis's quantile is a weighted mean of all residuals, so it is no tumour's own.
    It aims at rank level * (n + 1), which a new tumour stays under with probability `level`.
    """
    tumours = residuals.shape[1]
    levels = _LEVELS[(tumours + 1) * (1 - _LEVELS) >= _FEWEST_BEYOND - 1e-9]
    edges = np.linspace(0, 1, tumours + 1)[:, None]
    weights = np.diff(betainc((tumours + 1) * levels, (tumours + 1) * (1 - levels), edges), axis=0)
    quantiles = np.sort(np.abs(residuals), axis=1).mean(axis=0).T @ weights
    # Lambda was chosen on these residuals. Give back what luck can gain, up to the held-out error
    # of no model at all.
    without_model = (tumours / (tumours - 1)) ** 2 / np.maximum(1 - r2_pred, 1e-12)
    optimism = np.clip(without_model, 1, np.exp(_LUCKY_GAIN / tumours))
    return levels, quantiles * np.sqrt(optimism)[:, None]


def cv_half_widths(model: Model, gaps: Gaps, level: float) -> np.ndarray:
    """(pathways, tumours), wider by what the lasso's terms in `gaps` would have explained."""
    total, r2_pred = np.square(model.pathways[["sd"]].to_numpy()), model.pathways[["r2_pred"]]
    lost = np.minimum(gaps.squares, np.maximum(gaps.variance, r2_pred.to_numpy() * total))
    error = total * np.maximum(1 - r2_pred.to_numpy(), 1e-12)
    return (_at_level(model, level)[:, None] * np.sqrt(1 + lost / error))[:, gaps.pattern_of]


def ols_half_widths(model: Model, deviations: np.ndarray, gaps: Gaps, level: float) -> np.ndarray:
    """(pathways, tumours) from (predictors, tumours); NaN where the refit left no residual."""
    df, sd = (model.pathways[[column]].to_numpy() for column in ("ols_df", "ols_sd"))
    variance = np.square(sd) * (1 + 1 / model.tumours + leverage(model, deviations))
    return _student(np.maximum(df, 1), level) * np.sqrt(
        variance + gaps.variance[:, gaps.pattern_of]
    )


def leverage(model: Model, deviations: np.ndarray) -> np.ndarray:
    """(pathways, columns) the variance that the coefficients' errors give a prediction at these
    `deviations` (predictors, columns) from the mean, in units of the residual variance."""
    standardised = deviations / model.predictors[["sd"]].to_numpy()
    predictor, fitted = model.terms["predictor"].to_numpy(), model.terms["ols"].notna().to_numpy()
    df = model.pathways["ols_df"].to_numpy()
    distance = np.empty((len(df), deviations.shape[1]))
    for row, (terms, factor) in enumerate(model.blocks()):
        correlated = model.correlated_terms[terms]
        common = standardised[predictor[terms][correlated]]
        if len(common):
            common = solve_triangular(factor, common, lower=True, check_finite=False)
        rare = standardised[predictor[terms][fitted[terms] & ~correlated]]
        # Rare predictors count as uncorrelated, with the leverage that chance correlations add.
        distance[row] = (
            np.square(common).sum(axis=0) * (model.tumours - 1 - len(common))
            + np.square(rare).sum(axis=0) * (model.tumours - 1)
        ) / max(df[row], 1)
    return distance / model.tumours


def _at_level(model: Model, level: float) -> np.ndarray:
    """(pathways,) half-widths at any level, linear in Student's quantile between the kept ones."""
    levels, kept = model.levels, model.half_widths
    knots, wanted = _student(model.tumours - 1, levels), _student(model.tumours - 1, level)
    if level <= levels[-1]:
        return kept @ [np.interp(wanted, [0, *knots], [0, *unit]) for unit in np.eye(len(knots))]
    growth = wanted / knots[-1]
    if len(levels) > 1:  # Heavy tails go on growing as they did between the last two levels.
        before, last, asked = -np.log1p(-np.append(levels[-2:], level))
        step = np.divide(kept[:, -1], kept[:, -2], out=np.ones(len(kept)), where=kept[:, -2] > 0)
        growth = np.maximum(growth, step ** ((asked - last) / (last - before)))
    return kept[:, -1] * growth


def _student(df: np.ndarray | int, level: np.ndarray | float) -> np.ndarray:
    return stdtrit(df, (1 + level) / 2)
