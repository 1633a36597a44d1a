"""A name stands wherever a path can, and nothing else reaches for the network."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import mudpath
from mudpath import MudpathError
from mudpath.cli.main import app
from mudpath.io.reader import Reader
from tests.io.fetching.served import GMT, HALLMARKS, XENA_ROUTES, xena_routes


@pytest.fixture
def cohort(server, tmp_path):
    simulation = mudpath.simulate(tumours=30, genes=200, pathways=10, burden=8)
    simulation.save(tmp_path / "simulated")
    server.routes = xena_routes(simulation)
    server.routes[HALLMARKS] = (tmp_path / "simulated/pathways.gmt").read_bytes()
    return simulation


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def test_fetch_shows_the_terms_and_a_command_then_needs_no_network(server, cohort, tmp_path):
    shown = invoke("fetch", "xena:uvm", "msigdb:h")
    assert shown.count("Credit TCGA") == shown.count("CC BY 4.0") == 1
    assert all(f"xena:UVM/{part}" in shown for part in XENA_ROUTES)
    server.requests.clear()
    out = tmp_path / "out"
    shown = invoke(
        *("score", "xena:UVM/expression", "--pathways", "msigdb:h", "--no-report", "--out", out)
    )
    assert server.requests == []
    assert "Credit TCGA" in shown
    expected = mudpath.score(cohort.expression, cohort.gene_sets).scores.to_numpy()
    assert pd.read_csv(out / "scores.tsv", sep="\t", index_col=0).to_numpy() == pytest.approx(
        expected
    )


def test_an_analysis_fetches_what_it_names_and_no_more(server, cohort):
    tasks = set()
    result = mudpath.enrich(
        ["xena:UVM/mutations"],
        Path("msigdb:h"),
        subtypes="xena:UVM/clinical",
        permutations=20,
        progress=lambda task, *_: tasks.add(task),
    )
    assert set(result.enrichment["subtype"]) == {"A", "B"}
    assert sorted(server.requests) == [HALLMARKS, XENA_ROUTES["clinical"], XENA_ROUTES["mutations"]]
    assert "Downloading UVM_mutations.tsv.gz (kB)" in tasks
    assert result.run["options"]["pathways"] == "msigdb:h"


def test_a_file_comes_before_a_name(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("msigdb:h").write_bytes(GMT)
    assert len(Reader().pathways("msigdb:h")) == 2
    for path in (r"C:\sets.gmt", "kegg", "https://localhost/sets.gmt"):
        with pytest.raises(MudpathError, match="does not exist"):
            Reader().pathways(path)
    assert server.requests == []


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("xena:LUDA/cnv", "no TCGA cohort 'LUDA'.*LUAD"),
        ("xena:LAML/mutations", "no part 'mutations'"),
        ("xena:LUAD", "whole cohort.*xena:LUAD/mutations"),
        ("cbioportal:a_study", "whole cohort"),
        ("cbioportal:", "cbioportal:STUDY/PART"),
        ("cbioportal:../x", "not a name of public data"),
        ("msigdb:c2.cp@../x", "not a name of public data"),
        ("msigdb:", "Name a collection"),
        ("kegg:mmu", "It has: hsa"),
        ("kegg:@2013", "one version only"),
    ],
)
def test_a_wrong_name_is_explained_without_a_request(server, name, message):
    with pytest.raises(MudpathError, match=message):
        Reader().expression(name)
    assert server.requests == []


def test_a_list_of_genes_is_not_a_list_of_names(server):
    assert len(Reader().gene_list(["hgnc:11998", "KRAS"], role="panel")) == 2
    assert server.requests == []


def test_paths_do_not_load_the_download_libraries(tmp_path):
    (tmp_path / "sets.gmt").write_bytes(GMT)
    program = (
        "import sys, mudpath.cli.main, mudpath.io.reader;"
        "mudpath.io.reader.Reader().pathways('sets.gmt');"
        "print({'requests', 'urllib3', 'mudpath.io.fetching.cache'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path).strip() == b"set()"
    )


def test_a_study_takes_names_and_can_be_fetched_ahead(server, cohort, tmp_path):
    study = tmp_path / "study.toml"
    study.write_text(
        'collections.h = "msigdb:h"\ncohorts.UVM.source = "xena:UVM"\n'
        "fit = { null_fits = 0, folds = 3 }\n"
    )
    invoke("fetch", study)
    assert set(server.requests) == set(server.routes) - {XENA_ROUTES["clinical"]}
    shown = invoke("run", study, "--out", tmp_path / "out", "--no-report")
    assert "1 job in 1 cohort: 1 done" in shown
    assert "Credit TCGA" in shown
    assert len(server.requests) == 4
