"""`collaborate`, `enrich`, `simulate` and `demo`, as a shell runs them."""

import json
import os
import subprocess
import sys

import pandas as pd
import pytest

import mudpath
from mudpath.cli.main import main

COLUMNS = {
    "enrichment": "subtype pathway name size coverage statistic z p q rank top_gene top_gene_share "
    "p_without_top_gene",
    "genes": "subtype gene nonsynonymous silent mutation_rate mutation_factor log_score in_group",
    "groups": "subtype search step pathway name mcr top_gene top_gene_rate p_uniform p_adjusted",
    "pairs": "subtype pathway_a pathway_b shared_genes observed expected p_together q_together "
    "p_exclusive q_exclusive",
}
SIZE = {"tumours": 60, "genes": 500, "pathways": 12}


@pytest.fixture
def shell(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["mudpath", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def inputs(shell, tmp_path):
    sizes = (word for name, value in SIZE.items() for word in (f"--{name}", value))
    assert shell("simulate", *sizes, "--out", tmp_path / "in")[0] == 0
    return tmp_path / "in"


def arguments(inputs):
    tables = (
        w
        for name in ("subtypes", "lengths", "network")
        for w in (f"--{name}", inputs / f"{name}.tsv")
    )
    return (
        *(inputs / "mutations.maf", "--pathways", inputs / "pathways.gmt", *tables),
        *("--permutations", 200, "--no-report", "--out", inputs.parent / "out"),
    )


def test_files_and_data_frames_give_the_same_tables(shell, inputs, tmp_path):
    status, printed, _ = shell("collaborate", *arguments(inputs), "--seed", 3)
    assert status == 0
    assert "A: 30 tumours" in printed and "beyond chance" in printed
    cohort = mudpath.simulate(**SIZE)
    tables = {name: getattr(cohort, name) for name in ("subtypes", "lengths", "network")}
    expected = mudpath.collaborate(
        cohort.mutations,
        cohort.gene_sets,
        **tables,
        samples=cohort.subtypes,
        permutations=200,
        seed=3,
    )
    for name, columns in COLUMNS.items():
        saved = pd.read_csv(tmp_path / f"out/{name}.tsv", sep="\t")[columns.split()]
        pd.testing.assert_frame_equal(
            saved, getattr(expected, name)[columns.split()], check_dtype=False
        )
    record = json.loads((tmp_path / "out/run.json").read_text())
    assert (record["seed"], record["settled"]["permutations"], len(record["inputs"])) == (3, 200, 5)


def test_enrich_replaces_an_earlier_run_and_can_be_quiet(shell, inputs, tmp_path):
    shell("collaborate", *arguments(inputs))
    assert shell("enrich", *arguments(inputs), "--quiet") == (0, "", "")
    written = {path.stem for path in (tmp_path / "out").glob("*.tsv")}
    assert written == {"genes", "selection", "alterations", "enrichment", "members", "inputs"}


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("mutations.maf", "", "empty"),
        (
            "mutations.maf",
            "Hugo_Symbol\tTumor_Sample_Barcode\nGENE001\tT01\n",
            "Variant_Classification",
        ),
        ("subtypes.tsv", "sample\tsubtype\nsomeone\tA\n", "someone"),
        ("pathways.gmt", "set\tna\tKRAS\tBRAF\n", "BRAF"),
    ],
)
def test_a_bad_input_gets_one_message_and_leaves_nothing(shell, inputs, file, text, cause):
    (inputs / file).write_text(text)
    status, printed, complaint = shell("collaborate", *arguments(inputs))
    assert (status, printed) == (1, "")
    assert complaint.startswith("Error: ") and cause in complaint
    assert not (inputs.parent / "out").exists()


def test_names_cannot_drive_the_terminal(shell, inputs):
    gmt = inputs / "pathways.gmt"
    gmt.write_text(gmt.read_text().replace("PATHWAY_", "[red]\x1b[2J"))
    _, printed, _ = shell("collaborate", *arguments(inputs))
    assert r"[red]\x1b[2J" in printed and "\x1b" not in printed


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress(inputs):
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "mudpath", "collaborate", *map(str, arguments(inputs))]
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(terminal)
        shown = b""
        with pytest.raises(OSError):  # How a closed terminal ends.
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert process.returncode == 0 and b"B: co-occurrence" in shown


def test_the_demo_finds_what_it_planted(shell, tmp_path):
    status, printed, _ = shell("demo", "--no-report", "--out", tmp_path)
    assert status == 0 and "8 of 8 found" in printed
    assert (tmp_path / "models/model.mudpath").exists()


def test_a_refused_demo_leaves_nothing(shell, tmp_path):
    assert shell("demo", "--threads", 0, "--out", tmp_path / "demo")[0] == 1
    assert not (tmp_path / "demo").exists()


def test_help_imports_nothing_heavy():
    code = "import sys, mudpath.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "numba", "matplotlib"} & set(loaded)
