import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import mudpath
from mudpath import MudpathError
from mudpath.cli.main import app
from mudpath.io.reader import Reader
from mudpath.machine import Machine
from mudpath.options.scoring import ScoringOptions
from mudpath.scoring.score import Scorer
from tests.reference import scoring as reference

FROZEN = Path(__file__).parent / "frozen_scores"
GMT = FROZEN / "sets.gmt"
SETS = {
    name: genes for name, _, *genes in (line.split("\t") for line in GMT.read_text().splitlines())
}
COUNTS = pd.read_csv(FROZEN / "counts.tsv", sep="\t", index_col=0)
LOGGED = np.log2(COUNTS + 1)
UNLOGGED = COUNTS * 0.37


def score(expression=LOGGED, sets=SETS, backend="numpy", **options):
    return mudpath.score(expression, sets, backend=backend, **options)


def difference(scores, expected, any_sign=False):
    assert scores.shape == expected.shape
    expected = expected.loc[scores.index, scores.columns].to_numpy()
    if any_sign:
        expected = expected * np.sign(np.sum(expected * scores.to_numpy(), axis=1, keepdims=True))
    return np.abs(scores.to_numpy() - expected)


def frozen(run):
    return pd.read_csv(FROZEN / "scores.tsv", sep="\t", index_col=[0, 1]).loc[run]


@pytest.mark.parametrize(
    ("run", "expression", "options"),
    [
        ("poisson", COUNTS, {"kernel": "poisson"}),
        ("none", LOGGED, {"kernel": "none"}),
        ("ssgsea", LOGGED, {"method": "ssgsea"}),
        ("zscore", LOGGED, {"method": "zscore"}),
        ("plage", LOGGED, {"method": "plage"}),
    ],
)
def test_matches_r(backend, run, expression, options):
    scores = score(expression, GMT, backend, **options).scores
    assert difference(scores, frozen(run), any_sign=run == "plage").max() < 1e-8


def rows_of(expression):
    return [expression.index.get_indexer(genes) for genes in SETS.values()]


def test_the_gaussian_kernel_is_close_to_rs(backend):
    assert difference(score(backend=backend).scores, frozen("gaussian")).mean() <= 0.0002


def test_rs_gaussian_kernel_is_the_definition_with_a_truncated_argument():
    cdf = reference.kernel_cdf(LOGGED.to_numpy(), "gaussian", step=0.001)
    differs = np.abs(reference.set_walk(cdf, rows_of(LOGGED)) - frozen("gaussian")) > 1e-8
    # Rounding errors rank genes that tie, and R's are not NumPy's.
    has_ties = (np.diff(np.sort(cdf, axis=0), axis=0) < 1e-14).any(axis=0)
    assert not has_ties.all()
    assert not differs.loc[:, ~has_ties].any(axis=None)


def test_gsva_matches_its_definition(backend):
    # No outliers: theirs are F values that tie, or that differ only from the twelfth digit on.
    expression = LOGGED * 0 + np.random.default_rng(0).uniform(size=LOGGED.shape)
    exact = reference.gsva(expression.to_numpy(), rows_of(expression), "gaussian")
    np.testing.assert_allclose(score(expression, backend=backend).scores, exact, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("cohort", "sets", "expected", "options"),
    [
        ("LUAD", "c2.cp", "luad_c2cp_gsva", {}),
        ("UVM", "h.all", "uvm_hallmark_gsva", {}),
        ("UVM", "h.all", "uvm_hallmark_gsva_ecdf", {"kernel": "none"}),
        ("UVM", "h.all", "uvm_hallmark_ssgsea", {"method": "ssgsea"}),
        ("UVM", "h.all", "uvm_hallmark_zscore", {"method": "zscore"}),
        ("UVM", "h.all", "uvm_hallmark_plage", {"method": "plage"}),
    ],
)
def test_matches_r_on_real_cohorts(hardware, data, cohort, sets, expected, options):
    inputs = data / f"tcga/{cohort}/expression.tsv.gz", data / f"pathways/{sets}.v6.2.symbols.gmt"
    from_r = pd.read_csv(data / f"expected/{expected}.tsv.gz", sep="\t", index_col=0)
    found = difference(score(*inputs, hardware, **options).scores, from_r, "plage" in expected)
    assert found.max() <= 0.005
    assert found.mean() <= 0.0002


@pytest.mark.parametrize("options", [{}, {"kernel": "none"}, {"method": "ssgsea"}])
def test_a_gpu_matches_the_cpu_on_a_slice_of_a_real_cohort(device, data, options):
    expression = pd.read_csv(data / "tcga/UVM/expression.tsv.gz", sep="\t", index_col=0, nrows=900)
    expression = expression.iloc[:, :35]
    sets = {f"every {step}": expression.index[step::step].tolist() for step in (2, 11, 100)}
    expected = score(expression, sets, **options).scores
    assert difference(score(expression, sets, device, **options).scores, expected).max() < 1e-12


@pytest.mark.parametrize(("genes", "tumours"), [(2, 30), (5, 3), (40, 200), (300, 50)])
@pytest.mark.parametrize("signal", [0, 3])
def test_plage_is_the_first_singular_vector(genes, tumours, signal):
    random = np.random.default_rng([genes, signal])
    values = random.normal(size=(genes, tumours)) + signal * random.normal(size=tumours)
    values = np.vstack([values, values[:1]])
    expression = pd.DataFrame(values).rename(index="G{}".format, columns="T{:03}".format)
    scores = score(expression, {"ALL": list(expression.index)}, method="plage").scores
    expected = reference.plage(values, [np.arange(genes + 1)])
    np.testing.assert_allclose(scores, expected, rtol=0, atol=1e-9)


def test_plage_of_two_opposed_genes_follows_the_first():
    first = LOGGED.iloc[0]
    expression = pd.DataFrame({"A": first, "B": 0.1 * LOGGED.iloc[1] - first}).T
    scores = score(expression, {"PAIR": ["A", "B"]}, method="plage", min_size=2).scores
    assert scores.loc["PAIR"].corr(first) > 0.99


@pytest.mark.parametrize(
    ("expression", "options", "kernel", "transform", "same_as"),
    [
        (LOGGED, {}, "gaussian", "none", LOGGED),
        (COUNTS, {"transform": "none"}, "poisson", "none", COUNTS),
        (UNLOGGED, {}, "gaussian", "log2", np.log2(UNLOGGED + 1)),
        (COUNTS - 1, {}, "gaussian", "none", COUNTS),
        (COUNTS * 10**5, {}, "gaussian", "log2", np.log2(COUNTS * 10**5 + 1)),
        (COUNTS, {"transform": "log2"}, "gaussian", "log2", LOGGED),
        (COUNTS, {"kernel": "gaussian", "transform": "none"}, "gaussian", "none", COUNTS),
        (UNLOGGED, {"transform": "none"}, "gaussian", "none", UNLOGGED),
        (COUNTS + 0.25, {"kernel": "poisson"}, "poisson", "none", COUNTS),
        (UNLOGGED, {"kernel": "none"}, "none", "none", COUNTS),
    ],
)
def test_kernel_and_transform_follow_the_values(expression, options, kernel, transform, same_as):
    result = score(expression, **options)
    assert (result.run["settled"]["kernel"], result.run["settled"]["transform"]) == (
        kernel,
        transform,
    )
    assert ("transformed to log2" in result.summary()) == (transform == "log2")
    expected = score(same_as, kernel=kernel, transform="none").scores
    assert difference(result.scores, expected).max() < 1e-12


@pytest.mark.parametrize("method", ["gsva", "ssgsea", "zscore", "plage"])
def test_constant_and_absent_genes_and_misfit_sets_are_dropped_and_listed(method):
    expression = LOGGED.copy()
    expression.loc["FLAT"] = 2.0
    sets = {name: [*genes, "FLAT", "ABSENT"] for name, genes in SETS.items()}
    before = expression.copy()
    result = score(expression, sets, method=method, min_size=8, max_size=89)
    kept = {name: genes for name, genes in SETS.items() if name not in ("SET1", "SET8")}
    assert difference(result.scores, score(LOGGED, kept, method=method).scores).max() < 1e-12
    assert {"FLAT", "ABSENT", "SET1", "SET8"} <= set(result.inputs.to_numpy().ravel())
    assert list(result.pathways) == list(kept)
    assert expression.equals(before)


def test_a_set_of_every_gene_has_no_walk():
    sets = {**SETS, "EVERYTHING": list(LOGGED.index)}
    assert list(score(sets=sets).scores.index) == list(SETS)
    assert "EVERYTHING" in score(sets=sets, method="zscore").scores.index


def test_sets_of_entrez_ids_match_through_the_matrix_own_names():
    genes = [f"GENE{number}" for number in range(12)]
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 5)), genes, list("abcde"))
    with_ids = values.set_axis([f"{gene}|{100 + number}" for number, gene in enumerate(genes)])
    by_id = mudpath.score(with_ids, {"set": ["100", "101", "102", "103"]}).scores
    pd.testing.assert_frame_equal(by_id, mudpath.score(values, {"set": genes[:4]}).scores)


def test_ssgsea_scores_one_tumour():
    alone, together = (score(each, method="ssgsea").scores for each in (LOGGED[["T03"]], LOGGED))
    np.testing.assert_allclose(alone["T03"], together["T03"] / np.ptp(together["T03"]))


def test_collections_share_one_kernel_cdf():
    reports = []
    options = ScoringOptions(backend="numpy", progress=lambda *report: reports.append(report))
    reader, machine = Reader(), Machine(options)
    scorer, sets = Scorer(LOGGED, options, reader.log), reader.pathways(SETS)
    halves = map(sets.take, np.split(np.arange(len(sets)), [3]))
    parts = [scorer.score(half, machine, reader.log).scores for half in halves]
    assert np.array_equal(pd.concat(parts), score().scores)
    assert reports.count(("Comparing tumours", len(LOGGED), len(LOGGED))) == 1


@pytest.mark.parametrize("method", ["gsva", "zscore"])
def test_pathways_are_read_once_so_their_genes_may_be_iterators(method):
    found = score(sets={name: iter(genes) for name, genes in SETS.items()}, method=method)
    pd.testing.assert_frame_equal(found.scores, score(method=method).scores)


def test_a_stage_within_another_is_timed_once(monkeypatch):
    clock, machine = [0.0], Machine(ScoringOptions(backend="numpy"))
    monkeypatch.setattr("time.perf_counter", lambda: clock[0])
    with machine.timed("score"):
        clock[0] += 1
        with machine.timed("read"):
            clock[0] += 10
        with machine.timed("score"):
            clock[0] += 100
    assert machine.timings == {"score": 101, "read": 10}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "gsea"}, "method must be one of"),
        ({"method": "plage", "kernel": "poisson"}, "has no kernel"),
        ({"min_size": 1}, "at least 2"),
        ({"min_size": 9, "max_size": 8}, "at least 9"),
        ({"min_size": 200}, "they have from 5 to 144"),
        ({"kernel": "poisson"}, "needs read counts"),
        ({"expression": COUNTS * 10**5, "kernel": "poisson"}, "takes counts up to"),
        ({"expression": LOGGED - 1, "transform": "log2"}, "not negative"),
        ({"expression": LOGGED * 0 + 1.5}, "same expression in all tumours"),
        ({"expression": LOGGED * 1e200}, "beyond 1e"),
        ({"expression": LOGGED.iloc[:, :2]}, "needs at least 3"),
        ({"sets": {"ELSEWHERE": ["X1", "X2", "X3"]}}, "X1"),
        (
            {"expression": LOGGED[["T01"]], "sets": {"ONE": SETS["SET5"]}, "method": "ssgsea"},
            "all are equal",
        ),
    ],
)
def test_what_cannot_be_scored_is_named(options, message):
    with pytest.raises(MudpathError, match=message):
        score(**options)


def test_the_command_writes_scores_and_what_it_settled(tmp_path):
    arguments = [FROZEN / "counts.tsv", "--pathways", GMT, "--kernel", "poisson", "--out", tmp_path]
    outcome = CliRunner().invoke(app, ["score", *map(str, arguments)])
    assert "GSVA scores of 8 pathways in 14 tumours" in outcome.output
    written = pd.read_csv(tmp_path / "scores.tsv", sep="\t", index_col="pathway")
    assert difference(written, frozen("poisson")).max() < 1e-6
    assert json.loads((tmp_path / "run.json").read_text())["settled"]["kernel"] == "poisson"
