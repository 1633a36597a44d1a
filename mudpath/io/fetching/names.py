"""Which strings name public data."""

import os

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
    "ucsc",
)


def is_name(source: object) -> bool:
    """Whether this names public data. A file that happens to be called so comes first."""
    return (
        isinstance(source, str | os.PathLike)
        and str(source).startswith(tuple(f"{name}:" for name in SOURCES))
        and not os.path.lexists(source)
    )
