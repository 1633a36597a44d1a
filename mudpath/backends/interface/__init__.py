"""The one interface to numerical work. Backends see arrays only, never names."""

from typing import Protocol

from mudpath.backends.interface.lasso import LassoOperations
from mudpath.backends.interface.permutations import PermutationOperations
from mudpath.backends.interface.regression import RegressionOperations
from mudpath.backends.interface.scoring import ScoringOperations
from mudpath.backends.interface.strata import StrataOperations


class Backend(
    PermutationOperations,
    StrataOperations,
    ScoringOperations,
    LassoOperations,
    RegressionOperations,
    Protocol,
):
    """Every family of operations."""
