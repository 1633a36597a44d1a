import sys
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Lasso

from mudpath import MudpathError
from mudpath.backends import GpuUnavailable, get_backend
from mudpath.backends.cuda import CudaBackend
from mudpath.lasso import CrossValidatedLasso, estimator
from mudpath.progress import no_progress
from tests.emulator import Emulator
from tests.lasso.cohorts import cohort
from tests.reference import lasso as reference

CPU = get_backend("numpy")


def check_equals_batched(solver, backend, tumours, width, covariates=0):
    predictors, responses, folds = cohort(0, tumours, width)
    responses[:, 1] = 2.0
    noise = np.random.default_rng(0).normal(size=(tumours, covariates))
    lasso = partial(CrossValidatedLasso, predictors, folds, covariates=noise + predictors[:, -1:])
    expected, found = lasso(CPU).fit(responses), lasso(backend, solver=solver).fit(responses)
    assert expected.coefficients.nnz > 2
    for name in ("r2_pred", "chosen_lambda", "covariate_coefficients", "intercepts"):
        np.testing.assert_allclose(getattr(found, name), getattr(expected, name), atol=1e-4)
    assert abs(found.coefficients - expected.coefficients).max() < 1e-4


@pytest.mark.parametrize("shape", [(40, 120), (50, 16), (60, 80, 3)])
def test_sklearn_equals_batched(shape):
    check_equals_batched("sklearn", CPU, *shape)


def test_a_fit_finds_the_columns_that_were_not_proposed():
    predictors, responses, _ = cohort(1, 40, 60)
    columns = reference.standardise(predictors, np.ones(40, bool))
    centred = (responses - responses.mean(axis=0)).T
    found = estimator.Estimator("sklearn", columns.T, CPU).fit(
        centred, np.full(2, 0.1), sparse.csr_array((2, 60)), no_progress
    )
    for response, coefficients in zip(centred, found.toarray(), strict=True):
        assert coefficients.any()
        assert reference.optimality_breach(columns, response, coefficients, 0.1) < 1e-4


def test_cuml_equals_batched():
    pytest.importorskip("cuml")
    try:
        gpu = get_backend("cuda")
    except GpuUnavailable:
        pytest.skip("there is no GPU")
    check_equals_batched("cuml", gpu, 40, 120)


class DeviceLasso:
    """Takes what we pass to cuML 26.10's Lasso, and only arrays that are on the device."""

    def __init__(self, alpha, *, fit_intercept, max_iter, tol, solver, output_type):
        assert (solver, output_type) == ("cd", "cupy")
        self.model = Lasso(alpha, fit_intercept=fit_intercept, max_iter=max_iter, tol=tol)

    def fit(self, columns, response):
        assert columns.flags.f_contiguous
        self.coef_ = columns.memory.wrap(self.model.fit(columns.get(), response.get()).coef_)
        return self


@pytest.fixture
def emulated_cuml(monkeypatch):
    monkeypatch.setitem(sys.modules, "cuml.linear_model", SimpleNamespace(Lasso=DeviceLasso))


def test_the_cuml_solver_keeps_its_data_on_the_device(emulated_cuml):
    check_equals_batched("cuml", CudaBackend(Emulator()), 50, 16)


def test_cuml_needs_the_cuda_backend(emulated_cuml):
    predictors, _, folds = cohort(0, 20, 10)
    with pytest.raises(MudpathError, match="--backend cuda"):
        CrossValidatedLasso(predictors, folds, CPU, solver="cuml")


@pytest.mark.parametrize("solver", ["cuml", "sklearn"])
def test_a_missing_library_gives_the_install_command(solver, monkeypatch):
    monkeypatch.setitem(sys.modules, f"{solver}.linear_model", None)
    predictors, _, folds = cohort(0, 20, 10)
    with pytest.raises(MudpathError, match=rf'pip install "\.\[{solver}\]"'):
        CrossValidatedLasso(predictors, folds, CPU, solver=solver)


def test_an_unconverged_fit_is_an_error(monkeypatch):
    monkeypatch.setitem(estimator._OPTIONS, "max_iter", 1)
    predictors, responses, folds = cohort(0, 40, 120)
    with pytest.raises(MudpathError, match="sklearn solver did not converge"):
        CrossValidatedLasso(predictors, folds, CPU, solver="sklearn").fit(responses)
