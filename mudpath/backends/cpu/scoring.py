"""GSVA and ssGSEA on the CPU, in pieces that fit its caches."""

from collections.abc import Callable

import numpy as np

from mudpath.backends.cpu import linear_scores
from mudpath.backends.cpu.host import Host
from mudpath.backends.cpu.kernel_cdf import count_at_or_below, smoothers
from mudpath.backends.cpu.rows import LANES, TILE, empty_rows
from mudpath.backends.cpu.set_walk import area_terms, rank_genes, set_sums, walk_tile
from mudpath.backends.cpu.sorting import Networks, networks_for
from mudpath.backends.interface.scoring import GeneSets, Report
from mudpath.backends.interface.smoothing import Smoothing

_CELLS_AT_ONCE = 2**16
_TUMOURS_AT_ONCE = 8
_SETS_AT_ONCE = 256


class NumpyScoring(Host):
    def kernel_cdf(
        self,
        expression: np.ndarray,
        smoothing: Smoothing | None,
        report: Report,
        new: np.ndarray | None = None,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> np.ndarray:
        genes, tumours = expression.shape
        levels = np.empty((expression if new is None else new).shape, np.int64)
        size = max(16, _CELLS_AT_ONCE // tumours)

        def count(start: int, stop: int) -> None:
            values = np.array(expression[start:stop], order="C")
            if new is None:
                levels[start:stop] = count_at_or_below(values)
            else:
                added = np.array(new[start:stop], order="C")
                among_all = count_at_or_below(np.hstack([values, added]))[:, tumours:]
                levels[start:stop] = among_all - count_at_or_below(added)

        if smoothing is None:
            meanwhile()
            self.in_pieces(count, genes, size, report)
        else:
            make_worker = smoothers(expression, new, smoothing, levels)
            self.in_one_call_each(make_worker, genes, size, report, meanwhile)
        return levels

    def set_walk(self, levels: np.ndarray, sets: GeneSets, report: Report) -> np.ndarray:
        levels = np.ascontiguousarray(levels)
        genes, tumours = levels.shape
        tiles = -(-tumours // LANES)
        kind = np.uint16 if genes <= 2**16 else np.uint32
        positions = empty_rows(tiles * genes, kind).reshape(tiles, genes, LANES)
        steps, bounds = networks_for(sets.sizes)
        scores = np.empty((len(sets), tumours))

        def rank(start: int, stop: int) -> None:
            rank_genes(levels, start, stop, positions)

        def walk(start: int, stop: int) -> None:
            offsets, found = sets.offsets[start : stop + 1], empty_rows(stop - start)
            visited = empty_rows(np.diff(offsets).max() + 1, kind)
            networks = Networks(steps, bounds[start:stop])
            for tile in range(tiles):
                walk_tile(positions[tile], sets.members, offsets, networks, visited, found)
                first = tile * LANES
                scores[start:stop, first : first + LANES] = found[:, : tumours - first]

        self.in_pieces(rank, tumours, TILE)
        self.in_pieces(walk, len(sets), _SETS_AT_ONCE, report)
        return scores

    def walk_area(self, expression: np.ndarray, sets: GeneSets, report: Report) -> np.ndarray:
        genes, tumours = expression.shape
        weight_of_rank = np.arange(genes + 1) ** 0.25
        outside = genes - sets.sizes[:, None]
        scores = np.empty((len(sets), tumours))

        def fill(start: int, stop: int) -> None:
            values = np.array(expression[:, start:stop].T, order="C")
            terms = area_terms(count_at_or_below(values), weight_of_rank)
            sums = set_sums(terms.reshape(genes, -1), sets.members, sets.offsets)
            weight, steps, weighted = np.split(sums, 3, axis=1)
            scores[:, start:stop] = weighted / weight - (genes * (genes + 1) / 2 - steps) / outside

        self.in_pieces(fill, tumours, _TUMOURS_AT_ONCE, report)
        return scores

    def z_scores(self, expression: np.ndarray, sets: GeneSets, report: Report) -> np.ndarray:
        return linear_scores.z_scores(expression, sets, self, report)

    def plage(self, expression: np.ndarray, sets: GeneSets, report: Report) -> np.ndarray:
        return linear_scores.plage(expression, sets, self, report)
