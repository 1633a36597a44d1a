"""What users store: an uncompressed ZIP of one JSON document and plain arrays, with no pickle."""

import json
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from mudpath.errors import MudpathError
from mudpath.version import __version__

Stored = TypeVar("Stored")

MOST_HEADER_BYTES = 64 * 2**20
# What zipfile, json, NumPy and pandas raise on contents that are not what they should be.
_DAMAGE = (
    *(zipfile.BadZipFile, EOFError, OSError, RuntimeError),
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError),
)


@dataclass(frozen=True)
class Contents:
    header: dict[str, Any]
    _archive: zipfile.ZipFile

    def array(self, name: str, dtype: str, may_be_missing: bool = False) -> np.ndarray:
        """Flat, read-only and finite, but for NaN where values `may_be_missing`."""
        values = np.frombuffer(_member(self._archive, name), dtype)
        require(np.isfinite(values[~np.isnan(values)] if may_be_missing else values).all(), name)
        return values


@dataclass(frozen=True)
class Archive:
    """A kind of file, such as the `model` that `fit` writes. Formats 1 to `format` are read."""

    noun: str
    command: str
    format: int
    most_bytes: int

    def write(
        self, path: Path, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
    ) -> None:
        header = {"format": self.format, "written_by": __version__, **header}
        members = {f"{self.noun}.json": json.dumps(header, allow_nan=False).encode()}
        flat = {name: np.ravel(array).view(np.uint8).data for name, array in arrays.items()}
        with zipfile.ZipFile(path, "w") as archive:
            for name, contents in (members | flat).items():
                # A bare ZipInfo has a fixed date, so that one result always gives the same bytes.
                archive.writestr(zipfile.ZipInfo(name), contents)

    def read(self, path: Path, build: Callable[[Contents], Stored]) -> Stored:
        """`build` calls `require` on whatever must hold; any fault there counts as damage."""
        noun = self.noun
        try:
            handle = path.open("rb")
        except OSError as error:
            raise MudpathError(f"Cannot open the {noun} {path}: {error.strerror}.") from None
        with handle:
            if path.stat().st_size > self.most_bytes:
                limit = self.most_bytes >> 30
                raise MudpathError(f"{path} is over {limit} GiB, the limit for a {noun}.")
            try:
                with zipfile.ZipFile(handle) as archive:
                    header = json.loads(_member(archive, f"{noun}.json", MOST_HEADER_BYTES))
                    self._require_known_format(header, path)
                    return build(Contents(header, archive))
            except _DAMAGE as error:
                raise MudpathError(
                    f"{path} is damaged, or is not a mudpath {noun} ({error}). Give the "
                    f"{noun}.mudpath that `mudpath {self.command}` wrote; if this is it, copy it "
                    "again or repeat that run."
                ) from None

    def _require_known_format(self, header: dict[str, Any], path: Path) -> None:
        if header["format"] > self.format:
            raise MudpathError(
                f"{path} was written by a newer mudpath ({header.get('written_by')}) in "
                f"{self.noun} format {header['format']}; mudpath {__version__} reads formats up to "
                f"{self.format}. Upgrade mudpath."
            )
        require(header["format"] in range(1, self.format + 1), "its format number")


def _member(archive: zipfile.ZipFile, name: str, most_bytes: float = np.inf) -> bytes:
    """Members are stored as they are, so none can expand beyond the size of the file."""
    member = archive.getinfo(name)
    require(member.compress_type == zipfile.ZIP_STORED, f"the compression of {name}")
    require(member.compress_size == member.file_size <= most_bytes, f"the size of {name}")
    require(member.file_size <= archive.start_dir, f"the size of {name}")
    return archive.read(member)


def texts(names: Any) -> list[str]:
    require(isinstance(names, list) and all(isinstance(name, str) for name in names), "a name")
    return names


def require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"{what} is wrong")
