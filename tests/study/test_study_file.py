"""A study file's settings reach the right jobs, and its mistakes are named."""

import pytest

from mudpath import MudpathError
from mudpath.study.study_file import StudyFile

LEAST = """
[collections]
c6 = "c6.gmt"
[cohorts.UVM]
expression = "e.tsv"
mutations = "m.maf"
"""


@pytest.fixture
def jobs(tmp_path):
    def read(text, **overrides):
        (tmp_path / "study.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return {job.name: job.given for job in StudyFile(tmp_path / "study.toml", overrides).jobs}

    return read


def test_paths_lie_beside_the_file_and_all_genes_are_the_default(jobs, tmp_path):
    paths = {"expression": "e.tsv", "mutations": "m.maf", "pathways": "c6.gmt"}
    expected = {key: str(tmp_path / name) for key, name in paths.items()} | {"all_genes": True}
    assert jobs(LEAST) == {"UVM/c6/all": expected}
    assert jobs(LEAST.replace("\n", "\r\n").encode("utf-8-sig")) == jobs(LEAST)


def test_the_nearest_setting_wins(jobs):
    text = """
    options = { seed = 1, gene_table = "hgnc:" }
    collections = { c6 = "msigdb:c6", kegg = "kegg:" }
    predictors = { other = "mane:", cancer = "intogen:", all = true, off = false }
    fit = { seed = 2, null-fits = 5, known_drivers = "intogen:", collections = ["c6"] }
    collaborate = { margin = 0, collections = ["kegg"] }
    [cohorts]
    LUAD = { source = "xena:LUAD", cnv = false }
    UVM = { source = "xena:UVM", seed = 3, cancer_type = "UM", fit.seed = 4 }
    BRCA = { source = "xena:BRCA", fit = false, subtype_column = "PAM50" }
    ACC = { source = "xena:ACC", collaborate = false, known_drivers = "hgnc:" }
    """
    found = jobs(text)
    assert len(found) == 3 * 3 + 3
    assert found["LUAD/c6/all"] == {
        "expression": "xena:LUAD/expression",
        "mutations": "xena:LUAD/mutations",
        "pathways": "msigdb:c6",
        "cancer_genes": "intogen:",
        "all_genes": True,
        "known_drivers": "intogen:",
        "cancer_type": "LUAD",
        "null_fits": 5,
        "seed": 2,
        "gene_table": "hgnc:",
    }
    assert found["BRCA/kegg/collaborate"] == {
        "cnv": "xena:BRCA/cnv",
        "mutations": "xena:BRCA/mutations",
        "pathways": "kegg:",
        "subtypes": "xena:BRCA/clinical",
        "subtype_column": "PAM50",
        "margin": 0,
        "seed": 1,
        "gene_table": "hgnc:",
    }
    assert [found[f"UVM/{job}"]["seed"] for job in ("c6/other", "kegg/collaborate")] == [4, 3]
    assert found["UVM/c6/cancer"]["cancer_type"] == "UM"
    assert "cancer_type" not in found["ACC/c6/cancer"]
    assert {given["seed"] for given in jobs(text, seed=9).values()} == {9}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"\[collections\] is missing"),
        ("[collections", "not valid TOML.*line 1|not valid TOML.*end of document"),
        (LEAST + r'cnv = "C:\Users\cnv.tsv"', "single quotes"),
        (LEAST.encode("utf-16"), "not UTF-8"),
        (LEAST + "[cohort.ACC]", "'cohort' is not one of the tables"),
        (LEAST + 'cvn = "c.tsv"', r"\[cohorts.UVM\] cvn is not a setting; try cnv"),
        (LEAST + 'subtypes = "s.tsv"', r"is for collaborate jobs"),
        (LEAST + "[collaborate]", "expression is for fit jobs"),
        (LEAST + 'cancer_genes = "g.txt"', r"is set in \[predictors\]"),
        (LEAST + 'folds = "ten"', "folds must be a whole number, not 'ten'"),
        (LEAST + "folds = true", "folds must be a whole number"),
        (LEAST + "full_path = 1", "must be true or false"),
        (LEAST + "cnv = 3", "must be a path"),
        (LEAST + 'collections = ["c2"]', "list of names from"),
        (LEAST + 'source = "kegg:"', "source must be like"),
        (LEAST + "fit = false", "every job is switched off"),
        (LEAST + "[cohorts.ACC]", r"\[cohorts.ACC\] needs mutations"),
        (LEAST + "[cohorts.uvm]", "cannot name a folder"),
        (LEAST.replace("UVM", '"../x"'), "cannot name a folder"),
        (LEAST.replace("UVM", '"=SUM(A1)"'), "cannot name a folder"),
        (LEAST.replace("c6 =", "c2.cp ="), "name with a dot goes in quotes"),
        (LEAST + "[predictors]\ncollaborate = true", "cannot use the name"),
        (LEAST + "[options]\ncandidate_rank = 0", "at least 1"),
        ("fit = 1" + LEAST, "must be a table"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_mistake_is_named(jobs, text, message):
    with pytest.raises(MudpathError, match=message):
        jobs(text)
