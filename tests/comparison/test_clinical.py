"""Clinical columns as they come."""

import numpy as np
import pandas as pd
import pytest

import mudpath
from mudpath import MudpathError
from mudpath.data.labels import main_stages
from tests.comparison.cases import ACTIVITY, CLINICAL, COHORT, SURVIVAL, of_activity, rows


def coded(censored, event, name="event"):
    return CLINICAL.drop(columns="event").assign(
        **{name: np.where(CLINICAL["event"], event, censored)}
    )


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found.comparison, expected.comparison)


@pytest.mark.parametrize(
    "words",
    [
        ("0:LIVING", "1:DECEASED"),
        ("0:ALIVE OR DEAD TUMOR FREE", "1:DEAD WITH TUMOR"),
        ("DiseaseFree", "Recurred/Progressed"),
        ("Alive", "Dead"),
        ("NED", "DOD"),
        ("censored", "event"),
        (False, True),
        ("no", "Yes"),
        (0.0, 1.0),
    ],
)
def test_ways_to_write_an_event(words):
    assert_same(of_activity(coded(*words), survival=SURVIVAL), of_activity(survival=SURVIVAL))


@pytest.mark.parametrize(
    ("censored", "event", "name"),
    [
        (1, 2, "status"),
        (1, 0, "CNSR"),
        ("yes", "no", "is_alive"),
        ("1:LIVING", "0:DECEASED", "OS_STATUS"),
        ("A", "B", "state"),
    ],
)
def test_an_unclear_event_is_named_and_can_be_stated(censored, event, name):
    clinical = coded(censored, event, name)
    with pytest.raises(MudpathError, match=f"unclear .* '{name}' .* as in '{name}="):
        of_activity(clinical, survival=("time", name))
    stated = of_activity(clinical, survival=("time", f"{name}={event}"))
    assert_same(stated, of_activity(survival=SURVIVAL))


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        (
            {"time": [-3] + [5, 6, 7] * 53},
            {"survival": SURVIVAL},
            "'time' is negative .* T001 has -3",
        ),
        (
            {"time": [">60"] + [5, 6, 7] * 53},
            {"survival": SURVIVAL},
            "'time' must be a number.*T001",
        ),
        ({}, {"survival": ("event", "time")}, "other way round"),
        ({}, {"survival": ("time", "event=2")}, "no value 2"),
        ({}, {"survival": ("time", "vital")}, "'vital', which is not a column"),
        ({}, {"survival": SURVIVAL, "covariates": "event"}, "which --survival has too"),
        (
            {"time": CLINICAL["time"].where(CLINICAL["event"] == 1)},
            {"survival": SURVIVAL},
            "missing for 100% of the tumours without an event",
        ),
        ({"arm": "one"}, {"by": "arm"}, "has 1 value"),
        ({"arm": "[Not Available]"}, {"by": "arm"}, "missing for all 160"),
        ({"arm": [f"case {n}" for n in range(160)]}, {"by": "arm"}, "has 160 values"),
        ({}, {"by": "arm", "between": ("treated", "placebo")}, "only control, treated"),
        ({}, {"by": "arm", "between": ("treated", "TREATED")}, "two different groups"),
        ({"drug": CLINICAL["arm"]}, {"by": "arm", "covariates": "drug"}, "follows completely"),
        ({}, {"by": "arm", "survival": SURVIVAL}, "either --by"),
        ({}, {"survival": SURVIVAL, "between": ("a", "b")}, "--between takes"),
    ],
)
def test_refusals_name_the_cause(changes, options, message):
    with pytest.raises(MudpathError, match=message):
        of_activity(CLINICAL.assign(**changes), **options)


def test_tumours_without_a_value_are_counted_and_left_out():
    clinical = CLINICAL.astype(str)
    clinical.loc[:"T003", "time"] = "[Not Available]"
    clinical.loc["T004":"T005", "event"] = "[Discrepancy]"
    clinical.loc["T006", "age"] = "NA"
    result = of_activity(clinical, survival=SURVIVAL, covariates="age")
    assert_same(result, of_activity(CLINICAL[6:], survival=SURVIVAL, covariates="age"))
    for line in ("3 tumours with no time", "2 tumours with no event", "1 tumour with no age"):
        assert line in result.summary()
    dropped = result.inputs.query("kind == 'tumour' and action == 'dropped'")
    assert sorted(dropped["name"]) == list(CLINICAL.index[:6])
    assert set(result.comparison["n"]) == {154}


def test_case_and_substages_change_nothing():
    every_third = np.arange(160) % 3
    clinical = CLINICAL.assign(
        arm=CLINICAL["arm"].where(every_third > 0, CLINICAL["arm"].str.upper()),
        stage=(CLINICAL["stage"] + np.array(["", "A", "b1"])[every_third]).str.upper(),
    )
    for options in (
        {"by": "ARM", "covariates": "stage"},
        {"by": "stage"},
        {"by": "stage", "between": ("III,iv", "Stage I")},
    ):
        assert_same(of_activity(clinical, **options), of_activity(**options))
    late = CLINICAL["stage"].isin(["Stage III", "Stage IV"]).sum()
    assert of_activity(clinical, **options).decided["groups"]["Stage III or Stage IV"] == late


@pytest.mark.parametrize(
    ("name", "labels", "order"),
    [
        (
            "x",
            ["Stage IV", "Stage IA", "stage iii", "Stage X"],
            ["Stage I", "Stage III", "Stage IV"],
        ),
        ("STAGE", ["IIIB", "IA", "IV", "0"], ["Stage 0", "Stage I", "Stage III", "Stage IV"]),
        ("PATH_T_STAGE", ["pT3a", "T1mi", "T2", "TX"], ["T1", "T2", "T3"]),
        ("grade", ["G3", "G1", "G2", "High Grade"], ["G1", "G2", "G3"]),
        ("risk", ["High", "Low", "Intermediate"], ["Low", "Intermediate", "High"]),
        ("stage", ["Stage I", "Stage II", "Stage III", "Metastatic"], None),
        ("cluster", ["I", "II", "III"], None),
        ("group", ["G1", "G2", "G3"], None),
    ],
)
def test_what_counts_as_ordered(name, labels, order):
    stages = main_stages(pd.Series(labels, name=name))
    assert (None if stages is None else list(stages.cat.categories)) == order


def test_between_sets_the_direction():
    forward = rows(of_activity(by="arm", between=("treated", "control")))
    backward = rows(of_activity(by="arm", between=("control", "treated")))
    means = COHORT.groupby("arm")["up"].mean()
    assert forward["effect"]["up"] == pytest.approx(means["treated"] - means["control"])
    assert backward["effect"]["up"] == pytest.approx(-forward["effect"]["up"])
    assert forward["mean_a"]["up"] == backward["mean_b"]["up"] == pytest.approx(means["treated"])


def test_numbered_groups_are_a_number_until_marked():
    clinical = CLINICAL.assign(cluster=pd.factorize(CLINICAL["site"])[0] + 1)
    assert "--by cluster:categories" in of_activity(clinical, by="cluster").summary()
    marked = of_activity(clinical, by="cluster:categories").comparison
    np.testing.assert_allclose(marked["p"], of_activity(by="site").comparison["p"])


def test_cbioportal_patient_and_sample_files(tmp_path):
    patients = "P" + CLINICAL.index
    tables = {
        "sample": pd.DataFrame({"PATIENT_ID": patients, "SAMPLE_ID": CLINICAL.index}),
        "patient": pd.DataFrame(
            {
                "PATIENT_ID": patients,
                "OS_STATUS": coded("0:LIVING", "1:DECEASED")["event"],
                "OS_MONTHS": CLINICAL["time"],
            }
        ),
    }
    for name, table in tables.items():
        above = ("#" + "\t".join(["STRING"] * table.shape[1]) + "\n") * 4
        path = tmp_path / f"data_clinical_{name}.txt"
        path.write_text(above + table.to_csv(sep="\t", index=False))
    result = mudpath.compare(
        scores=COHORT[ACTIVITY].T, clinical=path, survival=("OS_MONTHS", "OS_STATUS")
    )
    assert_same(result, of_activity(survival=SURVIVAL))
