"""What every specialist in these cancers knows."""

import pytest

import mudpath
from tests.comparison.cases import rows

SURVIVAL = ("OS.time", "OS")


def test_hpv_negative_tumours_alter_tp53_and_the_cell_cycle_more_often(data):
    found = rows(
        mudpath.compare(
            mutations=data / "tcga/HNSC/mutations.maf.gz",
            clinical=data / "tcga/pancan_subtypes.tsv",
            by="SUBTYPE",
            between=("HPV-", "HPV+"),
        )
    ).loc[["TP53", "cell-cycle"]]
    assert (found["lower"] > 1).all() and (found["q"] <= 0.05).all()


@pytest.mark.parametrize(
    ("cohort", "kind", "feature", "direction"),
    [("LGG", "mutations", "IDH1", -1), ("ACC", "expression", "HALLMARK_G2M_CHECKPOINT", 1)],
)
def test_the_leading_hazard_ratio(data, cohort, kind, feature, direction):
    inputs = {"mutations": data / f"tcga/{cohort}/mutations.maf.gz"}
    if kind == "expression":
        inputs = {
            "expression": data / f"tcga/{cohort}/expression.tsv.gz",
            "pathways": data / "pathways/h.all.v6.2.symbols.gmt",
        }
    result = mudpath.compare(clinical=data / "tcga/clinical.tsv.gz", survival=SURVIVAL, **inputs)
    best = list(result.findings.values())[-1].leading.iloc[0]
    assert best["feature"] == feature and best["effect"] ** direction > 3
