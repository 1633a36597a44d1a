"""A study's unit of work, and the fingerprint that says whether it has been done."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from mudpath.data.log import sha256
from mudpath.errors import MudpathError
from mudpath.io.panels import files_beside
from mudpath.io.portal import companions
from mudpath.options.collaboration import CollaborateOptions
from mudpath.options.comparison import CompareOptions
from mudpath.options.declaration import Input, Option, options_of
from mudpath.options.drivers import BUILT_IN_PATHWAYS
from mudpath.options.models import FitOptions
from mudpath.pancancer.result import job_name
from mudpath.version import __version__

FIT, COLLABORATE, COMPARE = "fit", "collaborate", "compare"
OPTIONS = {FIT: FitOptions, COLLABORATE: CollaborateOptions, COMPARE: CompareOptions}


@cache
def parameters(analysis: str) -> dict[str, Option]:
    """The options of an analysis that can change a result."""
    return {
        name: option
        for name, option in options_of(OPTIONS[analysis]).items()
        if isinstance(option.about, Input) or option.about.changes_result
    }


@dataclass(frozen=True)
class Job:
    cohort: str
    collection: str
    predictors: str | None
    """The name of a fit's set; None for other jobs."""
    given: dict[str, Any]
    """The keywords that differ from their defaults. An input is a string, or a list of them."""
    fingerprint: str = ""
    comparison: str | None = None
    """The name of a comparison; None for other jobs."""

    @property
    def analysis(self) -> str:
        return FIT if self.predictors else COMPARE if self.comparison else COLLABORATE

    @property
    def name(self) -> str:
        return job_name(self.cohort, self.collection, self.predictors, self.comparison)

    def inputs(self) -> Iterator[str]:
        for value in self._files.values():
            yield from value if isinstance(value, list) else [value]

    def with_inputs(self, change: Callable[[str], Any]) -> dict[str, Any]:
        """The given keywords, with `change` applied to each input."""
        return self.given | {
            name: [*map(change, value)] if isinstance(value, list) else change(value)
            for name, value in self._files.items()
        }

    @property
    def _files(self) -> dict[str, Any]:
        known = parameters(self.analysis)
        return {
            name: value
            for name, value in self.given.items()
            if known[name].is_input and value != BUILT_IN_PATHWAYS
        }


def fingerprint(job: Job) -> str:
    """Of the version, the options, and the inputs' names and contents, wherever they lie."""
    facts = [__version__, job.analysis, job.with_inputs(_contents)]
    if (panels := Path(job.given.get("panels", ""))).is_file():
        facts += [_contents(str(path)) for path in files_beside(panels)]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


def require_unchanged(job: Job) -> None:
    if fingerprint(job) != job.fingerprint:
        raise MudpathError(
            "An input changed after the study started, or a worker has other files or another "
            f"version of mudpath (it has {__version__}). Run the study again."
        )


def files_of(source: str) -> list[Path]:
    """The file itself and those that are read with it, or the visible files of the folder."""
    if Path(source).is_file():
        return [Path(source), *companions(Path(source))]
    if not Path(source).is_dir():
        raise MudpathError(f"{source} does not exist, or is neither a file nor a folder.")
    files = []
    for parent, folders, names in os.walk(source):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
    return files


def _contents(source: str) -> dict[str, str]:
    contents = {}
    try:
        for path in files_of(source):
            status = path.stat()
            state = status.st_size, status.st_mtime_ns, status.st_ctime_ns
            contents[path.relative_to(Path(source).parent).as_posix()] = _checksum(path, state)
    except OSError as error:
        raise MudpathError(f"{error.filename} cannot be read: {error.strerror}.") from error
    return contents


@lru_cache(maxsize=2**17)
def _checksum(path: Path, state: tuple[int, ...]) -> str:
    """Most inputs serve many jobs, so each state of a file is read once."""
    return sha256(path)
