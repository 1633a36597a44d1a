"""A pathway: a set of genes, with a graph where its source has one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, count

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


class NumberedGenes(tuple[str, ...]):
    """A pathway's genes as they were read, with their places in a list that its collection shares.
    Looking a large collection's members up by name again would take longer than scoring them."""

    among: list[str]
    places: np.ndarray


def numbered(lists: Sequence[Iterable[str]]) -> tuple[list[str], np.ndarray]:
    """The distinct names in the lists, and the place there of every entry of every list."""
    place_of: dict[str, int] = defaultdict(count().__next__)
    places = np.fromiter(map(place_of.__getitem__, chain.from_iterable(lists)), np.intp)
    return list(place_of), places


def members_of(pathways: Sequence[Pathway]) -> tuple[list[str], np.ndarray]:
    """The pathways' distinct genes, and the place there of each pathway's genes in turn."""
    lists = [pathway.genes for pathway in pathways]
    known = [one for one in lists if isinstance(one, NumberedGenes)]
    if len(known) < len(lists) or len({id(one.among) for one in known}) != 1:
        return numbered(lists)
    places = np.concatenate([one.places for one in known])
    is_used = np.bincount(places) > 0
    return list(compress(known[0].among, is_used.tolist())), (np.cumsum(is_used) - 1)[places]
