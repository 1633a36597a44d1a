"""The cross-validated lasso of many responses that share their predictors and folds."""

from mudpath.lasso.cross_validation import (
    CrossValidatedLasso,
    LassoFits,
    check_solver,
    core_seconds,
)
from mudpath.lasso.least_squares import LeastSquares

__all__ = ["CrossValidatedLasso", "LassoFits", "LeastSquares", "check_solver", "core_seconds"]
