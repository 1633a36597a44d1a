"""Our CUDA kernels, run through CuPy."""

from mudpath.backends.cuda.lasso import CudaLasso
from mudpath.backends.cuda.permutations import CudaPermutation
from mudpath.backends.cuda.regression import CudaRegression
from mudpath.backends.cuda.scoring import CudaScoring
from mudpath.backends.cuda.strata import CudaStrata


class CudaBackend(CudaPermutation, CudaStrata, CudaScoring, CudaLasso, CudaRegression):
    """Every operation of the backend interface."""
