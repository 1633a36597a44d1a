"""The rules of the greedy search, on cohorts small enough to work out by eye."""

import pandas as pd
import pytest

import mudpath
from mudpath.collaboration.groups import plateau

TUMOURS = [f"T{number:03}" for number in range(100)]


def search(covered, **options):
    """Each pathway covers the given tumours, spread over ten genes of its own."""
    rows = [
        (f"{name}{tumour % 10}X".upper(), TUMOURS[tumour], "Missense_Mutation")
        for name, tumours in covered.items()
        for tumour in tumours
    ]
    rows += [("OTHER", tumour, "Silent") for tumour in TUMOURS]
    maf = pd.DataFrame(
        rows, columns=["Hugo_Symbol", "Tumor_Sample_Barcode", "Variant_Classification"]
    )
    sets = {name: [f"{name}{gene}X".upper() for gene in range(10)] for name in covered}
    return mudpath.collaborate(maf, sets, **{"permutations": 1000, "backend": "numpy"} | options)


def test_steps_follow_coverage_and_stop_at_a_chance_overlap():
    covered = {"wide": range(60), "inner": range(40), "core": range(30), "apart": range(48, 100)}
    result = search(covered, unconstrained=True)
    steps = result.steps("all")
    assert steps["pathway"].tolist() == ["wide", "inner", "core"]
    assert steps["mcr"].tolist() == [0.6, 0.4, 0.3]
    assert steps["top_gene_rate"].tolist() == [0.06, 0.04, 0.03]
    assert steps[["p_uniform", "p_adjusted"]].isna().sum().tolist() == [1, 1]
    assert result.steps("all", "unconstrained")["step"].tolist() == [1, 2, 3]
    assert set(result.genes.query("in_group")["gene"].str[:-2]) == {"WIDE", "INNER", "CORE"}


def test_the_unconstrained_search_ignores_both_rules():
    result = search({"wide": range(60), "apart": range(55, 100)}, unconstrained=True)
    assert result.steps("all")["pathway"].tolist() == ["wide"]
    assert result.steps("all", "unconstrained")["mcr"].tolist() == [0.6, 0.05]


@pytest.mark.parametrize(("margin", "expected"), [(0.27, 2), (0.28, 1), (0.54, 1), (0.55, 0)])
def test_the_margin_is_inclusive(margin, expected):
    assert (
        len(search({"wide": range(60), "core": range(30)}, margin=margin).steps("all")) == expected
    )


def test_a_pathway_that_is_one_gene_cannot_lead():
    result = search({"single": [*range(0, 100, 10)] * 1, "spread": range(9)})
    assert result.steps("all")["pathway"].tolist() == ["spread"]


def test_equal_coverage_goes_to_the_better_enrichment_rank():
    result = search({"first": range(50), "second": [*range(50, 100)] * 2})
    assert result.enrichment["pathway"].tolist() == ["second", "first"]
    assert result.steps("all")["pathway"].tolist() == ["second"]


def test_no_group_and_one_candidate_give_empty_tables_with_their_columns():
    result = search({"tiny": range(3)})
    assert result.groups.empty and result.pairs.empty
    assert {"mcr", "p_adjusted"} <= set(result.groups) and "q_exclusive" in result.pairs
    assert "No group" in result.summary()


def test_too_few_permutations_are_not_read_as_chance():
    assert (
        "not tested against chance"
        in search({"wide": range(60), "core": range(30)}, permutations=50).summary()
    )


@pytest.mark.parametrize(
    ("tumours", "kept"), [([90], 1), ([90, 46, 24], 3), ([90, 48, 10, 9], 2), ([80, 40], 1)]
)
def test_the_plateau_ends_before_coverage_halves(tumours, kept):
    assert len(plateau(pd.DataFrame({"tumours": tumours}))) == kept
