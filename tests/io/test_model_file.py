import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import mudpath
from mudpath.io.archive import Archive
from mudpath.io.model_file import FORMAT, read_model, write_model
from tests.models.small_cohort import draw, fit, fitted

# Written by release 0.1.0 from a made-up cohort. Never write these files again.
FORMAT_1 = Path(__file__).parent / "model_format_1"
# Likewise, with every kind of predictor, covariates, and a tumour unlike the training cohort.
FORMAT_2 = Path(__file__).parent / "model_format_2"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(folder, changes=(), compression=zipfile.ZIP_STORED, source=FORMAT_1):
    contents = members(source / "model.mudpath")
    header = json.loads(contents["model.json"])
    for name, value in dict(changes).items():
        (header if name in header else contents)[name] = value
    with zipfile.ZipFile(folder / "changed", "w", compression) as archive:
        for name, value in {**contents, "model.json": json.dumps(header)}.items():
            if value is not None:
                archive.writestr(name, value)
    return folder / "changed"


@pytest.mark.parametrize("interval", ["cv", "ols"])
def test_format_1_gives_the_predictions_it_always_gave(interval):
    inputs = {"mutations": FORMAT_1 / "mutations.tsv", "cnv": FORMAT_1 / "cnv.tsv"}
    result = mudpath.predict(FORMAT_1 / "model.mudpath", **inputs, interval=interval)
    expected = pd.read_csv(FORMAT_1 / f"predictions_{interval}.tsv", sep="\t")
    ours = result.predictions[expected.columns].astype({"sample": str, "pathway": str})
    assert_frame_equal(ours, expected, rtol=1e-9)


@pytest.mark.parametrize("interval", ["cv", "ols"])
def test_format_2_gives_the_predictions_it_always_gave(interval):
    names = ("mutations", "cnv", "fusions", "features", "clinical")
    inputs = {name: FORMAT_2 / f"{name}.tsv" for name in names}
    result = mudpath.predict(FORMAT_2 / "model.mudpath", **inputs, interval=interval)
    for table, name in (
        (result.predictions, f"predictions_{interval}"),
        (result.tumours, "tumours"),
    ):
        expected = pd.read_csv(FORMAT_2 / f"{name}.tsv", sep="\t")
        ours = table[expected.columns].astype(expected.dtypes.to_dict())
        assert_frame_equal(ours, expected, rtol=1e-9)


@pytest.mark.parametrize(
    "changes",
    [
        {"covariates": []},
        {"covariates": [{"name": 1, "levels": []}]},
        {"typical": {"mean": [0], "covariance": [[1]]}},
        {"typical": 1},
        {"pathways/q_gain": None},
    ],
)
def test_parts_of_format_2_that_do_not_fit_are_refused(tmp_path, changes):
    with pytest.raises(mudpath.MudpathError, match="damaged"):
        read_model(rewritten(tmp_path, changes, source=FORMAT_2))


def test_the_file_predicts_as_the_fit_does_and_has_the_same_bytes_each_time(tmp_path):
    write_model(fitted().model, tmp_path / "first")
    write_model(read_model(tmp_path / "first"), tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    new = draw(tumours=5, seed=1)
    for interval in ("cv", "ols"):
        from_file, from_fit = (
            mudpath.predict(model, new.mutations, interval=interval).predictions
            for model in (tmp_path / "first", fitted())
        )
        assert_frame_equal(from_file, from_fit, check_exact=True)


def test_the_file_holds_nothing_of_one_tumour(tmp_path):
    cohort = draw()
    for gene in ("PRIVATEA", "PRIVATEB"):
        cohort.mutations.loc[gene] = 1 * (cohort.cnv.columns == "T0007")
    cohort.scores["T0007"] += 10
    cohort.scores["T0008"] += 10
    cohort.mutations.loc[["PRIVATEA", "PRIVATEB"], "T0008"] = 1
    result = fit(cohort, min_tumours=1)
    assert "PRIVATEB" in result.coefficients["same_as"].tolist()
    write_model(result.model, tmp_path / "model")
    contents = (tmp_path / "model").read_bytes()
    assert b"T000" not in contents and b"PRIVATEB" not in contents

    model = read_model(tmp_path / "model")
    private = model.named_terms()["gene"] == "PRIVATEA"
    assert private.any() and not model.correlated_terms[private].any()
    residuals = (result.scores - result.held_out).abs().to_numpy()
    assert not np.isclose(model.half_widths[:, :, None], residuals[:, None], rtol=1e-9).any()


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    newer = rewritten(tmp_path, {"format": FORMAT + 1, "written_by": "9.0", "levels": None})
    with pytest.raises(mudpath.MudpathError, match=r"newer mudpath \(9.0\).*Upgrade"):
        read_model(newer)


@pytest.mark.parametrize(
    "changes",
    [
        {"format": "one"},
        {"format": 0},
        {"tumours": 0},
        {"twins": {"MET": "CAV1"}},
        {"pathways/pathway": ["A"]},
        {"copy_number": {"kind": "new", "spread": 1}},
        {"factors": None},
        {"factors": b""},
        {"levels": b"odd"},
        {"pathways/sd": np.full(4, np.nan).tobytes()},
        {"pathways/n_predictors": np.full(4, 2**30, "<i4").tobytes()},
    ],
)
def test_parts_that_do_not_fit_are_refused(tmp_path, changes):
    with pytest.raises(mudpath.MudpathError, match="damaged"):
        read_model(rewritten(tmp_path, changes))


def test_cut_or_garbled_files_are_refused_or_unharmed(tmp_path):
    intact, path = (FORMAT_1 / "model.mudpath").read_bytes(), tmp_path / "model"
    random, refused = np.random.default_rng(0), 0
    for place in random.integers(len(intact), size=200):
        garbled = bytearray(intact)
        garbled[place] ^= random.integers(1, 256)
        for contents in (intact[:place], garbled):
            path.write_bytes(contents)
            try:
                write_model(read_model(path), path)
            except mudpath.MudpathError:
                refused += 1
            else:
                assert members(path)["terms/lasso"] in intact
    assert refused > 300


def test_limits_and_other_files(tmp_path, monkeypatch):
    for path, message in [
        (rewritten(tmp_path, compression=zipfile.ZIP_DEFLATED), "compression"),
        (FORMAT_1 / "cnv.tsv", "not a mudpath model"),
        (tmp_path / "absent", "Cannot open"),
    ]:
        with pytest.raises(mudpath.MudpathError, match=message):
            read_model(path)
    for limit, value, message in [
        ("archive.MOST_HEADER_BYTES", 100, "size of model.json"),
        ("model_file._ARCHIVE", Archive("model", "fit", FORMAT, most_bytes=100), "limit"),
    ]:
        monkeypatch.setattr(f"mudpath.io.{limit}", value)
        with pytest.raises(mudpath.MudpathError, match=message):
            read_model(FORMAT_1 / "model.mudpath")
