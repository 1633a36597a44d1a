"""`reference.mudpath`. Every release must open the files of reference_format_1/ as they are."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mudpath
from mudpath import MudpathError
from mudpath.io.reference_file import read_reference, write_reference

FORMAT_1 = Path(__file__).parent / "reference_format_1"
COUNTS = pd.read_csv(FORMAT_1 / "counts.tsv", sep="\t", index_col=0)
SCORES = pd.read_csv(FORMAT_1 / "scores.tsv", sep="\t", index_col=[0, 1])


@pytest.mark.parametrize("method", ["gsva", "ssgsea", "zscore", "plage"])
def test_format_1_scores_as_it_did(method):
    found = mudpath.score(COUNTS, reference=FORMAT_1 / f"{method}.mudpath").scores
    np.testing.assert_allclose(found, SCORES.loc[method], atol=1e-9)


def test_the_file_names_no_tumour_and_keeps_no_tumours_values_together(tmp_path):
    sets, logged = {"all but one": list(COUNTS.index[1:])}, np.log2(COUNTS + 1.5)
    shuffled = logged.apply(np.random.default_rng(0).permutation, axis=1, result_type="broadcast")
    first, second = (mudpath.score(one, sets).reference for one in (logged, shuffled))
    np.testing.assert_array_equal(first.values, second.values)
    write_reference(first, path := tmp_path / "reference.mudpath")
    assert not any(tumour.encode() in path.read_bytes() for tumour in COUNTS)


def changed(tmp_path, member, change):
    with (
        zipfile.ZipFile(FORMAT_1 / "gsva.mudpath") as source,
        zipfile.ZipFile(path := tmp_path / "changed.mudpath", "w") as copy,
    ):
        for name in source.namelist():
            copy.writestr(name, change(source.read(name)) if name == member else source.read(name))
    return path


def header(**changes):
    return "reference.json", lambda text: json.dumps(json.loads(text) | changes)


@pytest.mark.parametrize(
    ("member", "change"),
    [
        header(method="aucell"),
        header(kernel=None),
        header(tumours=3),
        header(genes=["A"]),
        ("members", lambda data: np.int32(10**6).tobytes() + data[4:]),
        ("members", lambda data: data[4:8] + data[4:]),
        ("offsets", lambda data: data[:-8] + np.int64(10**6).tobytes()),
        ("values", lambda data: np.float64(np.nan).tobytes() + data[8:]),
        ("values", lambda data: bytes(len(data))),
        ("scores", lambda data: data[:-3]),
    ],
)
def test_parts_that_do_not_belong_together(tmp_path, member, change):
    with pytest.raises(MudpathError, match="damaged, or is not a mudpath reference"):
        read_reference(changed(tmp_path, member, change))


def test_a_newer_format_and_a_model_are_named(tmp_path):
    with pytest.raises(MudpathError, match=r"reference format 2.*Upgrade"):
        read_reference(changed(tmp_path, *header(format=2)))
    with pytest.raises(MudpathError, match="`mudpath score` wrote"):
        read_reference(FORMAT_1.parent / "model_format_1/model.mudpath")
