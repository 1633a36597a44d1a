"""Burden, assays and the tumours that each kind of feature is compared in."""

import numpy as np
import pandas as pd
import pytest

import mudpath
from tests.comparison.cases import ACTIVITY, CLINICAL, COHORT, IN_TREATED, SURVIVAL, of_both, rows


def calls(mutated, passengers):
    """A MAF in which each tumour has its drivers, and so many genes of its own besides."""
    random = np.random.default_rng(0)
    pairs = [(tumour, gene) for gene in mutated for tumour in mutated.index[mutated[gene] > 0]]
    for tumour, count in zip(mutated.index, passengers, strict=True):
        pairs += [(tumour, f"G{gene}") for gene in random.choice(20_000, count, replace=False)]
    maf = pd.DataFrame(pairs, columns=["Tumor_Sample_Barcode", "Hugo_Symbol"])
    return maf.assign(Variant_Classification="Missense_Mutation")


def compared(mutated, passengers, **options):
    return mudpath.compare(
        mutations=calls(mutated, passengers),
        driver_genes=list(mutated),
        clinical=CLINICAL.reset_index(),
        **options,
    )


def test_a_gene_that_follows_burden_is_no_finding_by_default():
    random = np.random.default_rng(1)
    burden = np.exp(2.5 + 1.2 * (CLINICAL["arm"] == "treated") + random.normal(0, 0.6, 160))
    mutated = pd.DataFrame({"LONG": 1 * (random.random(160) < burden / 70)})
    adjusted, crude = (
        rows(compared(mutated, burden.astype(int), by="arm", ignore_burden=ignore)).loc["LONG"]
        for ignore in (False, True)
    )
    assert crude["p"] < 1e-4 and adjusted["p"] > 0.05


def test_one_long_lived_hypermutator_makes_no_gene_protective():
    survivor = CLINICAL.query("event == 0")["time"].idxmax()
    passengers = np.clip(45 - CLINICAL["time"], 20, 40) + np.arange(160) % 9
    mutated = COHORT[["RARE"]].copy()
    usual = rows(compared(mutated, passengers, survival=SURVIVAL))["effect"]["RARE"]
    mutated.loc[survivor], passengers[survivor] = 1, 5000
    found = rows(compared(mutated, passengers, survival=SURVIVAL))["effect"]["RARE"]
    assert found == pytest.approx(usual, rel=0.2)


def test_a_tumour_that_was_not_assayed_is_not_counted_as_unaltered():
    assayed = CLINICAL.index[:100]
    genes = ["MYC", *(f"G{number}" for number in range(200))]
    cnv = pd.DataFrame(np.resize([0, 0, 1, -1, 0, 0, 0], (201, 100)), genes, assayed)
    cnv.loc["MYC"] = 2 * COHORT["COMMON"][:100]
    found = rows(compared(COHORT[["PLAIN"]], [9] * 160, cnv=cnv, by="arm"))
    expected = rows(of_both(CLINICAL[:100], by="arm")).loc["COMMON"]
    assert (found["n"]["MYC"], found["n"]["myc"], found["n"]["PLAIN"]) == (100, 100, 160)
    assert found["effect"]["MYC"] == pytest.approx(expected["effect"])


def test_each_kind_keeps_all_its_own_tumours():
    result = mudpath.compare(
        scores=COHORT[ACTIVITY][:90].T,
        mutations=calls(COHORT[["COMMON"]][40:], [9] * 120),
        driver_genes=["COMMON"],
        clinical=CLINICAL.reset_index(),
        by="arm",
    )
    assert rows(result)["n"][["up", "COMMON"]].tolist() == [90, 120]
    assert "in 90 tumours" in result.summary()


def test_a_pathway_is_altered_where_any_driver_is_and_repeats_are_folded():
    mutated = COHORT[["COMMON", "RARE"]].assign(COMMON=IN_TREATED, TWIN=IN_TREATED)
    found = rows(of_both(mutated=mutated, by="arm"))
    assert found["altered"]["first two"] == mutated.any(axis=1).sum()
    assert sorted(found["like"][["COMMON", "TWIN"]]) in (["", "COMMON"], ["", "TWIN"])


def test_a_cohort_without_drivers_says_so():
    result = mudpath.compare(
        mutations=calls(COHORT[[]], [9] * 160), clinical=CLINICAL.reset_index(), by="site"
    )
    assert result.comparison.empty and "nothing to test" in result.summary()
    assert not result.figures
