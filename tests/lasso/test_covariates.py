import numpy as np
import pandas as pd
import pytest

from mudpath.backends import get_backend
from mudpath.lasso import CrossValidatedLasso, LeastSquares
from tests.lasso.cohorts import cohort
from tests.lasso.test_cross_validation import FROZEN

CPU = get_backend("numpy")


def awkward_covariates(predictors, seed=0):
    """Purity, all three levels of a stage, a constant, a predictor, and a batch of one."""
    random, tumours = np.random.default_rng(seed), len(predictors)
    purity = 60 + 10 * predictors[:, -1] + random.normal(0, 5, tumours)
    stages = np.arange(tumours)[:, None] % 3 == np.arange(3)
    return np.column_stack(
        [purity, stages, np.full(tumours, 0.1), predictors[:, 6], np.arange(tumours) == 5]
    )


@pytest.mark.parametrize("width", [20, 48])
def test_matches_frozen_glmnet_with_no_penalty_on_covariates(backend, either_design, width):
    table, more = (np.loadtxt(FROZEN / name) for name in ("cohort.tsv", "covariates.tsv"))
    folds, predictors = table[None, :, 0], table[:, 3 : 3 + width]
    responses, covariates = more[:, :2], more[:, 2:]
    frozen = pd.read_csv(FROZEN / "glmnet_covariates.tsv", sep="\t").query("width == @width")
    lambdas, errors, coefficients = (
        frozen["value"][frozen["quantity"] == name].to_numpy().reshape(2, -1)
        for name in ("lambda", "error", "coefficient")
    )
    fits = CrossValidatedLasso(predictors, folds, backend, covariates=covariates).fit(responses)
    followed = ~np.isnan(fits.errors)
    np.testing.assert_allclose(fits.lambdas, lambdas, rtol=1e-7)
    np.testing.assert_allclose(fits.errors[followed], errors[followed], rtol=1e-5)
    np.testing.assert_allclose(fits.r2_pred, 1 - errors.min(axis=1) / responses.var(axis=0))
    found = [fits.intercepts, fits.covariate_coefficients, fits.coefficients.toarray()]
    np.testing.assert_allclose(np.column_stack(found), coefficients, atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_final_fits_are_optimal_with_awkward_covariates(either_design, seed):
    predictors, responses, folds = cohort(seed, 60, 150, responses=4)
    covariates = awkward_covariates(predictors, seed)
    fits = CrossValidatedLasso(predictors, folds, CPU, covariates=covariates).fit(responses)
    fitted = fits.coefficients @ predictors.T + fits.covariate_coefficients @ covariates.T
    residuals = responses.T - fits.intercepts[:, None] - fitted
    gradients = residuals @ (predictors / predictors.std(axis=0)) / 60
    np.testing.assert_allclose(residuals @ covariates, 0, atol=1e-7)
    np.testing.assert_allclose(abs(gradients).max(axis=1), fits.chosen_lambda, rtol=2e-6)
    assert fits.coefficients.nnz > fits.coefficients[:, [6]].nnz == 0
    assert not fits.covariate_coefficients[:, [3, 4]].any()


def test_what_covariates_explain_changes_no_predictor(either_design):
    predictors, responses, folds = cohort(1, 50, 90)
    covariates = awkward_covariates(predictors)
    lasso = CrossValidatedLasso(predictors, folds, CPU, covariates=covariates)
    plain, shifted = lasso.fit(responses), lasso.fit(responses + 3 * covariates[:, :2])
    np.testing.assert_allclose(shifted.errors, plain.errors, rtol=1e-7)
    assert abs(shifted.coefficients - plain.coefficients).max() < 1e-8
    assert np.all(shifted.r2_covariates > plain.r2_covariates)


def test_a_response_that_is_a_covariate_selects_nothing(backend, either_design):
    predictors, _, folds = cohort(2, 30, 40)
    covariates = awkward_covariates(predictors)
    lasso = CrossValidatedLasso(predictors, folds, backend, covariates=covariates)
    fits = lasso.fit(1 + 2 * covariates[:, :1])
    assert fits.coefficients.nnz == 0
    np.testing.assert_allclose(fits.covariate_coefficients, [[2, 0, 0, 0, 0, 0, 0]], atol=1e-9)
    np.testing.assert_allclose([fits.r2_pred, fits.r2_covariates, fits.intercepts], 1)


@pytest.mark.parametrize("count", [0, 7])
def test_least_squares_equals_a_refit_in_every_fold(count):
    predictors, responses, folds = cohort(3, 41, 20)
    draws = np.vstack([folds, np.arange(41) // 15])
    covariates = awkward_covariates(predictors)[:, :count]

    def predicted(rows):
        centred, mean = covariates - covariates[rows].mean(axis=0), responses[rows].mean(axis=0)
        return mean + centred @ np.linalg.lstsq(centred[rows], responses[rows] - mean, 1e-9)[0]

    expected = np.array(
        [[predicted(draw != fold)[tumour] for tumour, fold in enumerate(draw)] for draw in draws]
    )
    found = LeastSquares(covariates, draws)
    np.testing.assert_allclose(found.held_out(responses), expected)
    np.testing.assert_allclose(found.fitted(responses), predicted(np.ones(41, bool)))
    errors = np.square(expected - responses).mean(axis=(0, 1))
    np.testing.assert_allclose(found.r2_pred(responses), 1 - errors / responses.var(axis=0))
    assert found.r2_pred(np.full((41, 1), 0.1)) == 0


def test_covariates_that_outnumber_the_tumours_leave_nothing_to_select(either_design):
    predictors, responses, folds = cohort(4, 20, 30)
    covariates = np.random.default_rng(4).normal(size=(20, 25))
    fits = CrossValidatedLasso(predictors, folds, CPU, covariates=covariates).fit(responses)
    assert fits.coefficients.nnz == 0
    np.testing.assert_allclose(fits.r2_pred, fits.r2_covariates)
