"""Against `coxph`, `lm`, `glm`, `fisher.test` and `survfit`; frozen/make.R has the commands."""

import numpy as np
import pandas as pd
import pytest

from mudpath.stats.regression.cox import kaplan_meier
from tests.comparison.cases import COHORT, FROZEN, SURVIVAL, of_both, rows

EXPECTED = pd.read_csv(FROZEN / "expected.tsv", sep="\t", index_col=["case", "feature"])
INTERVAL = ["effect", "lower", "upper"]
CASES = {
    "survival": {"survival": SURVIVAL},
    "adjusted survival": {"survival": SURVIVAL, "covariates": "age,stage,arm"},
    "stratified survival": {"survival": SURVIVAL, "covariates": "age", "strata": "site"},
    "two groups": {"by": "arm"},
    "adjusted groups": {"by": "arm", "covariates": "age,site"},
    "stratified groups": {"by": "arm", "strata": "site"},
    "number": {"by": "age", "covariates": "arm"},
    "ordered": {"by": "stage", "covariates": "age"},
    "west against the rest": {"by": "site", "between": ("west", "rest"), "covariates": "age"},
}


@pytest.mark.parametrize("case", CASES)
def test_effects_intervals_and_p(case):
    expected, found = EXPECTED.loc[case], rows(of_both(**CASES[case]))
    usual, rare = expected.drop("RARE"), expected.loc["RARE"]
    np.testing.assert_allclose(found.loc[usual.index, INTERVAL], usual[INTERVAL], atol=1e-4)
    np.testing.assert_allclose(found.loc[usual.index, "p"], usual["p"], rtol=1e-3)
    assert found.loc["RARE", "test"] == ("exact" if case == "two groups" else "permutation")
    if found.loc["RARE", "interval"] == "penalised":
        assert abs(np.log(rare["effect"])) > 10  # R's has run away.
    elif "survival" in case:
        assert found.loc["RARE", "effect"] == pytest.approx(rare["effect"], abs=1e-4)
    else:  # R interpolates the profile.
        np.testing.assert_allclose(found.loc["RARE", INTERVAL].tolist(), rare[INTERVAL], rtol=2e-3)
    if case == "two groups":
        assert found.loc["RARE", "p"] == pytest.approx(rare["p"])


def test_several_groups_have_one_test_and_an_effect_each():
    result = of_both(by="site", covariates="age")
    overall = EXPECTED.loc["several groups"].drop("RARE")
    np.testing.assert_allclose(rows(result).loc[overall.index, "p"], overall["p"], rtol=1e-3)
    west = result.group_effects.query("group == 'west'").set_index("feature").loc[overall.index]
    expected = EXPECTED.loc["west against the rest"].loc[overall.index]
    np.testing.assert_allclose(west[INTERVAL], expected[INTERVAL], atol=1e-4)
    assert rows(result).loc["down", ["group", "effect"]].tolist() == [
        "west",
        west["effect"]["down"],
    ]


def test_kaplan_meier():
    expected = pd.read_csv(FROZEN / "curve.tsv", sep="\t")
    times, share, error = kaplan_meier(COHORT["time"].to_numpy(), COHORT["event"].to_numpy())
    at_events = np.isin(times, expected["time"])
    np.testing.assert_allclose(share[at_events], expected["surv"], atol=1e-7)
    lower = share * np.exp(-1.959964 * error)
    np.testing.assert_allclose(lower[at_events], expected["lower"].fillna(0), atol=1e-6)
