import re

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats

import mudpath
from mudpath.report.models.names import driver_names
from tests.models.impure_cohort import PASSENGERS, draw, fit, fitted, fitted_on_everything


def called(result):
    return set(driver_names(result.findings.drivers))


def test_true_causes_are_called_and_passengers_of_the_burden_are_not():
    names = called(fitted())
    assert {"TP53 mutation", "KEAP1 mutation", "loss of chromosome 3"} <= names
    assert "gain of 7p23.1 (EGFR)" in names
    drivers = fitted().drivers
    assert (
        stats.ks_1samp(
            drivers["p"][drivers["gene"].isin(PASSENGERS)], stats.uniform.cdf, alternative="greater"
        ).pvalue
        > 0.05
    )
    assert drivers["q"].is_monotonic_increasing and (drivers["q"] >= drivers["p"]).all()
    assert drivers["driver"].eq(drivers["q"] <= 0.1).all()


def test_a_chromosome_is_one_row_and_a_peak_keeps_its_gene():
    regions = fitted().drivers.query("alteration == 'cnv'").set_index("region")
    assert sorted(regions.index) == ["17p", "3", "7p", "7p23.1", "8q", "9p"]
    assert regions.loc["3", ["direction", "n_genes"]].tolist() == ["loss", 16]
    assert regions.loc["7p23.1", ["gene", "direction"]].tolist() == ["EGFR", "gain"]
    assert regions.loc["7p", "gene"] != "EGFR"
    listed = fit(draw(), cancer_genes=["BAP1", "EGFR", "TP53"]).drivers.set_index("region")
    assert listed.loc["3", ["gene", "cancer_genes"]].tolist() == ["BAP1", "BAP1"]
    assert "9p" not in listed.index


def test_each_driver_has_its_pathways_and_their_direction():
    result = fitted()
    drivers = result.drivers.set_index("gene")
    assert drivers.loc["KEAP1", "raises"].startswith("REDOX,CYCLE")
    assert result.drivers.query("region == '3'")["raises"].item().startswith("IMMUNE")
    assert "raises REDOX, CYCLE" in result.summary()
    assert set(result.effects["gene"]) == set(result.findings.drivers["gene"])
    redox = result.effects.query("gene == 'KEAP1'").iloc[0]
    scores = stats.norm.ppf((result.scores.loc["REDOX"].rank() - 0.5) / 200)
    carries = draw().mutations.loc["KEAP1"].eq(1).to_numpy()
    assert redox["effect"] == pytest.approx(
        scores[carries].mean() - scores[~carries].mean(), abs=0.1
    )


def test_the_summary_names_no_alteration_that_failed():
    result = fitted()
    failed = result.drivers.query("not driver and alteration == 'mutation'")["gene"]
    assert len(failed) > 50 and set(re.findall(r"\w+", result.summary())).isdisjoint(failed)


def test_without_bands_regions_are_groups_of_genes():
    result = fit(draw(), gene_table=None)
    assert any(re.fullmatch(r"loss of (C3..|BAP1) and 15 other genes", n) for n in called(result))
    assert "--gene-table" in result.summary()


def test_a_mutation_of_one_outlying_tumour_is_no_predictor_and_no_driver():
    cohort = draw()
    cohort.mutations.loc["LONE"] = 1 * (cohort.scores.columns == "T0005")
    cohort.scores["T0005"] += 30
    result = fit(cohort)
    assert "LONE" not in set(result.predictors["gene"])
    assert (
        result.inputs.query("name == 'LONE' and action == 'dropped'")["reason"].item()
        == "in under 3 tumours"
    )
    row = fit(cohort, min_tumours=1).drivers.set_index("gene").loc["LONE"]
    assert row["p"] >= 1 / 200 - 1e-12 and not row["driver"]


def test_fusions_and_features_are_predictors_and_drivers():
    result = fitted_on_everything()
    assert {"ALK fusion", "MLH1 me level"} <= called(result)
    assert result.drivers.set_index("gene").loc["ALK", "same_as"] == "EML4"
    assert result.drivers.set_index("gene").loc["MLH1 me", "lowers"].startswith("REPAIR")
    gain = (
        result.models.set_index("pathway")["r2_pred"]
        - fitted().models.set_index("pathway")["r2_pred"]
    )
    assert gain["GROWTH"] > 0.2 and gain["REPAIR"] > 0.5


def test_a_list_of_genes_does_not_limit_features():
    cohort = draw()
    result = fit(cohort, features=cohort.features, cancer_genes=["TP53"])
    assert result.predictors["gene"].tolist() == ["TP53", "MLH1 me", "cg001", "cg002"]


def test_copy_number_alone_fits_and_predicts():
    result, new = fit(draw(), mutations=None), draw(20, seed=1)
    assert "loss of chromosome 3" in called(result)
    assert result.decided["baseline"] == ["copy-number amplitude"]
    predicted = mudpath.predict(result, cnv=new.cnv).predictions.query("pathway == 'IMMUNE'")
    assert np.corrcoef(predicted["activity"], new.scores.loc["IMMUNE"])[0, 1] > 0.6


def test_every_backend_gives_one_table(backend):
    cohort = draw(40)
    inputs = {"scores": cohort.scores[:3], "cancer_genes": ["TP53", "KEAP1", "BAP1"], "folds": 3}
    expected, found = (fit(cohort, **inputs, backend=chosen) for chosen in ("numpy", backend))
    for table in ("drivers", "effects"):
        assert_frame_equal(getattr(found, table), getattr(expected, table), rtol=1e-4)


def test_shuffled_scores_have_no_drivers():
    cohort = draw()
    cohort.scores = pd.DataFrame(
        cohort.scores.sample(frac=1, axis=1, random_state=0).to_numpy(),
        cohort.scores.index,
        cohort.scores.columns,
    )
    result = fit(cohort)
    assert result.findings.drivers.empty and result.effects.empty
    assert "None of the 69 alterations tested" in result.summary()
