"""The batched solver's paths, on every backend, against the definition of the lasso."""

import numpy as np
import pytest

from mudpath.lasso import LeastSquares
from mudpath.lasso.batched import BatchedSolver
from mudpath.lasso.columns import ColumnMatrix
from mudpath.lasso.designs import design_of
from mudpath.lasso.training import TrainingSets
from tests.lasso.cohorts import cohort
from tests.reference import lasso as reference

pytestmark = pytest.mark.usefixtures("either_design")


def start(backend, predictors, response, folds, lambdas):
    """Paths of one response in the first two folds."""
    matrix = ColumnMatrix(predictors[:, :0], predictors, backend)
    design = design_of(matrix, TrainingSets.of(matrix, folds))
    solver = BatchedSolver(design, LeastSquares(predictors[:, :0], folds))
    grid = np.pad(lambdas, (0, 100 - len(lambdas)), "edge")
    return solver.start(response[None], grid[None], np.arange(2))


def solve(paths, count):
    """Whether it got there."""
    return not paths.follow(lambda *_: count, np.arange(1)).any()


def check_optimal(backend, predictors, response, folds, lambdas):
    """Returns the coefficients at the last lambda."""
    response = response / response.std()
    paths = start(backend, predictors, response, folds, lambdas)
    for step, penalty in enumerate(lambdas):
        assert solve(paths, step + 1)
        coefficients, held_out = paths.coefficients().toarray(), []
        for fold, found in enumerate(coefficients):
            rows = folds[0] != fold
            columns = reference.standardise(predictors, rows)
            assert reference.optimality_breach(columns[rows], response[rows], found, penalty) < 1e-8
            held_out += list((response - response[rows].mean() - columns @ found)[~rows])
        np.testing.assert_allclose(paths.held_out(np.array([step]))[0], held_out, atol=1e-9)
        assert paths.squares()[0, step] == pytest.approx(np.sum(np.square(held_out)))
        assert np.isnan(paths.squares()[0, step + 1 :]).all()
    return coefficients


@pytest.mark.parametrize(("tumours", "width"), [(23, 701), (67, 19), (48, 48), (7, 33)])
def test_every_solution_is_optimal(backend, tumours, width):
    predictors, responses, folds = cohort(tumours, tumours, width)
    lambdas = np.geomspace(1, 1e-4, 14)
    assert check_optimal(backend, predictors, responses[:, 0], folds, lambdas).any()


@pytest.mark.parametrize("seed", range(20))
def test_random_shapes_are_optimal(hardware, seed):
    random = np.random.default_rng(seed)
    tumours, width = random.integers(8, 90), int(10 * 150 ** random.random())
    predictors, responses, folds = cohort(seed, tumours, width)
    if seed % 2:  # Rare mutations alone tie, and depend on each other, in many ways.
        predictors = (random.random(predictors.shape) < 2 / tumours).astype(float)
    check_optimal(hardware, predictors, responses[:, 0], folds, np.geomspace(1, 1e-4, 25))


def test_more_active_columns_than_a_block_has_threads(backend):
    predictors, responses, folds = cohort(1, 165, 420, folds=11)
    found = check_optimal(backend, predictors, responses[:, 0], folds, [0.05, 0.005, 0.001])
    assert np.count_nonzero(found, axis=1).min() > 130


def test_past_the_shared_memory_limit(device):
    device.shared_limit = 0
    predictors, responses, folds = cohort(2, 37, 90)
    check_optimal(device, predictors, responses[:, 0], folds, np.geomspace(1, 1e-2, 8))


def test_the_first_of_columns_identical_in_a_fold_takes_the_coefficient(backend):
    random = np.random.default_rng(3)
    folds, mutated = np.arange(40)[None] % 4, (random.random(40) < 0.4).astype(float)
    lookalike = np.where(folds[0] == 0, 1 - mutated, mutated)
    only_held_out = np.arange(40) == 0
    predictors = np.column_stack([only_held_out, lookalike, mutated, 5 - 2 * mutated])
    response = mutated + 3 * only_held_out + random.normal(0, 0.1, 40)
    found = check_optimal(backend, predictors, response, folds, [0.3, 0.1])
    np.testing.assert_array_equal(found[0] != 0, [False, True, False, False])
    np.testing.assert_array_equal(found[1, [0, 2, 3]] != 0, [True, True, False])


def test_offsets_and_units_of_columns_change_nothing(backend):
    predictors, responses, folds = cohort(4, 30, 640)
    random = np.random.default_rng(4)
    moved = (predictors + random.uniform(-1e3, 1e3, 640)) * 10 ** random.uniform(-6, 6, 640)
    found = [
        check_optimal(backend, columns, responses[:, 0], folds, [0.3, 0.1])
        for columns in (predictors, moved)
    ]
    np.testing.assert_allclose(*found, atol=1e-7)


def test_a_path_spoilt_by_rounding_fails(backend):
    predictors, responses, folds = cohort(5, 30, 20)
    paths = start(backend, predictors, responses[:, 0], folds, [0.2, 0.1])
    assert solve(paths, 1)
    paths._states.coefficients[0, 0] *= 1.01
    assert not solve(paths, 2)


def test_segments_that_differ_by_less_than_half_precision_are_told_apart(backend):
    random = np.random.default_rng(6)
    changes = random.normal(0, 1e-3, (40, 1500)) * (random.random((40, 1500)) < 0.05)
    predictors = random.normal(size=(40, 3)).repeat(500, axis=1) + changes.cumsum(axis=1)
    response = predictors[:, [100, 700, 1400]].sum(axis=1) + random.normal(size=40)
    check_optimal(backend, predictors, response, np.arange(40)[None] % 4, [0.4, 0.2, 0.1, 0.05])
