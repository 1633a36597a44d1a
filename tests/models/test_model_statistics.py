"""The statistics around the lasso: folds, nulls, the refit, rank sums and error quantiles."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.stats.mstats import hdquantiles

from mudpath.models.folds import draw_folds
from mudpath.models.intervals import summarise_errors
from mudpath.models.nulls import fit_nulls, p_values
from mudpath.models.refit import refit
from mudpath.models.weights import known_driver_enrichment
from mudpath.stats.rank_sum import rank_sum_tails
from tests.reference.least_squares import LeastSquares


def refitted(design, response):
    return refit(design, response, design @ design.T / len(response))


def standardised(rows, tumours, seed=0):
    return stats.zscore(np.random.default_rng(seed).normal(size=(rows, tumours)), axis=1)


def test_folds_are_balanced_and_each_repeat_is_its_own_draw():
    folds = draw_folds(23, 5, 3, seed=1)
    assert all(sorted(np.bincount(draw)) == [4, 4, 5, 5, 5] for draw in folds)
    assert len(np.unique(folds, axis=0)) == 3
    assert (folds[0] == draw_folds(23, 5, 1, seed=1)).all()
    assert (folds[0] != draw_folds(23, 5, 1, seed=2)).any()


def test_each_null_is_one_pathway_under_its_own_shuffle():
    scores, seen = np.arange(60.0).reshape(3, 20).T, []
    fit_nulls(lambda batch: seen.append(batch) or batch[0], scores, [np.zeros(3)], 30, seed=0)
    assert len(np.unique(seen[0], axis=1).T) == 30
    pathways, uses = np.unique(np.sort(seen[0], axis=0), axis=1, return_counts=True)
    assert (pathways == scores).all() and (uses == 10).all()


def test_nulls_do_not_depend_on_the_batch(monkeypatch):
    scores = standardised(3, 20).T
    whole = fit_nulls(lambda batch: batch[0], scores, [np.zeros(3)], 50, seed=0)
    monkeypatch.setattr("mudpath.models.nulls._CELLS_PER_BATCH", 7 * 20)
    assert (fit_nulls(lambda batch: batch[0], scores, [np.zeros(3)], 50, seed=0) == whole).all()


@pytest.mark.parametrize(
    ("signals", "asked", "expected"),
    [(0, None, 1000), (1, None, 6000), (4, None, 2000), (50, None, 1000), (1, 100, 100)],
)
def test_nulls_grow_only_while_their_number_holds_q_back(signals, asked, expected):
    observed = np.where(np.arange(300) < signals, 100, 0)
    null = fit_nulls(lambda batch: batch[0], standardised(300, 8).T, [observed], asked, seed=0)
    assert len(null) == expected


def test_p_counts_ties_and_the_observed():
    p = p_values(np.array([0.5, 0.2, -1]), np.array([0.1, 0.2 - 1e-15, 0.3]))
    assert p.tolist() == [0.25, 0.75, 1]


@pytest.mark.parametrize(("selected", "tumours"), [(1, 6), (5, 40), (30, 33)])
def test_refit_matches_the_textbook(selected, tumours):
    design, response = standardised(selected, tumours), standardised(1, tumours, 1)[0] + 3
    ours, expected = refitted(design, response), LeastSquares(design.T, response)
    np.testing.assert_allclose(ours.coefficients, expected.coefficients, rtol=1e-8)
    np.testing.assert_allclose(ours.p, expected.p, rtol=1e-8)


def test_refit_leaves_out_what_earlier_predictors_determine():
    design, response = standardised(5, 30), standardised(1, 30, 1)[0]
    design[2], design[4] = stats.zscore(design[0] - 2 * design[1]), -design[3]
    ours, expected = refitted(design, response), LeastSquares(design[[0, 1, 3]].T, response)
    assert np.isnan(ours.coefficients[[2, 4]]).all() and np.isnan(ours.p[[2, 4]]).all()
    np.testing.assert_allclose(ours.p[[0, 1, 3]], expected.p)


def test_a_saturated_refit_has_coefficients_but_no_p():
    design, response = standardised(12, 10), standardised(1, 10, 1)[0]
    ours = refitted(design, response)
    np.testing.assert_allclose(np.nan_to_num(ours.coefficients) @ design, response, atol=1e-9)
    assert ours.residual_df == 0 and np.isnan(ours.p).all()


def test_an_exact_fit_has_a_finite_weight():
    design = standardised(1, 400)
    assert 0 < refitted(design, design[0]).p[0] < 1e-100


@pytest.mark.parametrize("seed", range(5))
def test_rank_sum_matches_scipy_without_ties(seed):
    random = np.random.default_rng(seed)
    group = np.arange(90) < 30
    values = random.normal(size=90) + 0.3 * group
    expected = [
        stats.mannwhitneyu(values[group], values[~group], alternative=side).pvalue
        for side in ("less", "greater")
    ]
    np.testing.assert_allclose(rank_sum_tails(values, group), expected, rtol=0.05)


def test_rank_sum_of_two_values_is_fishers_exact_test():
    values, group = np.repeat([1, 0, 1, 0], [3, 2, 4, 60]), np.arange(69) < 5
    expected = [stats.fisher_exact([[3, 2], [4, 60]], side).pvalue for side in ("less", "greater")]
    np.testing.assert_allclose(rank_sum_tails(values, group), expected)
    assert rank_sum_tails(np.zeros(69), group) == (1, 1)


def test_known_drivers_gain_nothing_from_being_mutations():
    random, is_mutation = np.random.default_rng(0), np.arange(500) < 50
    weights = pd.DataFrame({"alteration": np.where(is_mutation, "mutation", "cnv")})
    weights["known_driver"] = np.isin(range(500), range(35, 65))
    rows = []
    for _ in range(400):
        selected = random.random(500) < np.where(is_mutation, 0.8, 0.1)
        rows.append(known_driver_enrichment(weights.assign(weight=selected * random.random(500))))
    found = pd.concat(rows)
    assert 0.025 <= (found["p"] <= 0.05).mean() <= 0.075
    assert found["auc"].mean() == pytest.approx(0.5, abs=0.01)


def test_rank_sum_keeps_its_level_when_most_values_tie():
    values = np.append([1.0, 2, 3, 4], np.zeros(56))
    pairs = combinations(range(60), 2)
    high = np.array([rank_sum_tails(values, np.isin(range(60), pair))[1] for pair in pairs])
    for level in (0.01, 0.05, 0.1):
        assert (high <= level).mean() <= level


def test_error_quantiles_are_smooth_and_stop_short_of_the_worst_tumours():
    residuals = standardised(2, 30).T[None]
    levels, half_widths = summarise_errors(residuals, np.array([-0.2, 0.9]))
    assert levels.tolist() == [0.5, 0.8, 0.9]
    expected = hdquantiles(abs(residuals[0]), levels, axis=0).T
    np.testing.assert_allclose(half_widths, expected * [[1], [np.exp(6 / 30)]])


def test_null_fits_keep_strata_apart_and_flip_hypermutators():
    scores, seen = np.arange(12.0)[:, None], []
    strata = np.array([0, 1, -1] * 4)

    def record(batch):
        seen.append(batch)
        return batch[0]

    fit_nulls(record, scores, [np.zeros(1)], 200, 0, strata, strata < 0)
    for stratum in (0, 1):
        dealt = seen[0][strata == stratum]
        assert (np.sort(dealt, axis=0) == scores[strata == stratum]).all()
        assert len(set(dealt[0])) == 4
    own = scores[strata < 0, 0]
    assert set(seen[0][2]) == {*own, *(2 * scores.mean() - own)}
