"""What all public functions and their results have in common."""

import json

import numpy as np
import pandas as pd
import pytest

import mudpath
from mudpath.backends.cpu import NumpyBackend
from mudpath.data import COPY_NUMBER, MUTATION, Alterations, Panels
from mudpath.data.gaps import fill_gaps
from mudpath.data.log import InputLog
from mudpath.io.reader import Reader

COHORT = mudpath.simulate(tumours=60, genes=300, pathways=10)


@pytest.fixture(scope="module")
def fitted():
    return mudpath.fit(COHORT.expression, COHORT.mutations, COHORT.gene_sets, null_fits=0, folds=3)


def test_a_result_is_saved_at_home_and_records_no_sample(fitted, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    samples = COHORT.subtypes["sample"].tolist()
    mudpath.predict(fitted, COHORT.mutations, samples=samples).save("~/out", report=False)
    record = (tmp_path / "out/run.json").read_text()
    assert json.loads(record)["options"]["samples"] == "<list>" and samples[0] not in record


def test_a_panel_is_any_collection_of_names_and_never_a_download(fitted):
    genes = [*COHORT.lengths["gene"][:200], "hgnc:11998"]
    listed, keys = (
        mudpath.predict(fitted, COHORT.mutations, panel=panel).predictions
        for panel in (genes, dict.fromkeys(genes).keys())
    )
    pd.testing.assert_frame_equal(listed, keys)


def test_the_record_names_only_a_backend_that_was_used(fitted):
    backend = NumpyBackend(1)
    backend.name = "other"
    assert mudpath.predict(fitted, COHORT.mutations, backend=backend).run["backend"] == "numpy"
    scored = mudpath.score(COHORT.expression, COHORT.gene_sets, backend=backend)
    assert scored.run["backend"] == "other"


def test_a_gap_in_discrete_calls_gets_a_call():
    calls = pd.DataFrame([[0, 0, 0, 1, 1, 1, np.nan]], index=["TP53"])
    assert fill_gaps(calls, COPY_NUMBER, "copy number", InputLog()).iloc[0, -1] == 0


def test_what_was_not_assayed_is_never_unaltered():
    rows = [("TP53", "A", "Missense_Mutation"), ("KRAS", "B", "Nonsense_Mutation")]
    columns = ["Hugo_Symbol", "Tumor_Sample_Barcode", "Variant_Classification"]
    alterations = Alterations(
        pd.Index(["A", "B", "C"]),
        Reader().mutations(pd.DataFrame(rows, columns=columns)),
        {COPY_NUMBER: pd.DataFrame({"C": [2.0]}, index=["KRAS"])},
        {MUTATION: Panels({"small": pd.Index(["TP53"])}, pd.Series({"A": "small"}))},
    )
    genes, nan = pd.Index(["TP53", "KRAS"]), np.nan
    np.testing.assert_array_equal(alterations.values(MUTATION, genes), [[1, 0, nan], [nan, 1, nan]])
    np.testing.assert_array_equal(alterations.assayed(COPY_NUMBER, genes), [[0, 0, 0], [0, 0, 1]])
