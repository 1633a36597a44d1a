"""A pathway as its file has it, before its genes are matched."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, pairwise

import numpy as np

from mudpath.data.pathways import NumberedGenes, Pathway, numbered


@dataclass
class Draft:
    id: str
    name: str
    format: str
    labels: list[str] = field(default_factory=list)
    edges: list[tuple[int, int]] | np.ndarray | None = None
    """Pairs of indices into `labels`."""
    positions: dict[int, tuple[float, float]] = field(default_factory=dict)
    description: str = ""

    def add(self, label: str, position: tuple[float, float] | None = None) -> int:
        if position:
            self.positions[len(self.labels)] = position
        self.labels.append(label)
        return len(self.labels) - 1

    @classmethod
    def of_edges(cls, name: str, format: str, pairs: Iterable[tuple[str, str]]) -> "Draft":
        """A pair with a blank adds a gene without an edge."""
        index: dict[str, int] = {}
        edges = [
            (index.setdefault(a, len(index)), index.setdefault(b, len(index))) for a, b in pairs
        ]
        return cls(name, name, format, list(index), edges)

    def expand(self, members: Mapping[str, list[str]]) -> None:
        """Put the `members` of each label that has several in its place, with its edges."""
        if members.keys().isdisjoint(self.labels):
            return
        places = [[place] for place in range(len(self.labels))]
        for place, label in enumerate(list(self.labels)):
            if label in members:
                self.labels[place], *others = members[label]
                places[place] += (self.add(other, self.positions.get(place)) for other in others)
        if self.edges is not None:
            edges = np.array(self.edges, dtype=np.int64).reshape(-1, 2)
            is_several = np.array([len(each) > 1 for each in places])[edges].any(axis=1)
            further = [
                (i, j) for a, b in edges[is_several].tolist() for i in places[a] for j in places[b]
            ]
            self.edges = np.concatenate([edges, np.array(further, dtype=np.int64).reshape(-1, 2)])

    def with_genes(self, genes: tuple[str, ...], gene_of: Mapping[str, str]) -> Pathway:
        if self.edges is None:
            return Pathway(self.id, self.name, genes)
        found = list(map(gene_of.__getitem__, self.labels))
        place = {gene: number for number, gene in enumerate(genes)}
        places = np.array([place.get(gene, -1) for gene in found], dtype=np.int64)
        ends = places[np.array(self.edges, dtype=np.int64).reshape(-1, 2)]
        low, high = ends.min(axis=1), ends.max(axis=1)
        pairs = np.unique((low * len(genes) + high)[(low >= 0) & (low != high)])
        edges = np.column_stack(np.divmod(pairs, max(1, len(genes)))).astype(np.int32)
        positions = {found[n]: point for n, point in reversed(self.positions.items()) if found[n]}
        return Pathway(self.id, self.name, genes, edges, positions)


class Members:
    """The labels of many drafts, each looked at once however many of them hold it."""

    def __init__(self, drafts: Sequence[Draft]) -> None:
        self._drafts, self._sizes = drafts, [len(draft.labels) for draft in drafts]
        self.labels, self._codes = numbered([draft.labels for draft in drafts])

    def pathways(self, gene_of: Mapping[str, str]) -> list[Pathway]:
        """Each draft with its labels' genes, sorted and distinct."""
        found = list(map(gene_of.__getitem__, self.labels))
        genes = sorted({"", *found})
        rank = dict(zip(genes, count()))
        ranks = np.fromiter(map(rank.__getitem__, found), np.int64, len(found))[self._codes]
        starts = np.arange(len(self._drafts) + 1) << 32
        pairs = np.sort((np.repeat(starts[:-1], self._sizes) | ranks)[ranks > 0])
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        places = pairs & 0xFFFFFFFF
        names, pathways = np.array(genes, dtype=object)[places].tolist(), []
        bounds = pairwise(np.searchsorted(pairs, starts).tolist())
        for draft, (start, end) in zip(self._drafts, bounds, strict=True):
            own = NumberedGenes(names[start:end])
            own.among, own.places = genes, places[start:end]
            pathways.append(draft.with_genes(own, gene_of))
        return pathways
