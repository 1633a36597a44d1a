"""Only somatic calls that passed their caller count, and each of them once."""

import pytest

from mudpath import MudpathError
from mudpath.io.reader import Reader
from tests.io.helpers import HEADER, calls, logged, summary

SITE = [*HEADER, "Chromosome", "Start_Position", "NCBI_Build"]
VEP = ["#Uploaded_variation", "Location", "Allele", "Gene", "Feature", "Consequence", "Extra"]
ANNOVAR = ["Chr", "Start", "Func.refGene", "Gene.refGene", "ExonicFunc.refGene"]


def test_rows_that_are_not_somatic_are_dropped_and_their_tumours_stay(save, reader):
    statuses = {
        **{"A": ("Somatic", "Valid"), "B": ("Unknown", ""), "C": ("GERMLINE", "")},
        **{"D": ("LOH", ""), "E": ("Wild type", ""), "F": ("UNCALLED", ""), "G": ("None", "")},
        "H": ("Somatic", "Redacted"),
    }
    rows = [[gene, f"T{gene}", "Silent", *both] for gene, both in statuses.items()]
    path = save([[*HEADER, "Mutation_Status", "Validation_Status"], *rows])
    found = reader.mutations(path)
    assert (list(found.genes), len(found.tumours)) == (["A", "B"], 8)
    assert "Dropped 6 rows as not somatic (germline 1, loh 1" in summary(reader)
    assert "redacted" in logged(reader, "dropped", "status")
    assert list(Reader().mutations(path, keep_germline=True).genes) == ["A", "B", "C"]


def test_rejected_calls_are_dropped_but_not_flagged_samples(save, reader):
    flags = {"A": "PASS", "B": ".", "C": "oxog", "D": "germline", "E": "wga", "F": "oxog,wga"}
    rows = [[gene, "b" if "wga" in flag else "a", "Silent", flag] for gene, flag in flags.items()]
    path = save([[*HEADER, "FILTER"], *rows])
    assert list(reader.mutations(path).genes) == ["A", "B", "E"]
    assert "Kept 1 row whose FILTER marks a whole sample (wga)" in summary(reader)
    assert list(Reader().mutations(path, keep_germline=True).genes) == ["A", "B", "D", "E"]
    strict = Reader().mutations(path, pass_only=True)
    assert (list(strict.genes), list(strict.tumours)) == (["A", "B"], ["a"])
    assert len(Reader(columns=["mutations.skip=FILTER"]).mutations(path).genes) == 6


def test_a_file_without_a_somatic_call_is_refused(save, reader):
    with pytest.raises(MudpathError, match=r"No row .* is a somatic call.*mutations\.skip"):
        reader.mutations(save([[*HEADER, "FILTER"], ["A", "a", "Silent", "tier9"]]))


def test_calls_on_two_builds_count_once(save, reader):
    rows = [
        *(["A", "a", "Silent", 1, position, "GRCh38"] for position in (900, 950)),
        *(["A", "a", "Silent", 1, position, "hg19"] for position in (100, 150)),
        ["B", "a", "Silent", 2, 5, "38"],
        ["A", "b", "Silent", 1, 900, "38"],
    ]
    found = reader.mutations(save([SITE, *rows])).calls
    assert sorted(zip(found["position"], found["build"], strict=True)) == [
        *((5, "GRCh38"), (100, "GRCh37"), (150, "GRCh37"), (900, "GRCh38"))
    ]


def test_builds_that_are_not_stated_are_noticed(save, reader):
    rows = [[f"G{n}", "a", "Silent", 1, 10 * n + shift] for n in range(12) for shift in (0, 7000)]
    with pytest.raises(MudpathError, match="twice, at different positions"):
        reader.mutations(save([SITE[:-1], *rows]))


def test_rows_without_positions(save, reader):
    rows = [["A", "a", "Missense_Mutation", cell] for cell in ("p.R1H", "p.R1H", "p.G2D")]
    assert len(reader.mutations(save([[*HEADER, "HGVSp_Short"], *rows])).calls) == 2
    assert len(reader.mutations(save([[*HEADER, "note"], *rows])).calls) == 3
    assert "2 further rows of a tumour's gene as separate" in summary(reader)
    with pytest.raises(MudpathError, match=r"several transcripts.*mutations\.position=NAME"):
        reader.mutations(save([[*HEADER, "Transcript_ID"], *rows]))


def test_veps_default_table_of_a_pair(save, reader):
    def row(variant, symbol, consequence, sample, zygosity="HET"):
        extra = f"IND={sample};ZYG={zygosity};SYMBOL={symbol}"
        return [variant, f"1:{variant}", "T", "-", f"ENST{consequence}", consequence, extra]

    rows = [
        *(row(5, "TP53", term, "P7") for term in ("synonymous_variant", "stop_gained")),
        row(5, "TP53", "stop_gained", "NORMAL", "HOMREF"),
        *(row(9, "BRCA1", "missense_variant", sample) for sample in ("P7", "NORMAL")),
    ]
    found = reader.mutations(save([["## VEP"], VEP, *rows]))
    assert (calls(found), list(found.tumours)) == ([("TP53", "P7", 2)], ["P7"])
    assert found.calls[["chromosome", "position"]].to_numpy().tolist() == [["1", 5]]


def test_cosmic_and_depmap(save, reader):
    header = ["Gene name", "Sample name", "ID_sample", "Mutation Description", "HGVSG"]
    rows = [
        ["KRAS", "1", 801, "Substitution - Missense", "12:g.25C>T"],
        ["KRAS_ENST00000256078", "1", 801, "Substitution - coding silent", "12:g.25C>T"],
        ["APC", "1", 802, "Deletion - Frameshift", "5:g.11del"],
    ]
    assert calls(reader.mutations(save([header, *rows]))) == [("APC", "802", 2), ("KRAS", "801", 1)]
    header = ["SequencingID", "ModelID", "IsDefaultEntryForModel", "HugoSymbol", "VariantInfo"]
    rows = [["x", "ACH-1", "Yes", "APC", "stop_gained"], ["y", "ACH-1", "No", "RB1", "stop_gained"]]
    assert calls(reader.mutations(save([header, *rows]))) == [("APC", "ACH-1", 2)]


@pytest.mark.parametrize(
    ("extra", "cells", "sign"),
    [
        (["Which_sample"], [["a"], ["b"]], "column 'Which_sample' has several values"),
        (["x", "y", "z"], [["0/1", "0/0:3", "./."]] * 2, "genotypes of several samples"),
        ([], [[], [], []], "lists a variant more than once"),
    ],
)
def test_a_file_is_one_tumour_only_if_nothing_contradicts_it(extra, cells, sign, save):
    rows = [[1, n % 2, "exonic", "A", "stopgain", *row] for n, row in enumerate(cells)]
    path = save([[*ANNOVAR, *extra], *rows], "P1.txt")
    with pytest.raises(MudpathError, match=sign):
        Reader().mutations(path)
    assert list(Reader(columns=["mutations.tumours=files"]).mutations(path).tumours) == ["P1"]


def test_a_file_of_zero_bytes_is_a_tumour_without_mutations(save, reader):
    save([ANNOVAR, [1, 5, "exonic", "A", "stopgain"]], "in/P2.hg38_multianno.txt")
    save("", "in/notes.txt")
    folder = save("", "in/P1.hg38_multianno.txt").parent
    assert list(reader.mutations(folder).tumours) == ["P1", "P2"]


def test_counts_in_a_matrix_mean_mutated(save, reader):
    found = reader.mutations(save([["gene", "a", "b"], ["A", 3, 0], ["B", 0, 1]]))
    assert calls(found) == [("A", "a", 1), ("B", "b", 1)]
    with pytest.raises(MudpathError, match="counts that are mostly 0"):
        reader.mutations(save([["gene", "a", "b"], ["A", 3, 2], ["B", 2, 1]]))


@pytest.mark.parametrize(
    ("column", "kept", "dropped"),
    [
        ("judgement", "KEEP", "REJECT"),
        ("Variant_Origin", "somatic", "germline"),
        ("Mutation_Status", "Somatic", "Loss of heterozygosity"),
    ],
)
def test_other_words_for_calls_that_do_not_count(column, kept, dropped, save, reader):
    path = save([[*HEADER, column], ["A", "a", "Silent", kept], ["B", "a", "Silent", dropped]])
    assert list(reader.mutations(path).genes) == ["A"]
