"""The WKS statistic of every pathway, from one sort per permutation.

Three kinds of *event* are sorted together by score: *levels* (a node, or a gene for all its
pathways without a graph), every gene with an interaction factor of 0, and every gene with its
imputed one. One sweep down that list then counts the outside genes at or above each level.
"""

from typing import NamedTuple

import numpy as np

from mudpath.backends.cpu.gene_scores import LANES, gene_scores
from mudpath.backends.cpu.host import compiled
from mudpath.backends.interface.permutations import (
    BELOW_ANCHOR,
    PEAK,
    TAIL,
    TIE,
    Imputation,
    WksProblem,
)

# exp() of a larger log score could overflow.
_LARGEST_PLAIN_SCORE = 700.0


class Events(NamedTuple):
    level_gene: np.ndarray
    """(levels,) with the nodes first."""
    start: np.ndarray
    """(events + 1,) offsets into `pathway`."""
    pathway: np.ndarray
    """The pathways that each event belongs to."""
    index_mask: np.uint64
    """The low bits of a sort key, which hold the event's number."""


def list_events(problem: WksProblem) -> Events:
    genes, nodes = len(problem.gene_start) - 1, problem.node_start[-1]
    pathway = np.repeat(np.arange(len(problem.size)), np.diff(problem.member_start))
    is_node = (np.diff(problem.node_start) > 0)[pathway]
    gene = problem.member_gene
    shared_genes, shared_level = np.unique(gene[~is_node], return_inverse=True)
    levels = nodes + len(shared_genes)
    event = np.concatenate(
        [np.arange(nodes), nodes + shared_level, levels + gene, levels + genes + gene[is_node]]
    )
    owner = np.concatenate([pathway[is_node], pathway[~is_node], pathway, pathway[is_node]])
    events = int(levels + genes * (2 if nodes else 1))
    order = np.argsort(event, kind="stable")
    return Events(
        np.concatenate([gene[is_node], shared_genes]).astype(np.uint32),
        np.searchsorted(event[order], np.arange(events + 1)).astype(np.uint32),
        owner[order].astype(np.uint32),
        np.uint64((1 << events.bit_length()) - 1),
    )


def wks_batch(
    problem: WksProblem, imputation: Imputation, events: Events, key: int, permutations: range
) -> np.ndarray:
    """(permutations, 3, pathways, 2) for at most LANES permutations."""
    factor, interaction = gene_scores(problem, key, permutations.start)
    count, pathways, members = len(permutations), len(problem.size), len(problem.member_gene)
    keys = np.empty((count, len(events.start) - 1), np.uint64)
    score = np.empty((count, len(events.level_gene)))
    _sort_keys(events, imputation.draw, factor, interaction, score, keys)
    keys.sort()
    tails = np.empty((count, 3, pathways, 2))
    _sweep(
        problem,
        events,
        imputation.share,
        keys,
        score,
        np.exp(np.minimum(score, _LARGEST_PLAIN_SCORE)),
        np.empty((keys.shape[1] + 1, 3), np.uint32),
        np.empty((pathways, 3), np.uint32),
        np.empty(members, np.uint32),
        np.empty(members),
        np.empty(members),
        tails,
    )
    return tails


@compiled
def _sort_keys(
    events: Events,
    draw: np.ndarray,
    factor: np.ndarray,
    interaction: np.ndarray,
    score: np.ndarray,
    keys: np.ndarray,
) -> None:
    """A key is a score's leading bits, then the event. A level sorts below the genes it ties."""
    levels, genes = len(events.level_gene), len(factor)
    for event in range(keys.shape[1]):
        if event < levels:
            gene, scale = int(events.level_gene[event]), 1 - TIE
        elif event < levels + genes:
            gene, scale = event - levels, 1.0
        else:
            gene = event - levels - genes
            scale = 1 + draw[gene]
        for lane in range(min(len(keys), LANES)):
            value = factor[gene, lane]
            if event < len(interaction):
                value *= 1 + interaction[event, lane]
            if event < levels:
                score[lane, event] = value
            bits = np.float64(value * scale).view(np.uint64) << np.uint64(1)
            keys[lane, event] = (bits & ~events.index_mask) | np.uint64(event)


@compiled
def _sweep(
    problem: WksProblem,
    events: Events,
    share: np.ndarray,
    keys: np.ndarray,
    score: np.ndarray,
    weight: np.ndarray,
    visits: np.ndarray,
    seen: np.ndarray,
    ranked_level: np.ndarray,
    outside: np.ndarray,
    lower: np.ndarray,
    tails: np.ndarray,
) -> None:
    """`visits` holds the events of some pathway, each with the plain and imputed genes down to
    it. `seen` holds each pathway's next free place in `ranked_level`, and its own such genes.
    """
    levels = len(events.level_gene)
    first_imputed = levels + len(problem.gene_start) - 1
    for lane in range(len(keys)):
        plain = imputed = kept = 0
        for place in range(keys.shape[1] - 1, -1, -1):
            key = keys[lane, place]
            if key <= events.index_mask:
                break  # a score of 0 is no level: every outside gene is at or above it
            event = np.uint32(key & events.index_mask)
            imputed += bool(event >= first_imputed)
            plain += bool((event >= levels) & (event < first_imputed))
            visits[kept, 0], visits[kept, 1], visits[kept, 2] = event, plain, imputed
            kept += events.start[event + np.uint32(1)] > events.start[event]

        for pathway in range(len(seen)):
            seen[pathway, 0], seen[pathway, 1], seen[pathway, 2] = (
                problem.member_start[pathway],
                0,
                0,
            )
        for visit in range(kept):
            event = visits[visit, 0]
            owners = range(events.start[event], events.start[event + np.uint32(1)])
            if event >= levels:
                kind = 1 + (event >= first_imputed)
                for index in owners:
                    seen[events.pathway[index], kind] += 1
                continue
            for index in owners:
                owner = events.pathway[index]
                slot = seen[owner, 0]
                seen[owner, 0] += 1
                ranked_level[slot] = event
                outside[slot] = (1 - share[owner]) * (visits[visit, 1] - seen[owner, 1])
                outside[slot] += share[owner] * (visits[visit, 2] - seen[owner, 2])

        for pathway in range(len(seen)):
            top, end = problem.member_start[pathway], np.int64(seen[pathway, 0])
            # Weights are relative to the second gene's, so neither test overflows or loses them.
            second = score[lane, ranked_level[top + 1]] if top + 1 < end else 0.0
            unit = np.exp(-second)
            rest = (problem.size[pathway] - (end - top)) * unit
            for slot in range(end - 1, top, -1):
                level = ranked_level[slot]
                if second < _LARGEST_PLAIN_SCORE:
                    weight_here = weight[lane, level] * unit
                else:
                    weight_here = np.exp(score[lane, level] - second)
                lower[slot] = rest
                rest += weight_here
            relative = 0.0
            if top < end:
                lower[top], relative = rest, np.exp(second - score[lane, ranked_level[top]])
            per_outside = 1 / max(problem.universe - problem.size[pathway], 1)
            for test in range(2):
                per_weight = 1 / rest if test else relative / (1 + relative * rest)
                anchor = problem.anchor[pathway, test] * (1 - TIE)
                tail, peak, below_anchor = 1.0, 0.0, 1.0
                for slot in range(top + test, end):
                    own, below = score[lane, ranked_level[slot]], lower[slot] * per_weight
                    here = below + outside[slot] * per_outside
                    peak = own if here < tail else peak
                    tail = min(tail, here)
                    below_anchor = below if own >= anchor else below_anchor
                tails[lane, TAIL, pathway, test], tails[lane, PEAK, pathway, test] = tail, peak
                tails[lane, BELOW_ANCHOR, pathway, test] = below_anchor
