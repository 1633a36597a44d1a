"""A study's `[compare]` tables."""

import pandas as pd
import pytest

import mudpath
from mudpath import MudpathError
from mudpath.study.jobs import Job, fingerprint
from mudpath.study.study_file import StudyFile
from tests.report.geometry import faults

STUDY = """
[options]
mutations = "mutations.maf"
clinical = "clinical.tsv"
[collections]
sets = "pathways.gmt"
[compare]
permutations = 200
covariates = "age"
[compare.os]
survival = ["survival", "status"]
[cohorts.one]
expression = "expression.tsv"
compare.kind = { by = "subtype", between = ["B", "A"], covariates = false }
[cohorts.two]
compare.os.covariates = ["age", "subtype"]
[cohorts.three]
compare.os = false
[cohorts.four]
compare.os.survival = ["absent", "status"]
"""


def jobs_of(folder, text):
    (folder / "study.toml").write_text(text)
    return {job.name: job.given for job in StudyFile(folder / "study.toml").jobs}


def test_each_comparison_takes_the_nearest_settings(tmp_path):
    jobs = jobs_of(tmp_path, STUDY)
    assert {name: given.get("covariates") for name, given in jobs.items()} == {
        "one/sets/compare-os": ["age"],
        "one/sets/compare-kind": None,
        "two/sets/compare-os": ["age", "subtype"],
        "four/sets/compare-os": ["age"],
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[compare.os]\n", "", "needs a name"),
        ('clinical = "clinical.tsv"', "", "needs clinical"),
        ("[compare.os]", '[compare."../os"]', "cannot name a folder"),
        ("permutations = 200", "folds = 3", "is for fit jobs"),
        ('covariates = "age"', "covariates = 3", "must be a list of names"),
    ],
)
def test_mistakes_are_named(tmp_path, old, new, message):
    with pytest.raises(MudpathError, match=message):
        jobs_of(tmp_path, STUDY.partition("compare.kind")[0].replace(old, new))


def test_comparisons_equal_the_command_and_are_combined(tmp_path):
    mudpath.simulate(tumours=150, genes=400, pathways=10).save(tmp_path)
    jobs_of(tmp_path, STUDY)
    result = mudpath.run_study(tmp_path / "study.toml", tmp_path / "out", report=False)
    alone = mudpath.compare(
        mutations=tmp_path / "mutations.maf",
        clinical=tmp_path / "clinical.tsv",
        pathways=tmp_path / "pathways.gmt",
        survival=("survival", "status"),
        covariates=["age", "subtype"],
        permutations=200,
    ).comparison
    opened = mudpath.open_study(tmp_path / "out")
    own = opened.comparison.query("cohort == 'two'").reset_index(drop=True)
    columns = ["feature", "effect", "lower", "upper", "p", "q"]
    pd.testing.assert_frame_equal(own[columns], alone[columns], check_dtype=False)
    assert own["reading"][0] == "shorter survival" and own["measure"][0] == "Hazard ratio"
    assert list(result.errors) == ["four/sets/compare-os"]
    assert "Comparison kind:" in opened.summary() and "Cox" in opened._page().methods().text
    assert faults(opened.figures["comparison os sets"]) == []


def test_a_panel_file_beside_the_matrix_is_in_the_fingerprint(tmp_path):
    matrix, panel = tmp_path / "matrix.txt", tmp_path / "data_gene_panel_small.txt"
    matrix.write_text("SAMPLE_ID\tmutations\nT1\tsmall\n")
    panel.write_text("stable_id: small\ngene_list: TP53\n")
    job = Job("A", "sets", None, {"panels": str(matrix)})
    before = fingerprint(job)
    panel.write_text("stable_id: small\ngene_list: TP53\tKRAS\n")
    assert fingerprint(job) != before
