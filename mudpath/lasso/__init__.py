"""The cross-validated lasso of many responses that share their predictors and folds."""

from mudpath.lasso.cross_validation import CrossValidatedLasso, LassoFits, check_solver

__all__ = ["CrossValidatedLasso", "LassoFits", "check_solver"]
