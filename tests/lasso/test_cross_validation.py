from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mudpath import MudpathError
from mudpath.backends import get_backend
from mudpath.backends.cuda import CudaBackend
from mudpath.lasso import CrossValidatedLasso, batched, designs
from tests.emulator import Emulator
from tests.lasso.cohorts import cohort
from tests.reference import lasso as reference

FROZEN = Path(__file__).parent / "frozen"
CPU = get_backend("numpy")


@pytest.mark.parametrize("width", [20, 70])
def test_matches_frozen_glmnet(backend, either_design, width):
    table = np.loadtxt(FROZEN / "cohort.tsv")
    folds, responses, predictors = table[None, :, 0], table[:, 1:3], table[:, 3 : 3 + width]
    frozen = pd.read_csv(FROZEN / "glmnet.tsv", sep="\t").query("width == @width")
    lambdas, errors, coefficients = (
        frozen["value"][frozen["quantity"] == name].to_numpy().reshape(2, -1)
        for name in ("lambda", "error", "coefficient")
    )
    fits = CrossValidatedLasso(predictors, folds, backend, full_path=True).fit(responses)
    np.testing.assert_allclose(fits.lambdas, lambdas, rtol=1e-7)
    np.testing.assert_allclose(fits.errors, errors, rtol=1e-5)
    np.testing.assert_allclose(fits.r2_pred, 1 - errors.min(axis=1) / responses.var(axis=0))
    np.testing.assert_allclose(fits.chosen_lambda, lambdas[[0, 1], errors.argmin(axis=1)])
    np.testing.assert_allclose(fits.intercepts, coefficients[:, 0], atol=1e-6)
    np.testing.assert_allclose(fits.coefficients.toarray(), coefficients[:, 1:], atol=1e-6)


@pytest.fixture(scope="module")
def luad(data):
    def read(name):
        return pd.read_csv(data / name, sep="\t", index_col=0)

    expected = read("expected/luad_c2cp_cvglmnet.tsv")
    scores = read("expected/luad_c2cp_gsva.tsv.gz").loc[expected.index]
    genes = read("genes/intogen_2020.tsv").index
    tables = [read(f"tcga/LUAD/{name}.tsv.gz").sort_index() for name in ("mutations", "cnv")]
    columns = pd.concat([table[table.index.isin(genes)] for table in tables])[scores.columns]
    predictors = columns[columns.std(axis=1) > 0].to_numpy().T
    folds = read("expected/luad_folds.tsv").loc[scores.columns].to_numpy().T
    return predictors, folds, scores.to_numpy().T, expected["r2_pred"].to_numpy()


def test_matches_cv_glmnet_on_luad(hardware, either_design, luad):
    predictors, folds, responses, expected = luad
    found = CrossValidatedLasso(predictors, folds, hardware).r2_pred(responses)
    np.testing.assert_allclose(found, expected, atol=0.002)


def test_kernels_match_cv_glmnet_on_a_luad_pathway(device, luad):
    predictors, folds, responses, expected = luad
    found = CrossValidatedLasso(predictors, folds, device).r2_pred(responses[:, :1])
    np.testing.assert_allclose(found, expected[:1], atol=0.002)


def test_early_stopping_cuts_the_full_curve_by_the_rule(either_design):
    predictors, responses, folds = cohort(0, 60, 80, responses=30)
    full = CrossValidatedLasso(predictors, folds, CPU, full_path=True).fit(responses).errors
    stopped = CrossValidatedLasso(predictors, folds, CPU).fit(responses).errors
    kept = np.array([reference.lambdas_kept(curve, 60) for curve in full])
    assert len(set(kept)) > 10
    np.testing.assert_array_equal(stopped, np.where(np.arange(100) < kept[:, None], full, np.nan))


def test_no_result_depends_on_batches_threads_or_other_responses(either_design, monkeypatch):
    predictors, responses, folds = cohort(1, 45, 700, responses=9)
    together = CrossValidatedLasso(predictors, folds, get_backend("numpy", 3)).fit(responses)
    cramped = get_backend("numpy", 1)
    monkeypatch.setattr(cramped, "paths_at_once", lambda bytes_each: 1)
    lasso = CrossValidatedLasso(predictors, folds, cramped)
    alone = lasso.fit(responses[:, ::-1])
    np.testing.assert_allclose(alone.errors[::-1], together.errors, rtol=1e-10)
    difference = alone.coefficients.toarray()[::-1] - together.coefficients.toarray()
    assert np.abs(difference).max() < 1e-10
    np.testing.assert_allclose(lasso.r2_pred(responses), together.r2_pred, atol=1e-10)


def test_paths_that_outgrow_their_room_start_again(backend, either_design, monkeypatch):
    predictors, responses, folds = cohort(7, 60, 120, responses=3, folds=2)
    responses[:, 0], responses[:, 1] = predictors[:, 5:30].sum(axis=1), predictors[:, 2]
    expected = CrossValidatedLasso(predictors, folds, CPU).fit(responses)
    monkeypatch.setattr(batched, "FIRST_CAPACITY", 16)
    monkeypatch.setattr(backend, "paths_at_once", lambda bytes_each: 100)
    found = CrossValidatedLasso(predictors, folds, backend).fit(responses)
    assert min(counts := np.diff(found.coefficients.indptr)) < 16 < max(counts)
    for name in ("errors", "held_out", "intercepts"):
        np.testing.assert_allclose(getattr(found, name), getattr(expected, name), atol=1e-9)
    assert abs(found.coefficients - expected.coefficients).max() < 1e-9


def test_a_path_that_fails_with_all_the_room_is_an_error(monkeypatch):
    predictors, responses, folds = cohort(7, 30, 20)
    monkeypatch.setattr(batched, "PASS_LIMIT", 0)
    with pytest.raises(MudpathError, match="did not converge"):
        CrossValidatedLasso(predictors, folds, CPU).fit(responses)


def test_batches_shrink_when_the_device_runs_out_of_memory(either_design, monkeypatch):
    predictors, responses, folds = cohort(8, 24, 20, responses=4, folds=2)
    gpu = CudaBackend(Emulator())
    lasso, memory = CrossValidatedLasso(predictors, folds, gpu), gpu.xp.memory
    monkeypatch.setattr(gpu, "paths_at_once", lambda bytes_each: 1000)
    memory.capacity = memory.used + 100_000  # A path takes over 20,000 bytes.
    expected = CrossValidatedLasso(predictors, folds, CPU).r2_pred(responses)
    np.testing.assert_allclose(lasso.r2_pred(responses), expected, atol=1e-9)
    memory.capacity = memory.used + 20_000
    with pytest.raises(MudpathError, match=r"too little free memory.*--backend numpy"):
        lasso.r2_pred(responses)


def test_one_cohort_can_be_fitted_from_several_threads(either_design):
    predictors, responses, folds = cohort(1, 45, 200, responses=24)
    lasso = CrossValidatedLasso(predictors, folds, CPU)
    with ThreadPoolExecutor(4) as pool:
        found = np.concatenate(list(pool.map(lasso.r2_pred, np.hsplit(responses, 4))))
    np.testing.assert_allclose(found, lasso.r2_pred(responses), atol=1e-10)


def test_fits_are_the_same_however_ties_are_met(monkeypatch):
    random = np.random.default_rng(0)
    predictors = (random.random((25, 200)) < 0.08).astype(float)
    responses, folds = random.normal(size=(25, 40)), np.arange(25)[None] % 5
    on_gram = CrossValidatedLasso(predictors, folds, CPU).fit(responses)
    monkeypatch.setattr(designs, "GRAM_MEMORY", 0)
    on_shortlists = CrossValidatedLasso(predictors, folds, CPU).fit(responses)
    np.testing.assert_allclose(on_gram.r2_pred, on_shortlists.r2_pred, atol=1e-6)


def test_repeats_average_the_curves_and_keep_their_own_predictions(either_design):
    predictors, responses, folds = cohort(2, 41, 30)
    draws = np.vstack([folds, 10 + np.arange(41) // 15])
    both, *each = (
        CrossValidatedLasso(predictors, some, CPU, full_path=True).fit(responses)
        for some in (draws, draws[:1], draws[1:])
    )
    np.testing.assert_allclose(both.errors, (each[0].errors + each[1].errors) / 2)
    at_best = np.array([fits.errors[[0, 1], both.errors.argmin(axis=1)] for fits in each])
    np.testing.assert_allclose(((both.held_out - responses) ** 2).mean(axis=1), at_best)


def test_responses_that_nothing_explains_get_an_empty_model(backend, either_design):
    predictors, _, folds = cohort(3, 24, 10)
    unrelated = np.linalg.svd(np.column_stack([predictors, np.ones(24)]))[0][:, -1]
    responses = np.column_stack([np.full(24, 0.1), unrelated + 0.01 * predictors[:, 5]])
    fits = CrossValidatedLasso(predictors, folds, backend).fit(responses)
    assert fits.coefficients.nnz == 0
    assert fits.r2_pred[0] == 0 > fits.r2_pred[1]
    np.testing.assert_allclose(fits.intercepts, responses.mean(axis=0))


def test_the_grid_ends_by_the_number_of_predictors_before_merging():
    predictors, responses, folds = cohort(4, 30, 20)
    for unmerged_width, end in ((None, 1e-4), (30, 1e-4), (31, 1e-2)):
        lasso = CrossValidatedLasso(predictors, folds, CPU, unmerged_width=unmerged_width)
        lambdas = lasso.fit(responses).lambdas
        np.testing.assert_allclose(lambdas[:, -1] / lambdas[:, 0], end)


def test_progress_counts_responses():
    predictors, responses, folds = cohort(5, 30, 20)
    reports = []
    CrossValidatedLasso(predictors, folds, CPU).fit(responses, lambda *told: reports.append(told))
    assert reports == [("Fitting models", 0, 2), ("Fitting models", 2, 2)]


def test_an_unknown_solver_is_refused():
    predictors, _, folds = cohort(6, 30, 20)
    with pytest.raises(MudpathError, match="batched, cuml, sklearn, not 'glmnet'"):
        CrossValidatedLasso(predictors, folds, CPU, solver="glmnet")
