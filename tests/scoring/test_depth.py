"""Scores of counts do not follow sequencing depth."""

import numpy as np
import pandas as pd
import pytest

import mudpath
from mudpath.data.log import InputLog
from mudpath.scoring.depth import depths, profile_of
from mudpath.scoring.expression import prepare

RANDOM = np.random.default_rng(3)
GENES = pd.Index([f"G{n}" for n in range(2000)])
DEPTH = RANDOM.permutation(np.geomspace(0.5, 2, 40))
LEVEL = np.sort(RANDOM.lognormal(6, 2, 2000))[:, None] * RANDOM.lognormal(0, 0.4, (2000, 40))
COUNTS = pd.DataFrame(RANDOM.poisson(LEVEL * DEPTH), GENES, [f"T{n}" for n in range(40)])
SETS = {f"level {n}": GENES[n : n + 50] for n in range(100, 2000, 100)}


def with_depth(expression, **options):
    result = mudpath.score(expression, SETS, backend="numpy", **options)
    correlations = np.corrcoef(result.scores, np.log(DEPTH))[-1, :-1]
    return np.median(np.abs(correlations)), result.run["settled"]["transform"]


@pytest.mark.parametrize(
    "expression",
    [COUNTS, COUNTS + RANDOM.uniform(size=COUNTS.shape), np.log2(COUNTS + 1).round(4)],
    ids=["whole", "estimated", "logged"],
)
@pytest.mark.parametrize("method", ["gsva", "zscore"])
def test_counts_are_corrected(expression, method):
    correlation, transform = with_depth(expression, method=method)
    assert transform == "depth"
    assert correlation < 0.2


def test_rs_scores_stay_reachable_and_normalised_values_are_left_alone():
    assert with_depth(COUNTS, method="zscore", transform="log2")[0] > 0.9
    assert with_depth(COUNTS, kernel="poisson")[1] == "none"
    assert with_depth(COUNTS / COUNTS.sum() * 1e6)[1] == "log2"
    assert with_depth(COUNTS / DEPTH)[1] == "log2"


def test_depth_is_the_median_of_ratios():
    counts = COUNTS[(COUNTS.min(axis=1) > 10)]
    logs = np.log(counts)
    expected = np.exp(logs.sub(logs.mean(axis=1), axis=0).median())
    values = counts.to_numpy(float)
    found = depths(values, counts.index, profile_of(values, counts.index))
    np.testing.assert_allclose(found, expected)
    np.testing.assert_allclose(found, DEPTH, rtol=0.05)


def test_a_sample_is_prepared_alike_alone_and_with_genes_missing():
    cohort = prepare(COUNTS, InputLog(), method="gsva", kernel="auto", transform="auto")
    one = COUNTS.to_numpy(float)[:, [7]]
    expected = pd.Series(cohort.values[:, 7], cohort.genes)
    alone = pd.Series(cohort.preparation.apply(one, GENES)[:, 0], GENES)
    assert alone[cohort.genes].equals(expected)
    half = pd.Series(cohort.preparation.apply(one[::2], GENES[::2])[:, 0], GENES[::2])
    assert (half - expected).abs().max() < 0.05
