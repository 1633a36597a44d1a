import numpy as np
import pandas as pd
import pytest

from mudpath.errors import MudpathError
from mudpath.stats.covariates import Covariate, code_covariates, design

CLINICAL = pd.DataFrame(
    {
        "Purity": [0.2, 0.5, np.nan, 0.9, 0.4, 0.6, 0.7, 0.3, 0.8],
        "group": ["II", "I", "ii ", "II", "I", "I", "II", "IV", None],
        "batch": [1.0, 1, 1, 2, 2, 2, 2, 2, np.nan],
    },
    index=list("abcdefghi"),
)


def test_numbers_stay_and_categories_become_indicators_against_the_commonest():
    covariates = code_covariates(CLINICAL, ["purity", "group"])
    assert covariates == [Covariate("Purity"), Covariate("group", ("II", "I"))]
    coded = design(covariates, CLINICAL)
    assert list(coded) == ["Purity", "group=I"]
    np.testing.assert_array_equal(coded["Purity"], CLINICAL["Purity"])
    np.testing.assert_array_equal(coded["group=I"], [0, 1, 0, 0, 1, 1, 0, np.nan, np.nan])


def test_the_coding_does_not_depend_on_the_order_of_tumours():
    tied = pd.DataFrame({"sex": ["m", "F", "M", "f", "M", "F"]})
    assert code_covariates(tied, ["sex"]) == code_covariates(tied[::-1], ["sex"])


def test_numbered_batches_are_categories_on_request_however_new_tumours_spell_them():
    assert code_covariates(CLINICAL, ["batch"]) == [Covariate("batch")]
    covariates = code_covariates(CLINICAL, ["batch:categories"])
    assert covariates == [Covariate("batch", ("2", "1"))]
    new = design(covariates, pd.DataFrame({"batch": ["1", "2.0", "3"]}))
    np.testing.assert_array_equal(new["batch=1"], [1, 0, np.nan])


def test_new_tumours_may_lack_a_column_or_spell_it_in_another_case():
    covariates = code_covariates(CLINICAL, ["Purity", "group"])
    new = design(covariates, pd.DataFrame({"GROUP": ["i"]}))
    np.testing.assert_array_equal(new, [[np.nan, 1]])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([*map(str, range(40, 60)), ">89"], "is a number, but has >89 for 20"),
        ([f"patient {number}" for number in range(20)], "too many for categories"),
        (["I"] * 9 + ["II"], "does not vary"),
        ([0.5] * 5, "does not vary"),
        ([np.nan] * 5, "is missing in all"),
    ],
)
def test_a_column_that_cannot_be_a_covariate_is_refused(values, message):
    with pytest.raises(MudpathError, match=message):
        code_covariates(pd.DataFrame({"x": values}), ["x"])


def test_an_unknown_column_is_refused_with_those_that_exist():
    with pytest.raises(MudpathError, match=r"'age'.*Purity, group, batch"):
        code_covariates(CLINICAL, ["age"])


def test_stages_count_by_their_main_stage_in_new_tumours_too():
    stages = ["Stage IA", "Stage IB", "Stage I", "stage i", "Stage IIA", "Stage IIB", "Stage II"]
    covariates = code_covariates(pd.DataFrame({"stage": [*stages, "Stage X"]}), ["stage"])
    assert covariates == [Covariate("stage", ("Stage I", "Stage II"), is_stage=True)]
    new = design(covariates, pd.DataFrame({"stage": ["IIC", "Stage IA2", "Stage IV", "X", None]}))
    np.testing.assert_array_equal(new["stage=Stage II"], [1, 0, np.nan, np.nan, np.nan])
