import numpy as np
import pandas as pd
import pytest

from mudpath import MudpathError
from mudpath.collaboration.weights import covered_bases, impact_labels
from mudpath.data import DISRUPTIVE, MISSENSE, SILENT, Mutations
from mudpath.data.log import InputLog

GENES, TUMOURS = pd.Index(["A", "B", "C"]), pd.Index(["s", "t"])


def cohort(effects=(MISSENSE,) * 6, scores=np.nan, **fields):
    place = np.arange(len(effects))
    calls = {
        "gene": pd.Categorical.from_codes(place // 2 % 3, GENES),
        "tumour": pd.Categorical.from_codes(place % 2, TUMOURS),
        "effect": effects,
        "score": scores,
    }
    return Mutations(pd.DataFrame(calls), TUMOURS, GENES, **fields)


def test_impacts_without_a_column():
    assert impact_labels(cohort([SILENT, MISSENSE, DISRUPTIVE]), InputLog())[0].tolist() == [
        -1,
        2,
        5,
    ]


def test_mutation_assessor_is_clipped_and_its_errors_are_unscored():
    scores, log = [-1.5, 1.0, 6.5, 2125, np.nan, 0.1, 4], InputLog()
    mutations = cohort(
        [MISSENSE] * 5 + [DISRUPTIVE, SILENT],
        scores,
        impact_column="MA:FIS",
        is_mutation_assessor=True,
    )
    assert impact_labels(mutations, log)[0].tolist() == [0, 1, 5, 2, 2, 5, -1]
    assert log.table["name"].tolist() == ["B in t"]


def test_another_column_is_scaled_to_its_99th_percentile():
    mutations = cohort([MISSENSE] * 101, np.arange(101.0), impact_column="CADD")
    expected = np.minimum(np.arange(101) * 5 / 99, 5)
    np.testing.assert_allclose(impact_labels(mutations, InputLog())[0], expected)


def test_a_column_that_falls_with_harm_is_refused():
    with pytest.raises(MudpathError, match="PROVEAN"):
        impact_labels(cohort(scores=-np.arange(1.0, 7), impact_column="PROVEAN"), InputLog())


def test_each_source_of_lengths_yields_to_the_one_before():
    own = cohort(coding_lengths=pd.Series({"A": 30, "B": 60, "C": 90}))
    lengths = pd.Series({"A": 100, "B": 300, "Z": 1000})
    coverage = pd.DataFrame({"s": [10, 0, 70], "t": [20, 40, np.nan]}, ["A", "B", "Z"])

    def bases(mutations, *tables):
        return covered_bases(mutations, *tables, InputLog())[0].tolist()

    assert bases(cohort(), None, None) == [1500] * 6
    assert bases(own, None, None) == [30, 30, 60, 60, 90, 90]
    assert bases(own, lengths, None) == [100, 100, 300, 300, 300, 300]
    assert bases(own, None, coverage) == [10, 20, 40, 40, 40, 40]
    assert bases(own, pd.Series({"A": 5, "C": 900}), coverage) == [10, 20, 40, 40, 900, 900]


def test_lengths_of_other_genes_are_refused():
    with pytest.raises(MudpathError, match=r"ENSG01.*A, B, C"):
        covered_bases(cohort(), pd.Series({"ENSG01": 100}), None, InputLog())
