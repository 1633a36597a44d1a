"""The forms in which an input can be given."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias, Union

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = Union[str, os.PathLike[str], "pd.DataFrame"]
"""A table, on disk or in memory."""
Sources: TypeAlias = Source | Sequence[Source]
Names: TypeAlias = Source | Iterable[str]
Labels: TypeAlias = Union[Source, "pd.Series"]
GeneSets: TypeAlias = Source | Mapping[str, Iterable[str]]
