"""What a source offers under one name."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mudpath.io.fetching.download import Downloads

WHOLE = ""
"""The part of a data set that has only one."""


@dataclass(frozen=True)
class Dataset:
    """What is downloaded, checked and cached together."""

    name: str
    """In full, with its version, and without a part."""
    terms: str
    build: Callable[[Downloads], dict[str, Path]]
    """Gives each part's file or folder, made in the work folder."""
    part: str | None = WHOLE
    """The part that was asked for; None for all."""
    own_terms: Callable[[dict[str, Path]], str | None] = lambda _: None
    """Terms that the downloaded parts state, which then stand in place of `terms`."""


def table(*columns: str) -> bytes:
    """The pattern of a tab-separated header with these columns, and a first row."""
    named = "".join(rf"(?=(?:[^\n]*\t)?{column}[\t\r\n])" for column in columns)
    return rf"{named}[^<{{\t\n]*\t[^\n]*\n[^\t\n]*\t".encode()


GENE_SETS = rb"[^<{\t\n][^\t\n]*\t[^\t\n]*\t\S"
