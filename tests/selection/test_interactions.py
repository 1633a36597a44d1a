import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bench.verification.exomes import CLASS, GENE, TUMOUR, Exomes
from mudpath.data import COPY_NUMBER, MUTATION, Panels


def pairs(found, level="gene"):
    table = found.interactions().query("level == @level")
    return table.set_axis([" ".join(sorted(pair)) for pair in zip(table.a, table.b, strict=True)])


def test_planted_pairs_are_found_and_burden_makes_none(drivers_of):
    exomes = Exomes(1, tumours=400)
    order, burden = exomes.random.permutation(400), exomes.maf[TUMOUR].value_counts()
    rank = burden.reindex(exomes.tumour_names, fill_value=0).rank(pct=True).to_numpy()
    heavy = [np.flatnonzero(exomes.random.random(400) < 0.8 * rank**2) for _ in range(2)]
    for gene, carriers in enumerate([order[:130], order[130:260], order[:50], *heavy], 10):
        exomes.plant(gene, carriers, suppressor=True)
    table = pairs(drivers_of(exomes.maf, tumours=exomes.tumour_names))
    assert table.loc["G0011 G0012", "q_exclusive"] < 1e-15
    assert table.loc["G0011 G0013", "q_together"] < 1e-15
    assert (
        table.loc["G0011 G0012", "odds_ratio"] < 0.1 < 10 < table.loc["G0011 G0013", "odds_ratio"]
    )
    carries = [np.isin(np.arange(400), carriers) for carriers in heavy]
    assert stats.pearsonr(*carries).pvalue < 1e-3 < 0.05 < table.loc["G0014 G0015", "p_together"]


@pytest.mark.parametrize("cause", ["strata", "panels"])
def test_cancer_types_and_panels_make_no_pair(drivers_of, cause):
    exomes = Exomes(2)
    tumours = exomes.tumour_names
    for gene in (10, 11):
        exomes.plant(gene, np.flatnonzero(exomes.random.random(150) < 0.5), suppressor=True)
    maf = exomes.maf
    maf = maf[~maf[GENE].isin(exomes.drivers) | maf[TUMOUR].isin(tumours[:150])]
    small = Panels(
        {"small": exomes.gene_names.drop(exomes.drivers)}, pd.Series("small", tumours[150:])
    )
    option = {"strata": pd.Series(np.repeat(["a", "b"], 150), tumours), "panels": {MUTATION: small}}
    naive, aware = (
        pairs(drivers_of(maf, tumours=tumours, **given)).loc["G0011 G0012"]
        for given in ({}, {cause: option[cause]})
    )
    assert naive["p_together"] < 1e-4 < 0.05 < aware["p_together"]
    assert aware["assayed"] == (150 if cause == "panels" else 300)


def test_a_mostly_deleted_gene_is_compared_only_where_copy_number_is_known(drivers_of):
    exomes = Exomes(4, tumours=200)
    exomes.plant(10, exomes.some(0.4), suppressor=True)
    exomes.plant(11, np.arange(5), suppressor=True)
    exomes.plant(12, exomes.some(0.4), suppressor=True)
    copies = pd.DataFrame(0.0, exomes.gene_names, exomes.tumour_names[:150])
    copies.iloc[11, 50:110] = copies.iloc[12, :2] = -2
    listed = pd.Series("suppressor", exomes.drivers)
    found = drivers_of(exomes.maf, None, exomes.tumour_names, {COPY_NUMBER: copies}, listed=listed)
    assert pairs(found).loc[["G0011 G0012", "G0011 G0013"], "assayed"].tolist() == [150, 200]


def test_neighbours_and_shared_genes_make_no_pair(drivers_of):
    exomes = Exomes(3, tumours=200)
    genes = ["CDKN2A", "CDKN2B", "CDK4", "MDM2", "RB1", "TP53", *exomes.gene_names]
    copies = pd.DataFrame(0.0, genes, exomes.tumour_names)
    copies.iloc[0, :90] = copies.iloc[1, :85] = -2
    copies.iloc[2, 100:140] = copies.iloc[3, 120:160] = 2
    copies.iloc[4, exomes.some(0.2)] = copies.iloc[5, exomes.some(0.2)] = -2
    sets = {"cycle": ["CDKN2A", "CDKN2B", "CDK4", "RB1"], "p53": ["CDKN2A", "MDM2", "TP53"]}
    found = drivers_of(exomes.maf, sets, exomes.tumour_names, {COPY_NUMBER: copies})
    table = pairs(found)
    assert table.loc["CDK4 CDKN2A", "q_exclusive"] < 1e-6
    assert "CDK4 MDM2" not in table.index and not table.index.str.contains("CDKN2B").any()
    between = pairs(found, "pathway").loc["cycle p53"]
    assert between[["shared", "neighbours"]].tolist() == ["CDKN2A", "CDKN2B,CDK4"]
    cycle, p53 = copies.loc["RB1"] != 0, (copies.loc[["TP53", "MDM2"]] != 0).any()
    assert between["observed"] == (cycle & p53).sum()


def test_a_neighbour_keeps_its_mutations_in_a_pair_of_pathways(drivers_of):
    exomes = Exomes(5, tumours=200)
    mutated = exomes.plant(10, np.arange(100, 180), suppressor=False)
    copies = pd.DataFrame(0.0, ["KRAS", "CDK4", *exomes.gene_names], exomes.tumour_names)
    copies.iloc[0, :10] = copies.iloc[1, :40] = 2
    maf, sets = exomes.maf.replace({GENE: {mutated: "KRAS"}}), {"ras": ["KRAS"], "cycle": ["CDK4"]}
    found = drivers_of(maf, sets, exomes.tumour_names, {COPY_NUMBER: copies})
    between = pairs(found, "pathway").loc["cycle ras"]
    assert between["neighbours"] == "KRAS"
    assert (
        between["tumours_a"]
        == maf.query(f"{GENE} == 'KRAS' and {CLASS} != 'Silent'")[TUMOUR].nunique()
    )
