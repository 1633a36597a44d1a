"""NumPy and numba, on the CPU's threads."""

from mudpath.backends.cpu.lasso import NumpyLasso
from mudpath.backends.cpu.permutations import NumpyPermutation
from mudpath.backends.cpu.regression import NumpyRegression
from mudpath.backends.cpu.scoring import NumpyScoring
from mudpath.backends.cpu.strata import NumpyStrata


class NumpyBackend(NumpyPermutation, NumpyStrata, NumpyScoring, NumpyLasso, NumpyRegression):
    """Every operation of the backend interface."""
