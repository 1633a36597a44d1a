"""What every analysis returns. `mudpath.api` adds the ways to show and save it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypedDict

import pandas as pd

from mudpath.data.log import InputLog


class Provenance(TypedDict, total=False):
    """The contents of `run.json`."""

    command: str
    versions: dict[str, str]
    options: dict[str, Any]
    settled: Mapping[str, Any]
    """The result's `decided`."""
    seed: int | list[int]
    backend: str
    device: str
    inputs: dict[str, str]
    """The SHA-256 of each file."""
    timings: dict[str, float]


@dataclass(repr=False, kw_only=True)
class Result:
    """A subclass adds its tables, its `options`, and its `findings`: the verdicts, as data."""

    TABLES: ClassVar[tuple[str, ...]] = ()
    """The attributes that are saved, each as NAME.tsv unless it is None."""

    decided: Mapping[str, object]
    """What was decided from the data, such as what `auto` came to. A subclass gives it a type."""
    log: InputLog
    run: Provenance = field(default_factory=Provenance)

    @property
    def inputs(self) -> pd.DataFrame:
        """Every gene, tumour or set that was dropped, merged or renamed, and why."""
        return self.log.table
