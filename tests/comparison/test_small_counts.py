"""Few carriers, few events, and features that separate the groups."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

import mudpath
from mudpath.comparison import association
from mudpath.comparison.outcome import Outcome
from mudpath.machine import Machine
from mudpath.options.declaration import Options
from mudpath.stats.regression.shuffles import fisher_p
from tests.comparison.cases import CLINICAL, COHORT, SURVIVAL, of_activity, of_both, rows


def run_tests(features, outcome, covariates, are_alterations=True, threads=1):
    machine = Machine(Options(backend="numpy", threads=threads))
    return association.Tester(are_alterations, machine, 1, 2000)(features, outcome, covariates)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 30), min_size=4, max_size=4).filter(sum))
def test_fisher(cells):
    feature, group = np.repeat([1.0, 1, 0, 0], cells), np.repeat([True, False] * 2, cells)
    expected = stats.fisher_exact(np.reshape(cells, (2, 2))).pvalue
    assert fisher_p(feature[None], group)[0] == pytest.approx(expected)


def test_shuffles_come_to_the_exact_p_of_a_small_cohort():
    clinical = CLINICAL[:12].assign(arm=["b"] * 4 + ["a"] * 8)
    values = COHORT["up"][:12].to_numpy() + np.repeat([1.2, 0], [4, 8])
    gaps = [abs(values[list(some)].mean() - values.mean()) for some in combinations(range(12), 4)]
    exact = np.mean(np.array(gaps) >= gaps[0] - 1e-12)
    scores = pd.DataFrame([values], ["up"], clinical.index)
    found = rows(of_activity(clinical, scores, by="arm")).loc["up"]
    assert found["test"] == "permutation"
    assert found["p"] == pytest.approx(exact, abs=3 * np.sqrt(exact / found["shuffles"]))


def test_a_gene_that_separates_the_groups_gets_the_penalised_profile():
    in_arm = (CLINICAL["arm"] == "treated").to_numpy()
    mutated = COHORT[["COMMON", "PLAIN"]].assign(ONLY=1 * (in_arm & (np.cumsum(in_arm) <= 7)))

    def height(effect):
        def loss(constant):
            odds = constant + effect * in_arm
            return np.sum(np.logaddexp(0, odds) - mutated["ONLY"] * odds)

        return effect / 2 - np.logaddexp(0, effect) - optimize.minimize_scalar(loss).fun

    best = optimize.minimize_scalar(lambda effect: -height(effect))
    ends = [
        optimize.brentq(lambda effect: height(effect) + best.fun + 1.920729, best.x, end)
        for end in (-5, 15)
    ]
    found = rows(of_both(mutated=mutated, by="arm")).loc["ONLY"]
    assert found["interval"] == "penalised"
    np.testing.assert_allclose(
        found[["effect", "lower", "upper"]].tolist(), np.exp([best.x, *ends]), rtol=1e-3
    )


def test_carriers_without_an_event_get_a_finite_hazard_ratio():
    longest = CLINICAL.query("event == 0")["time"].nlargest(8).index
    mutated = COHORT[["COMMON", "PLAIN"]].assign(SPARED=1 * COHORT.index.isin(longest))
    result = of_both(mutated=mutated, survival=SURVIVAL, covariates="age")
    found = rows(result).loc["SPARED"]
    assert 0 < found["lower"] < found["effect"] < found["upper"] < 0.5
    assert (found["interval"], found["altered_events"]) == ("penalised", 0)
    assert found["p"] < 0.001
    assert "shrunk" in result.summary()


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(8, 40), st.booleans(), st.booleans())
def test_every_estimate_is_finite_and_inside_its_interval(seed, tumours, survival, binary):
    random = np.random.default_rng(seed)
    order = np.arange(tumours)
    flags = random.permutation(order) < random.integers(4, tumours - 2)
    features = np.array([order, flags, ~flags, *random.normal(size=(3, tumours))], float)
    outcome = Outcome("two groups", "arm", pd.Series(1 * flags), ("a", "b"))
    if survival:
        outcome = Outcome("survival", "time", pd.Series(order // 2), events=pd.Series(flags))
    if binary:
        features = 1.0 * (features > features.mean(axis=1, keepdims=True))
    table = run_tests(features, outcome, random.lognormal(size=(tumours, seed % 3)), binary)
    assert len(table) and np.isfinite(table[["effect", "lower", "upper"]]).all(axis=None)
    assert ((table["lower"] <= table["effect"]) & (table["effect"] <= table["upper"])).all()
    assert table["p"].between(0, 1).all()


def test_five_carriers_that_follow_a_confounder_are_not_findings():
    random = np.random.default_rng(0)
    age = random.normal(size=200)
    death = random.exponential(np.exp(-age))
    outcome = Outcome(
        "survival", "time", pd.Series(np.minimum(death, 0.15)), events=pd.Series(death < 0.15)
    )
    rank = (1.5 * age + random.logistic(size=(500, 200))).argsort().argsort()
    adjusted, crude = (
        run_tests(1.0 * (rank >= 195), outcome, covariates)["p"]
        for covariates in (age[:, None], np.empty((200, 0)))
    )
    assert (adjusted <= 0.05).mean() < 0.075 and (crude <= 0.05).mean() > 0.2


def test_one_seed_gives_one_answer_on_any_threads_and_row_order():
    options = {"survival": SURVIVAL, "covariates": "age"}
    first = of_both(threads=1, **options).comparison
    pd.testing.assert_frame_equal(first, of_both(CLINICAL[::-1], threads=3, **options).comparison)
    assert not first["p"].equals(of_both(seed=1, **options).comparison["p"])


def test_too_few_shuffles_are_named_as_the_cause():
    clinical = CLINICAL[:30].assign(arm=["b"] * 6 + ["a"] * 24)
    scores = COHORT[["up"]][:30].T + np.repeat([9, 0], [6, 24])
    assert (
        "raise --permutations" in of_activity(clinical, scores, by="arm", permutations=9).summary()
    )
    assert rows(of_activity(clinical, scores, by="arm"))["q"].min() < 0.001


def test_groups_too_small_for_any_finding_say_so():
    result = of_activity(CLINICAL[:6].assign(arm=list("aaabbb")), by="arm")
    assert "no p can be below about 0.1." in result.summary()


def test_too_few_events_are_refused():
    with pytest.raises(mudpath.MudpathError, match="'event' has 2 events"):
        of_activity(CLINICAL.assign(event=[1, 1] + [0] * 158), survival=SURVIVAL)
