"""What predictions lose when some of a model's predictors were not assayed."""

from dataclasses import dataclass

import numpy as np

from mudpath.data.kinds import COVARIATE
from mudpath.models.model import Model

# The least of many held-out errors is too small, by a factor of about exp(this / tumours).
_CHOICE_OF_LAMBDA = 3


@dataclass(frozen=True)
class Gaps:
    """The terms that are missing, for each distinct pattern of them: (pathways, patterns).

    The last pattern is that of no assay at all.
    """

    variance: np.ndarray
    """Of their part of the prediction, in the training cohort."""
    squares: np.ndarray
    """What leaving them out adds to the lasso's mean squared error there."""
    terms: np.ndarray
    """How many they are."""
    pattern_of: np.ndarray
    """(tumours,)"""


def gaps_of(model: Model, missing: np.ndarray, fit: str) -> Gaps:
    """`missing` is (predictors, tumours), and `fit` is lasso or ols."""
    seen: dict[bytes, int] = {}
    pattern_of = np.array([seen.setdefault(column.tobytes(), len(seen)) for column in missing.T])
    distinct = missing[:, np.unique(pattern_of, return_index=True)[1]]
    patterns = np.column_stack([distinct, np.ones(len(missing), bool)])
    variance, shrunken, counts = np.zeros((3, len(model.pathways), patterns.shape[1]))
    if missing.any():
        predictor = model.terms["predictor"].to_numpy()
        effect = model.coefficients(fit) * model.predictors["sd"].to_numpy()[predictor]
        is_penalised = ~model.is_kind(COVARIATE)[predictor]
        for row, (terms, factor) in enumerate(model.blocks()):
            absent = patterns[predictor[terms]]
            lost = effect[terms, None] * absent
            counts[row], shrunken[row] = absent.sum(axis=0), is_penalised[terms] @ np.abs(lost)
            correlated = model.correlated_terms[terms]
            lost[correlated] = factor.T @ lost[correlated]
            variance[row] = np.square(lost).sum(axis=0)
    # A shrunken predictor also covaries with the residual, by lambda per standard deviation.
    squares = variance + 2 * model.pathways[["lambda"]].to_numpy() * shrunken
    return Gaps(variance, squares, counts, pattern_of)


def expected_r2(model: Model, gaps: Gaps) -> np.ndarray:
    """(pathways, patterns) R² in new tumours: about `r2_pred` with every term, and 0 with none.

    A term's worth in the training cohort includes the noise that it fitted. Each has one degree of
    freedom, so each gets an equal part of the excess of the training R² over the held-out one.
    """
    r2_pred, sd = (model.pathways[[column]].to_numpy() for column in ("r2_pred", "sd"))
    lost = gaps.squares / np.square(sd)
    optimism = lost[:, -1:] - r2_pred
    missing = gaps.terms / np.maximum(gaps.terms[:, -1:], 1)
    r2 = np.minimum(r2_pred - lost + optimism * missing, np.maximum(r2_pred, 0))
    has_terms = model.pathways[["n_predictors"]].to_numpy() > 0
    return 1 - (1 - r2) * np.exp(_CHOICE_OF_LAMBDA / model.tumours * (1 - missing) * has_terms)
