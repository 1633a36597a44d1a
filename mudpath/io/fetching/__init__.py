"""Public data by name, such as `xena:LUAD/expression`, from a cache that fills itself.

Every analysis imports this module. The rest of the package is loaded only once a name is given.
"""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from mudpath.progress import Progress

SOURCES = (
    "xena",
    "cbioportal",
    "kegg",
    "wikipathways",
    "reactome",
    "msigdb",
    "hgnc",
    "mane",
    "intogen",
)


def is_name(source: object) -> bool:
    """Whether this names public data. A file that happens to be called so comes first."""
    return (
        isinstance(source, str | os.PathLike)
        and str(source).startswith(tuple(f"{name}:" for name in SOURCES))
        and not os.path.lexists(source)
    )


def locate(source: str | os.PathLike[str], tell: Callable[[str], None]) -> Path:
    """The path of any input. Public data is fetched if need be, and its terms are told."""
    if not is_name(source):
        return Path(os.path.expanduser(source))  # noqa: PTH111 (pathlib raises on ~$book.xlsx)
    from mudpath.io.fetching.cache import fetch_one

    fetched = fetch_one(source)
    tell(fetched.origin)
    tell(fetched.terms)
    return fetched.path


def fetch_named(options: Iterable[Any], progress: Progress) -> None:
    """Download what these options name ahead of reading it, when progress can be shown."""
    for option in options:
        for source in filter(is_name, option if isinstance(option, list | tuple) else [option]):
            from mudpath.io.fetching.cache import fetch_one

            fetch_one(source, progress=progress)
