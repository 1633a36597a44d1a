"""NumPy and numba, on the CPU's threads."""

from mudpath.backends.cpu.lasso import NumpyLasso
from mudpath.backends.cpu.permutations import NumpyPermutation
from mudpath.backends.cpu.scoring import NumpyScoring


class NumpyBackend(NumpyPermutation, NumpyScoring, NumpyLasso):
    """Every operation of the backend interface."""
