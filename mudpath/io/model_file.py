"""`model.mudpath`: an uncompressed ZIP of one JSON document and plain arrays.

docs/models.md specifies the format. Files that users hold must open in every later release, so a
change to it needs a new FORMAT, and the earlier ones stay readable.
"""

import json
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mudpath.data import COPY_NUMBER, MUTATION
from mudpath.data.copy_number import SCALES, Scale
from mudpath.errors import MudpathError
from mudpath.models.model import Model
from mudpath.version import __version__

FORMAT = 1
FILE_NAME = "model.mudpath"
MOST_BYTES = 4 * 2**30
MOST_HEADER_BYTES = 64 * 2**20

_HEADER = "model.json"
_TEXT = {"pathways": ("pathway", "name"), "predictors": ("gene", "alteration"), "terms": ()}
_NUMBERS = {
    "pathways": {
        **dict.fromkeys(("r2_pred", "q", "lambda", "mean", "sd", "ols_sd"), "<f8"),
        **dict.fromkeys(("n_predictors", "ols_df"), "<i4"),
    },
    "predictors": {"mean": "<f8", "sd": "<f8", "rare": "?"},
    "terms": {"predictor": "<i4", "lasso": "<f8", "ols": "<f8"},
}
_ARRAYS = {"factors": "<f4", "levels": "<f8", "half_widths": "<f8"}
_MAY_BE_MISSING = {"pathways/q", "pathways/ols_sd", "terms/ols"}
# What zipfile, json, NumPy and pandas raise on contents that are not what they should be.
_DAMAGE = (
    *(zipfile.BadZipFile, EOFError, OSError, RuntimeError),
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
)


def write_model(model: Model, path: Path) -> None:
    header = {
        "format": FORMAT,
        "written_by": __version__,
        "tumours": model.tumours,
        "copy_number": asdict(model.scale) if model.scale else None,
        "twins": model.twins,
        "synonyms": model.synonyms,
        **{f"{t}/{c}": getattr(model, t)[c].tolist() for t in _TEXT for c in _TEXT[t]},
    }
    members = {_HEADER: json.dumps(header, allow_nan=False).encode()}
    for table, columns in _NUMBERS.items():
        for column, dtype in columns.items():
            members[f"{table}/{column}"] = getattr(model, table)[column].to_numpy(dtype).tobytes()
    for name, dtype in _ARRAYS.items():
        members[name] = getattr(model, name).astype(dtype).tobytes()
    with zipfile.ZipFile(path, "w") as archive:
        for name, contents in members.items():
            # A bare ZipInfo has a fixed date, so that one fit always gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), contents)


def read_model(path: Path) -> Model:
    try:
        handle = path.open("rb")
    except OSError as error:
        raise MudpathError(f"Cannot open the model {path}: {error.strerror}.") from None
    with handle:
        if path.stat().st_size > MOST_BYTES:
            raise MudpathError(f"{path} is over {MOST_BYTES >> 30} GiB, the limit for a model.")
        try:
            with zipfile.ZipFile(handle) as archive:
                header = json.loads(_member(archive, _HEADER, MOST_HEADER_BYTES))
                _require_known_format(header, path)
                return _checked(_model(archive, header))
        except _DAMAGE as error:
            raise MudpathError(
                f"{path} is damaged, or is not a mudpath model ({error}). Give the {FILE_NAME} "
                "that `mudpath fit` wrote; if this is it, copy it again or repeat the fit."
            ) from None


def _require_known_format(header: dict[str, Any], path: Path) -> None:
    if header["format"] > FORMAT:
        raise MudpathError(
            f"{path} was written by a newer mudpath ({header.get('written_by')}) in model format "
            f"{header['format']}; mudpath {__version__} reads formats up to {FORMAT}. "
            "Upgrade mudpath."
        )
    _require(header["format"] == FORMAT, "its format number")


def _member(archive: zipfile.ZipFile, name: str, most_bytes: int = MOST_BYTES) -> bytes:
    """Members are stored as they are, so none can expand beyond the size of the file."""
    member = archive.getinfo(name)
    _require(member.compress_type == zipfile.ZIP_STORED, f"the compression of {name}")
    _require(member.compress_size == member.file_size <= most_bytes, f"the size of {name}")
    return archive.read(member)


def _array(archive: zipfile.ZipFile, name: str, dtype: str) -> np.ndarray:
    values = np.frombuffer(_member(archive, name), dtype)
    known = values[~np.isnan(values)] if name in _MAY_BE_MISSING else values
    _require(np.isfinite(known).all(), name)
    return values


def _model(archive: zipfile.ZipFile, header: dict[str, Any]) -> Model:
    tables = {
        table: pd.DataFrame(
            {column: _texts(header[f"{table}/{column}"]) for column in _TEXT[table]}
            | {name: _array(archive, f"{table}/{name}", dtype) for name, dtype in numbers.items()}
        ).astype(dict.fromkeys(_TEXT[table], str))
        for table, numbers in _NUMBERS.items()
    }
    arrays = {name: _array(archive, name, dtype) for name, dtype in _ARRAYS.items()}
    scale = header["copy_number"]
    return Model(
        tumours=int(header["tumours"]),
        pathways=tables["pathways"],
        predictors=tables["predictors"],
        terms=tables["terms"],
        factors=arrays["factors"],
        levels=arrays["levels"],
        half_widths=arrays["half_widths"].reshape(len(tables["pathways"]), len(arrays["levels"])),
        twins={gene: _texts(others) for gene, others in header["twins"].items()},
        synonyms={gene: _texts(others) for gene, others in header["synonyms"].items()},
        scale=Scale(scale["kind"], float(scale["spread"])) if scale else None,
    )


def _texts(names: Any) -> list[str]:
    _require(isinstance(names, list) and all(isinstance(name, str) for name in names), "a name")
    return names


def _checked(model: Model) -> Model:
    """Checksums catch damage in transit; this catches parts that do not belong together."""
    pathways, predictors, terms = model.pathways, model.predictors, model.terms
    _require(2 <= model.tumours < 2**31, "the number of tumours")
    _require(len(pathways) and pathways["pathway"].is_unique, "the list of pathways")
    _require((pathways["sd"] > 0).all() and (predictors["sd"] > 0).all(), "a standard deviation")
    _require(predictors["alteration"].isin([MUTATION, COPY_NUMBER]).all(), "an alteration")
    counts = pathways["n_predictors"]
    _require(counts.min() >= 0 and counts.sum() == len(terms), "the number of terms")
    _require(terms["predictor"].between(0, len(predictors) - 1).all(), "a term's predictor")
    sizes = np.bincount(model.pathway_of_term[model.correlated_terms])
    _require((sizes * (sizes + 1) // 2).sum() == len(model.factors), "the size of factors")
    _require(len(model.levels) and (np.diff([0, *model.levels, 1]) > 0).all(), "levels")
    _require((model.half_widths >= 0).all(), "half_widths")
    _require(model.scale is None or model.scale.kind in SCALES, "the copy-number scale")
    return model


def _require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"{what} is wrong")
