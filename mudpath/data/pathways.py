"""A pathway: a set of genes, with a graph where its source has one."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Pathway:
    id: str
    name: str
    genes: tuple[str, ...]
    """Sorted and distinct."""
    edges: np.ndarray | None = None
    """(edges, 2) indices into `genes`, each undirected edge once; None for a plain gene set."""
    positions: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """Where the source's diagram first draws each gene, y pointing down."""
