"""Scoring against a frozen cohort."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.special import ndtr, pdtr
from typer.testing import CliRunner

import mudpath
from mudpath import MudpathError
from mudpath.backends.interface import smoothing
from mudpath.backends.interface.scoring import level_scale
from mudpath.cli.main import app
from tests.report.geometry import faults

RANDOM = np.random.default_rng(0)
GENES, TUMOURS = [f"G{n}" for n in range(240)], [f"T{n:02}" for n in range(70)]
SETS = {f"set {n}": GENES[20 * n : 20 * n + 20] for n in range(6)}
ACTIVITY = np.repeat(RANDOM.normal(0, 0.5, (12, 70)), 20, axis=0) * (np.arange(240) < 120)[:, None]
MEANS = np.exp(RANDOM.uniform(0, 7, (240, 1)) + ACTIVITY + RANDOM.normal(0, 0.25, (240, 70)))
COUNTS = pd.DataFrame(RANDOM.poisson(MEANS), GENES, TUMOURS)
LOGGED = np.log2(0.37 * COUNTS + 1)
RUNS = {
    "gaussian": (LOGGED, {}),
    "unlogged": (0.37 * COUNTS, {}),
    "depth": (COUNTS, {}),
    "poisson": (COUNTS, {"kernel": "poisson"}),
    "none": (LOGGED, {"kernel": "none"}),
    **{method: (LOGGED, {"method": method}) for method in ("ssgsea", "zscore", "plage")},
}
METHODS = ["gaussian", "ssgsea", "zscore", "plage"]


def scored(run="gaussian", tumours=TUMOURS):
    expression, options = RUNS[run]
    return mudpath.score(expression[tumours], SETS, **options)


@pytest.mark.parametrize("run", RUNS)
def test_own_tumours_get_their_scores_back_from_the_file(run, tmp_path):
    cohort, expression = scored(run), RUNS[run][0]
    cohort.save(tmp_path, report=False)
    for tumours in (TUMOURS, ["T07"], ["T69", "T00"]):
        again = mudpath.score(expression[tumours][::-1], reference=tmp_path)
        np.testing.assert_allclose(again.scores[tumours], cohort.scores[tumours], atol=1e-9)
        ranks = (cohort.scores.round(10).rank(axis=1) - 0.5) / 0.7
        np.testing.assert_allclose(again.percentiles[tumours], ranks[tumours])


@pytest.mark.parametrize("run", ["gaussian", "poisson", "none", "ssgsea"])
def test_the_gpu_scores_as_the_cpu_does(device, run):
    cohort, new = scored(run, TUMOURS[2:8]), RUNS[run][0][TUMOURS[:3]]
    found, expected = (
        mudpath.score(new, reference=cohort, backend=b, any_scale=True) for b in (device, "numpy")
    )
    np.testing.assert_allclose(found.scores, expected.scores, atol=1e-9)


@settings(
    max_examples=25,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.integers(0, 10**6), st.integers(3, 40), st.sampled_from(["gaussian", "poisson", None]))
def test_new_values_get_their_place_by_the_formula(backend, seed, tumours, kernel):
    random = np.random.default_rng(seed)
    cohort = np.floor(random.lognormal(3, 1.5, (9, tumours))) + np.arange(tumours)
    new = np.floor(random.lognormal(3, 3, (9, 6))) - 500 * (kernel == "gaussian") * (
        np.arange(6) > 3
    )
    new[:, 0], scale = cohort[:, 0], level_scale(tumours)
    at, sources = new[:, :, None], cohort[:, None]
    if kernel == "gaussian":
        bandwidth = cohort.std(axis=1, ddof=1)[:, None, None] / 4
        table, expected = smoothing.gaussian(), ndtr((at - sources) / bandwidth)
    elif kernel == "poisson":
        table, expected = smoothing.poisson(max(new.max(), cohort.max())), pdtr(at, sources + 0.5)
    else:
        table, expected, scale = None, sources <= at, 1
    levels = backend.to_host(backend.kernel_cdf(cohort, table, lambda *_: None, new))
    np.testing.assert_allclose(levels / scale, expected.sum(axis=2), atol=1e-8)


@pytest.mark.parametrize("run", METHODS)
def test_new_tumours_score_much_as_they_would_with_the_cohort(run):
    cohort, new = scored(run, TUMOURS[5:]), LOGGED[TUMOURS[:5]]
    found = mudpath.score(new, reference=cohort).scores
    assert np.corrcoef(found.stack(), scored(run).scores[new.columns].stack())[0, 1] > 0.99


def test_the_highest_tumours_stay_high_where_alone_they_would_not():
    cohort = scored()
    highest = list(cohort.scores.loc["set 0"].nlargest(10).index)
    alone = scored(tumours=highest)
    assert abs(alone.scores.loc["set 0"].mean()) < 0.15 and "--reference" in alone.summary()
    assert "--reference" not in cohort.summary()
    assert mudpath.score(LOGGED[highest], reference=cohort).percentiles.loc["set 0"].min() > 85
    with pytest.raises(MudpathError, match="score --reference"):
        scored(tumours=highest[:1])


@pytest.mark.parametrize("run", [*METHODS, "depth"])
def test_missing_genes_leave_the_scale_as_it_is(run):
    cohort, missing = scored(run), {*GENES[::6], *GENES[100:112]}
    result = mudpath.score(RUNS[run][0].drop(list(missing)), reference=cohort)
    assert list(result.scores.index) == list(SETS)[:5]
    dropped = result.inputs.query("source == 'reference'")
    assert set(dropped["name"]) == {*missing, "set 5"}
    found, expected = result.scores, cohort.scores[:5]
    assert found.corrwith(expected, axis=1).min() > 0.95
    assert (found.std(axis=1) / expected.std(axis=1)).between(0.7, 1.15).all()
    assert ((found - expected).mean(axis=1) / expected.std(axis=1)).abs().max() < 0.15


@pytest.mark.parametrize(
    ("run", "new"),
    [
        ("gaussian", 0.37 * COUNTS),
        ("gaussian", LOGGED * np.log(2)),
        ("gaussian", LOGGED.sub(LOGGED.mean(axis=1), axis=0)),
        ("zscore", LOGGED + 2),
        ("plage", COUNTS),
        ("ssgsea", COUNTS),
        ("unlogged", LOGGED),
        ("unlogged", LOGGED - 3),
        ("depth", LOGGED),
        ("depth", COUNTS / COUNTS.sum() * 23_456.7),
        ("poisson", LOGGED),
    ],
)
def test_another_scale_is_refused(run, new):
    with pytest.raises(MudpathError, match=r"1 sample \(T03\) are not on the reference's scale"):
        mudpath.score(new[["T03"]], reference=scored(run))


def test_a_repeated_gene_keeps_the_row_that_the_cohort_kept(tmp_path):
    probes = pd.concat([LOGGED, LOGGED[:60].set_axis(TUMOURS[::-1], axis=1)[TUMOURS] * 0.99])
    (cohort := mudpath.score(probes, SETS)).save(tmp_path, report=False)
    alone = mudpath.score(probes[["T03"]], reference=tmp_path).scores
    np.testing.assert_allclose(alone, cohort.scores[["T03"]], atol=1e-9)


@pytest.mark.parametrize("method", ["gsva", "ssgsea"])
def test_counts_at_another_depth_are_the_same_scale(method):
    cohort = mudpath.score(COUNTS, SETS, method=method)
    deeper = mudpath.score(8 * COUNTS[["T03"]], reference=cohort).scores
    np.testing.assert_allclose(deeper, cohort.scores[["T03"]], atol=0.01)


def test_any_scale_scores_and_says_so():
    result = mudpath.score(LOGGED[["T03"]] + 2, reference=scored(), any_scale=True)
    assert "1 sample far from the reference" in result.summary()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"expression": LOGGED[:100]}, "100 of the reference's 240 genes"),
        ({"method": "plage"}, "--method plage cannot change a reference, which has gsva"),
        ({"pathways": {"set 0": GENES[5:30]}}, "none of these --pathways"),
        ({"reference": LOGGED}, "must be a reference.mudpath"),
        ({"reference": None}, "Give --pathways"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(MudpathError, match=message):
        mudpath.score(**{"expression": LOGGED, "reference": scored(), **options})


def test_pathways_choose_among_the_references():
    cohort, wanted = scored(), {"set 2": SETS["set 2"], "other": GENES[::9]}
    found = mudpath.score(LOGGED, wanted, reference=cohort)
    pd.testing.assert_frame_equal(found.scores, cohort.scores.loc[["set 2"]])
    assert list(found.pathways) == ["set 2"]


def test_the_command_and_its_report(tmp_path):
    scored().save(tmp_path / "cohort", report=False)
    LOGGED[["T03"]].to_csv(new := tmp_path / "new.tsv", sep="\t")
    arguments = [
        new,
        "--reference",
        tmp_path / "cohort/reference.mudpath",
        "--out",
        tmp_path / "out",
    ]
    ran = CliRunner().invoke(app, ["score", *map(str, arguments)])
    assert "T03, highest and lowest in the cohort" in ran.output
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert {"percentiles.tsv", "report.html"} <= written and "reference.mudpath" not in written
    assert faults(mudpath.score(new, reference=tmp_path / "cohort").figures["scores"]) == []
    assert "reference.mudpath" not in mudpath.score(LOGGED, SETS, no_reference=True).files()


@pytest.mark.parametrize("order", ["C", "F"])
def test_the_users_data_is_left_alone_and_may_change_afterwards(order):
    frame = pd.DataFrame(np.array(LOGGED, float, order=order), LOGGED.index, LOGGED.columns)
    sets = {"pair": [f"{GENES[0]} /// {GENES[1]}", *GENES[2:6]]}
    expected = mudpath.score(frame.copy(), sets).reference
    found = mudpath.score(frame, sets)
    assert frame.equals(LOGGED) and len(sets["pair"]) == 5 and "///" in sets["pair"][0]
    frame.iloc[:] = 0.0
    np.testing.assert_array_equal(found.reference.values, expected.values)
