"""Exact tails of discrete distributions, for many tests at once.

A mid-p value counts half of the observed outcome. Its mean under the null is 1/2 however few the
outcomes are, so several can be combined without piling up their caution.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import betaln, gammaincc, gammaln

SMALLEST_P = 1e-300


def ragged(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For rows of these lengths laid end to end, each cell's row and its place in that row."""
    row = np.repeat(np.arange(len(lengths)), lengths)
    return row, np.arange(len(row)) - (np.cumsum(lengths) - lengths)[row]


def fisher_combination(p: np.ndarray) -> np.ndarray:
    """(tests,) from independent p-values (parts, tests)."""
    evidence = -np.log(np.maximum(p, SMALLEST_P)).sum(axis=0)
    return np.maximum(gammaincc(len(p), evidence), SMALLEST_P)


def beta_binomial_mid_p(
    successes: np.ndarray, trials: np.ndarray, share: float, correlation: float
) -> np.ndarray:
    """Of so many successes or more, where any two trials have this correlation."""
    a, b = share * (1 / correlation - 1), (1 - share) * (1 / correlation - 1)
    counts = np.arange(trials.max(initial=0) + 1)
    of_successes, of_failures = (gammaln(counts + c) - gammaln(counts + 1) for c in (a, b))
    of_trials = gammaln(counts + 1) - gammaln(counts + a + b) - betaln(a, b)

    def log_chance(test: np.ndarray, excess: np.ndarray) -> np.ndarray:
        n, k = trials[test], successes[test] + excess
        return of_trials[n] + of_successes[k] + of_failures[n - k]

    return _mid_p(trials - successes + 1, log_chance)


def few_sites_mid_p(sites: np.ndarray, draws: np.ndarray, diversity: np.ndarray) -> np.ndarray:
    """Of so few distinct sites, by Ewens's formula: the draw after i others repeats one of them
    with chance i / (i + diversity)."""
    p, tested = np.full(len(draws), 0.5), draws > 1
    sites, draws, diversity = sites[tested], draws[tested], diversity[tested]
    stirling, start = _log_stirling_rows(draws)
    log_total = gammaln(diversity + draws) - gammaln(diversity)
    log_diversity = np.log(diversity)

    def log_chance(test: np.ndarray, fewer: np.ndarray) -> np.ndarray:
        k = sites[test] - fewer
        return stirling[start[test] + k] + k * log_diversity[test] - log_total[test]

    p[tested] = _mid_p(sites, log_chance)
    return p


def _mid_p(
    outcomes: np.ndarray, log_chance: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> np.ndarray:
    test, step = ragged(outcomes)
    chance = np.exp(log_chance(test, step)) * np.where(step, 1, 0.5)
    return np.clip(np.bincount(test, chance, len(outcomes)), SMALLEST_P, 1)


def _log_stirling_rows(sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows of unsigned Stirling numbers of the first kind, end to end; where each size's starts."""
    wanted = np.bincount(sizes, minlength=2) > 0
    row = np.full(len(wanted), -np.inf)
    row[1], rows = 0, [np.empty(0)]
    for n in range(2, len(wanted)):
        row[1 : n + 1] = np.logaddexp(row[:n], np.log(n - 1) + row[1 : n + 1])
        if wanted[n]:
            rows.append(row[: n + 1].copy())
    lengths = wanted * np.arange(1, len(wanted) + 1)
    return np.concatenate(rows), (np.cumsum(lengths) - lengths)[sizes]
