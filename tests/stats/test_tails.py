from functools import reduce

import numpy as np
from scipy import stats

from mudpath.stats.overlap import Overlaps
from mudpath.stats.tails import beta_binomial_mid_p, few_sites_mid_p, fisher_combination


def test_beta_binomial_and_fisher_agree_with_scipy():
    successes, trials = np.array([0, 0, 3, 40, 300]), np.array([0, 5, 5, 60, 900])
    null = stats.betabinom(trials, 0.13 * 49, 0.87 * 49)
    beyond = [null.pmf(np.arange(901)[:, None])[k + 1 :, i].sum() for i, k in enumerate(successes)]
    found = beta_binomial_mid_p(successes, trials, 0.13, 0.02)
    np.testing.assert_allclose(found, beyond + null.pmf(successes) / 2, rtol=1e-8)
    np.testing.assert_allclose(fisher_combination(found[:, None]), stats.combine_pvalues(found)[1])


def test_few_sites_is_a_sum_of_independent_repeats():
    sites, draws = np.array([0, 1, 2, 1, 9, 40]), np.array([0, 1, 2, 7, 12, 90])
    diversity = np.array([50, 50, 9.5, 200, 30, 400])
    expected = []
    for distinct, total, theta in zip(sites, draws, diversity, strict=True):
        steps = ([theta / (i + theta), i / (i + theta)] for i in range(total))
        repeats = reduce(np.convolve, steps, np.ones(1))[total - distinct :]
        expected.append(repeats.sum() - repeats[0] / 2)
    np.testing.assert_allclose(few_sites_mid_p(sites, draws, diversity), expected, rtol=1e-8)


def test_overlaps_are_convolved_hypergeometrics():
    random = np.random.default_rng(0)
    total = random.integers(1, 120, (40, 4))
    first, second = random.integers(total + 1, size=(2, 40, 4))
    least, most = np.maximum(first + second - total, 0), np.minimum(first, second)
    both = random.integers(least, most + 1)
    both[0], both[1] = least[0], most[1]
    overlaps = Overlaps(total, first, second, both)
    found = np.array([*overlaps.tails(), *overlaps.smallest_p(), overlaps.expected]).T
    for pair, observed in enumerate(both.sum(axis=1)):
        parts = stats.hypergeom.pmf(np.arange(121)[:, None], total[pair], first[pair], second[pair])
        chance = reduce(np.convolve, parts.T)
        tails = chance[observed:].sum(), chance[: observed + 1].sum(), chance[observed]
        extremes = chance[most[pair].sum()], chance[least[pair].sum()]
        mean = chance @ np.arange(len(chance))
        np.testing.assert_allclose(found[pair], [*tails, *extremes, mean], rtol=1e-8)


def test_one_stratum_gives_the_plain_odds_ratio():
    overlaps = Overlaps(*np.array([100, 30, 20, 12])[:, None, None])
    np.testing.assert_allclose(overlaps.odds_ratio, 12 * 62 / (18 * 8))
