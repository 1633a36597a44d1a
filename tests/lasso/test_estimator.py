import sys
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import Lasso

from mudpath import MudpathError
from mudpath.backends import GpuUnavailable, get_backend
from mudpath.backends.cuda import CudaBackend
from mudpath.lasso import CrossValidatedLasso, estimator
from tests.emulator import Emulator
from tests.lasso.cohorts import cohort

CPU = get_backend("numpy")


def check_equals_batched(solver, backend, tumours, width):
    predictors, responses, folds = cohort(0, tumours, width)
    responses[:, 1] = 2.0
    expected = CrossValidatedLasso(predictors, folds, CPU).fit(responses)
    found = CrossValidatedLasso(predictors, folds, backend, solver=solver).fit(responses)
    assert expected.coefficients.nnz > 2
    for name in ("r2_pred", "chosen_lambda", "errors", "held_out", "intercepts"):
        np.testing.assert_allclose(getattr(found, name), getattr(expected, name), atol=1e-4)
    assert abs(found.coefficients - expected.coefficients).max() < 1e-4


@pytest.mark.parametrize(("tumours", "width"), [(40, 120), (50, 16)])
def test_sklearn_equals_batched(tumours, width):
    check_equals_batched("sklearn", CPU, tumours, width)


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
