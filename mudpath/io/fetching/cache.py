"""Names become data sets, and data sets become checked folders in the cache."""

import json
import os
import re
import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from filelock import FileLock

from mudpath.data.log import sha256
from mudpath.errors import MudpathError
from mudpath.io.fetching import cohorts, references
from mudpath.io.fetching.dataset import Dataset
from mudpath.io.fetching.download import Downloads
from mudpath.io.fetching.names import SOURCES
from mudpath.progress import Progress, no_progress

_NAME = re.compile(r"(\w+)(?::((?:\w[\w.-]*)?(?:/\w[\w-]*)?))?(?:@(\w[\w.-]*))?", re.ASCII)
_UNVERSIONED = ("xena", "cbioportal", "kegg", "ucsc")
_RECORD, _FORMAT = "fetched.json", 1
# An interrupted folder of downloads goes on where it stopped, unless the source may have moved on.
_RESUMED_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Fetched:
    """A file or folder in the cache. It can stand wherever a path can."""

    name: str
    path: Path
    terms: str
    date: str

    @property
    def origin(self) -> str:
        return f"{self.name} is {self.path.name}, fetched on {self.date}."

    def __fspath__(self) -> str:
        return str(self.path)


def fetch(
    *names: str | os.PathLike[str], refresh: bool = False, progress: Progress | None = None
) -> list[Fetched]:
    """Bring public data, such as `xena:LUAD` or `msigdb:c2.cp`, into the cache, and list its files.

    What is in the cache already is used, without the network, unless `refresh` asks for it anew.
    """
    found, refreshed = [], set()
    for dataset in [each for name in names for each in datasets(name)]:
        anew = refresh and dataset.name not in refreshed
        refreshed.add(dataset.name)
        found += _parts(dataset, _cached(dataset, anew, progress or no_progress))
    return found


def fetch_one(name: str | os.PathLike[str], progress: Progress = no_progress) -> Fetched:
    first, *others = datasets(name)
    if others or first.part is None:
        raise MudpathError(f"{name} is a whole cohort. Name one part, as in {name}/mutations.")
    return _parts(first, _cached(first, False, progress))[0]


def datasets(name: str | os.PathLike[str]) -> list[Dataset]:
    """What a name stands for. The command line hands names over as paths."""
    match = _NAME.fullmatch(Path(name).as_posix())
    if not match or match[1] not in SOURCES:
        raise MudpathError(
            f"{name} is not a name of public data. Write SOURCE:ITEM or SOURCE:ITEM@VERSION, with "
            f"one of {', '.join(SOURCES)}; `mudpath fetch --help` has examples."
        )
    source, item, version = match.groups("")
    if version and source in _UNVERSIONED:
        raise MudpathError(f"{source} serves one version only, so leave out @{version}.")
    if source == "xena":
        return cohorts.xena(item)
    if source == "cbioportal":
        return cohorts.cbioportal(item)
    return [references.reference(source, item, version)]


def cache_folder() -> Path:
    if chosen := os.environ.get("MUDPATH_CACHE"):
        return Path(chosen).expanduser().absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "mudpath", "data")


def _folder(dataset: Dataset) -> Path:
    return cache_folder() / dataset.name.replace(":", "/")


def _cached(dataset: Dataset, refresh: bool, progress: Progress) -> dict[str, Any]:
    """The data set's record, once it is in the cache."""
    record = _folder(dataset) / _RECORD
    try:
        if refresh or not record.exists():
            record.parent.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{record.parent}.lock"):  # Jobs that start together download once.
                if refresh or not record.exists():
                    _download(dataset, refresh, progress)
        return dict(json.loads(record.read_bytes()))
    except OSError as error:
        raise MudpathError(
            f"Could not use the cache in {cache_folder()}: {error.strerror or error}. "
            "MUDPATH_CACHE names another folder for it."
        ) from error
    except ValueError as error:
        raise _changed(dataset, record) from error


def _download(dataset: Dataset, refresh: bool, progress: Progress) -> None:
    """The earlier copy, if any, stays until the new one is complete."""
    folder = _folder(dataset)
    work, earlier = Path(f"{folder}.unfinished"), Path(f"{folder}.replaced")
    if work.exists() and (refresh or time.time() - work.stat().st_mtime > _RESUMED_SECONDS):
        shutil.rmtree(work)
    work.mkdir(exist_ok=True)
    for leftover in filter(Path.is_file, work.iterdir()):
        leftover.unlink()
    downloads = Downloads(work, progress)
    parts = dataset.build(downloads)
    files = list(_files(parts.values()))
    for leftover in {*_files([work])} - {*files}:
        leftover.unlink()
    record = {
        "format": _FORMAT,
        "name": dataset.name,
        "date": date.today().isoformat(),
        "terms": dataset.own_terms(parts) or dataset.terms,
        "downloads": downloads.records,
        "parts": {part: path.name for part, path in parts.items()},
        "sha256": {path.relative_to(work).as_posix(): sha256(path) for path in files},
    }
    (work / _RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    shutil.rmtree(earlier, ignore_errors=True)
    if folder.exists():
        folder.rename(earlier)
    work.rename(folder)
    shutil.rmtree(earlier, ignore_errors=True)


def _files(paths: Iterable[Path]) -> Iterable[Path]:
    return (f for path in paths for f in sorted([path, *path.rglob("*")]) if f.is_file())


def _parts(dataset: Dataset, record: dict[str, Any]) -> list[Fetched]:
    """The parts that were asked for, each checked against its recorded checksums."""
    folder, parts, found = _folder(dataset), record["parts"], []
    if dataset.part is not None and dataset.part not in parts:
        raise MudpathError(f"{dataset.name} has no {dataset.part}. It has: {', '.join(parts)}.")
    for part in parts if dataset.part is None else [dataset.part]:
        path = folder / parts[part]
        recorded = {n: sum_ for n, sum_ in record["sha256"].items() if n.split("/")[0] == path.name}
        if recorded != {f.relative_to(folder).as_posix(): sha256(f) for f in _files([path])}:
            raise _changed(dataset, path)
        name = f"{dataset.name}/{part}".rstrip("/")
        found.append(Fetched(name, path, record["terms"], record["date"]))
    return found


def _changed(dataset: Dataset, path: Path) -> MudpathError:
    return MudpathError(
        f"{path} has changed since it was fetched. `mudpath fetch --refresh {dataset.name}` "
        "downloads it again."
    )
