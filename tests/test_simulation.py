import numpy as np
import pandas as pd
import pytest

import mudpath


def test_one_seed_gives_one_cohort_in_any_order_of_asking():
    first, second, other = (
        mudpath.simulate(tumours=20, genes=300, seed=seed) for seed in (1, 1, 2)
    )
    expression = first.expression
    pd.testing.assert_frame_equal(second.mutations, first.mutations)
    pd.testing.assert_frame_equal(second.expression, expression)
    assert not other.mutations.equals(first.mutations)


def test_a_neutral_cohort_is_uneven_but_has_nothing_planted():
    cohort = mudpath.simulate(neutral=True, burden=40)
    calls, lengths = cohort.mutations, cohort.lengths.set_index("gene")["length"]
    burden = calls["Tumor_Sample_Barcode"].value_counts()
    assert cohort.truth.empty
    assert burden.median() == pytest.approx(40, rel=0.2) and burden.max() > 4 * burden.median()
    assert calls["Hugo_Symbol"].value_counts().corr(lengths) > 0.5
    assert (calls["Variant_Classification"] == "Silent").mean() == pytest.approx(0.25, abs=0.02)


def test_planted_mutations_move_their_pathways_expression():
    cohort = mudpath.simulate()
    harmful = cohort.mutations.query("Variant_Classification != 'Silent'")
    for row in cohort.truth.query(
        "planted == 'activity' and alteration == 'mutation'"
    ).itertuples():
        level = cohort.expression.loc[cohort.gene_sets[row.pathway]].mean()
        carries = level.index.isin(
            harmful.loc[harmful["Hugo_Symbol"] == row.gene, "Tumor_Sample_Barcode"]
        )
        shift = level[carries].mean() - level[~carries].mean()
        assert shift * np.sign(row.effect) > level.std()


@pytest.mark.parametrize("size", [{"tumours": 2, "genes": 150, "pathways": 9}, {"burden": 0}])
def test_the_smallest_cohorts_can_be_written(size, tmp_path):
    mudpath.simulate(**size).save(tmp_path)
    assert len(pd.read_csv(tmp_path / "truth.tsv", sep="\t")) > 3


@pytest.mark.parametrize("size", [{"tumours": 1}, {"genes": 10}, {"pathways": 3}, {"burden": -1}])
def test_smaller_ones_are_refused(size):
    with pytest.raises(mudpath.MudpathError, match=f"--{next(iter(size))}"):
        mudpath.simulate(**size)


def test_an_exclusive_pair_an_amplification_and_a_survival_effect_are_planted():
    cohort = mudpath.simulate(tumours=2000, genes=600, burden=0)
    genes = cohort.truth.groupby("planted")["gene"].agg(list)
    carriers = cohort.mutations.groupby("Hugo_Symbol")["Tumor_Sample_Barcode"].agg(set)
    first, second = carriers[genes["exclusive"]]
    assert len(first) == len(second) == 700 and not first & second
    assert cohort.driver_genes["gene"].tolist() == genes["amplification"]
    assert (cohort.copy_number.loc[genes["amplification"][0]] >= 1.5).mean() == pytest.approx(
        0.2, abs=0.005
    )
    clinical = cohort.clinical.assign(died=lambda rows: rows["status"] == "Dead")
    sums = clinical.groupby(clinical["sample"].isin(carriers[genes["survival"][0]]))
    rate = sums["died"].sum() / sums["survival"].sum()
    assert rate[True] / rate[False] == pytest.approx(3, rel=0.15)
