from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from mudpath.backends.cpu import NumpyBackend
from mudpath.stats import association, permutation_moments
from mudpath.stats.association import SHARE_OF_BROAD_TEST, Association, normal_scores
from mudpath.stats.permutation_moments import kernel_sums, raw_moment

CPU = NumpyBackend(1)


def overlapping(random, pathways, tumours):
    """Responses that share a few themes, as overlapping pathways do."""
    themes = random.standard_normal((6, tumours)) * np.array([[6], [3], [2], [1], [1], [1]])
    return random.standard_normal((pathways, 6)) @ themes + random.normal(size=(pathways, tumours))


@pytest.mark.parametrize("tumours", [4, 5, 7])
def test_moments_are_those_over_every_permutation(tumours, monkeypatch):
    monkeypatch.setattr(permutation_moments, "_ROWS_AT_ONCE", 3)
    random = np.random.default_rng(tumours)
    components, x = random.exponential(size=(tumours, 3)), random.exponential(size=tumours)
    components, x = components - components.mean(axis=0), x - x.mean()
    statistics = np.square(np.array(list(permutations(x))) @ components).sum(axis=1)
    sums = {power: (x**power).sum() for power in (2, 3, 4, 6)}
    for order in (1, 2, 3):
        moment = raw_moment(order, tumours, sums, kernel_sums(components))
        assert moment == pytest.approx(np.mean(statistics**order), rel=1e-10)


def test_normal_scores_are_scipys_with_ties():
    values = np.random.default_rng(0).normal(size=(5, 30))
    values[:3] = values[:3].round()
    expected = stats.norm.ppf((stats.rankdata(values, axis=1) - 0.5) / 30)
    np.testing.assert_allclose(normal_scores(values), expected, atol=1e-12)


@pytest.mark.parametrize("carriers", [4, 30])
def test_p_is_calibrated_under_permutation_into_the_tail(carriers):
    random = np.random.default_rng(carriers)
    test = Association(overlapping(random, 40, 60), np.empty((60, 0)), CPU)
    p = np.exp(test.log_p(random.random((50_000, 60)).argsort(axis=1) < carriers))
    assert 0.035 < np.mean(p <= 0.05) < 0.053
    assert 0.0001 < np.mean(p <= 0.001) < 0.0013


def test_effects_are_those_of_least_squares():
    random = np.random.default_rng(1)
    covariates, x = random.normal(size=(50, 2)), (random.random(50) < 0.3).astype(float)
    responses = random.normal(size=(3, 50)) + x
    correlation, p, effect = Association(responses, covariates, CPU).effects(x[None])
    design = np.column_stack([x, np.ones(50), covariates])
    coefficients, squares = np.linalg.lstsq(design, normal_scores(responses).T)[:2]
    t = coefficients[0] / np.sqrt(squares / 46 * np.linalg.inv(design.T @ design)[0, 0])
    np.testing.assert_allclose(effect[0], coefficients[0])
    np.testing.assert_allclose(p[0], 2 * stats.t.sf(np.abs(t), 46))
    np.testing.assert_allclose(correlation[0], t / np.sqrt(t**2 + 46))


def test_a_confounder_is_allowed_for_even_among_many_covariates():
    random = np.random.default_rng(2)
    covariates = random.normal(size=(60, 12))
    responses = overlapping(random, 40, 60) + 6 * covariates[:, 0]
    variables = random.normal(size=(4000, 60)) + covariates[:, 0]
    unadjusted = Association(responses, covariates[:, 1:], CPU).log_p(variables)
    adjusted = Association(responses, covariates, CPU).log_p(variables)
    assert np.mean(unadjusted < np.log(0.05)) > 0.5
    assert 0.02 < np.mean(adjusted < np.log(0.05)) < 0.06


def test_a_mutation_of_one_cancer_type_is_judged_by_that_types_variance():
    random = np.random.default_rng(3)
    is_varied = np.arange(240) < 60
    responses = np.hstack([2 * overlapping(random, 40, 60), overlapping(random, 40, 180)])
    variables = (random.random((3000, 240)) < 0.3) & is_varied

    def false_calls(strata):
        log_p = Association(responses, is_varied[:, None] * 1.0, CPU, strata).log_p(variables)
        return np.mean(log_p < np.log(0.01))

    assert false_calls([]) > 0.2
    assert false_calls([is_varied]) < 0.015


def test_one_response_among_many_is_enough():
    random = np.random.default_rng(4)
    x, responses = (np.arange(100) < 30) * 1.0, random.normal(size=(2000, 100))
    responses[7] += 2 * x
    test = Association(responses, np.empty((100, 0)), CPU)
    alone = test.effects(x[None])[1][0, 7]
    assert np.exp(test.log_p(x[None])[0]) == pytest.approx(alone * 2000 / (1 - SHARE_OF_BROAD_TEST))


def test_what_the_covariates_determine_has_no_p():
    random = np.random.default_rng(5)
    covariates = random.normal(size=(30, 1))
    variables = np.array([3 * covariates[:, 0] + 1, np.ones(30), random.normal(size=30)])
    log_p = Association(random.normal(size=(4, 30)), covariates, CPU).log_p(variables)
    assert np.isnan(log_p).tolist() == [True, True, False]


def test_every_backend_batch_size_and_order_gives_one_answer(backend, monkeypatch):
    random = np.random.default_rng(6)
    responses, covariates = overlapping(random, 50, 40), random.normal(size=(40, 2))
    variables, weights = random.random((9, 40)) < 0.3, random.uniform(0.5, 1, 40)
    levels, order = np.arange(40) % 3, random.permutation(40)
    expected = Association(responses, covariates, CPU, [levels])
    log_p, effects = expected.log_p(variables, weights), expected.effects(variables, weights)
    monkeypatch.setattr(association, "_CELLS_PER_BATCH", 200)
    test = Association(responses[::-1, order], covariates[order], backend, [levels[order]])
    np.testing.assert_allclose(test.log_p(variables[:, order], weights[order]), log_p, atol=1e-8)
    found = test.effects(variables[:, order], weights[order])
    np.testing.assert_allclose(np.array(found)[..., ::-1], effects, atol=1e-9)


def test_the_last_digits_of_tied_scores_decide_no_rank():
    random = np.random.default_rng(0)
    scores = random.choice([-0.7, 0.0, 0.1, 0.1 + 1e-8, 0.9], (20, 60))
    noisy = scores + 1e-15 * random.standard_normal(scores.shape)
    np.testing.assert_array_equal(normal_scores(noisy), normal_scores(scores))
    assert len(np.unique(normal_scores(noisy)[0])) == 5
