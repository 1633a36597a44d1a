"""Gene scores under the status shuffle.

Which genes and graph pairs exist is the same in every permutation, so the innermost loops run
over LANES permutations at once: they vectorise, and each branch is paid once for all lanes.
"""

import numpy as np

from mudpath.backends.cpu.bits import below, bit_of, philox, popcount
from mudpath.backends.cpu.host import compiled
from mudpath.backends.interface.permutations import WksProblem, bitset_words

LANES = 32


def gene_scores(problem: WksProblem, key: int, first: int) -> tuple[np.ndarray, np.ndarray]:
    """Mutation factors (genes, LANES) and interaction factors (nodes, LANES) from `first` on."""
    tumours, genes = len(problem.tumour_start) - 1, len(problem.gene_start) - 1
    factor = np.zeros((genes, LANES))
    harmful_lanes = np.empty(len(problem.gene), np.uint32)
    _mutation_factors(
        problem,
        np.uint64(key),
        first,
        np.empty((np.diff(problem.tumour_start).max(), LANES)),
        np.empty((4, LANES), np.uint32),
        np.zeros((genes, LANES), np.int32),
        factor,
        harmful_lanes,
    )
    most_nodes = np.diff(problem.node_start).max()
    interaction = np.zeros((problem.node_start[-1], LANES))
    _interaction_factors(
        problem,
        harmful_lanes,
        np.empty((most_nodes, tumours), np.uint32),
        np.empty((most_nodes, bitset_words(tumours)), np.uint64),
        np.empty((most_nodes, LANES)),
        np.empty((most_nodes, LANES)),
        np.empty(most_nodes),
        np.zeros(LANES),
        interaction,
    )
    np.exp(interaction, out=interaction)
    return factor, interaction


@compiled
def _mutation_factors(
    problem: WksProblem,
    key: np.uint64,
    first: int,
    labels: np.ndarray,
    words: np.ndarray,
    harmful: np.ndarray,
    factor: np.ndarray,
    harmful_lanes: np.ndarray,
) -> None:
    """Fills `factor`, and for each mutation a bit for every lane where it is non-synonymous."""
    tumours = len(problem.tumour_start) - 1
    for tumour in range(tumours):
        start = problem.tumour_start[tumour]
        burden = problem.tumour_start[tumour + 1] - start
        for place in range(burden):
            mutation = start + place
            if mutation & 3 == 0:
                for lane in range(LANES):
                    block = philox(key, first + lane, mutation >> 2)
                    words[0, lane], words[1, lane], words[2, lane], words[3, lane] = block
            if first == 0:
                words[mutation & 3, 0] = 0xFFFFFFFF  # picks itself: the observed data
            label = problem.label[mutation]
            for lane in range(LANES):
                other = below(words[mutation & 3, lane], place + 1)
                labels[place, lane] = labels[other, lane]
                labels[other, lane] = label
        for place in range(burden):
            gene, per_kilobase = problem.gene[start + place], problem.per_kilobase[start + place]
            lanes = np.int64(0)
            for lane in range(LANES):
                label = labels[place, lane]
                factor[gene, lane] += max(label, 0.0) * per_kilobase
                harmful[gene, lane] += label >= 0
                lanes |= np.int64(label >= 0) << lane
            harmful_lanes[start + place] = lanes
    for gene in range(len(factor)):
        total = problem.gene_start[gene + 1] - problem.gene_start[gene]
        for lane in range(LANES):
            count = harmful[gene, lane]
            factor[gene, lane] *= count / (tumours * max(total - count, 1))


@compiled
def _interaction_factors(
    problem: WksProblem,
    harmful_lanes: np.ndarray,
    lanes_hit: np.ndarray,
    ever_hit: np.ndarray,
    hit: np.ndarray,
    passing: np.ndarray,
    most_hit: np.ndarray,
    both: np.ndarray,
    total: np.ndarray,
) -> None:
    """Fills `total` with the log of each node's interaction factor.

    For the graph at hand, `ever_hit` has each node's tumours with any mutation as a bitset, and
    `lanes_hit` the lanes in which such a tumour has a non-synonymous one; `hit` counts those.
    """
    tumours, limit = float(len(problem.tumour_start) - 1), problem.limit
    for pathway in range(len(problem.size)):
        base = problem.node_start[pathway]
        nodes = problem.node_start[pathway + 1] - base
        for node in range(nodes):
            gene = problem.member_gene[problem.member_start[pathway] + node]
            for word in range(ever_hit.shape[1]):
                ever_hit[node, word] = 0
            for lane in range(LANES):
                hit[node, lane] = passing[node, lane] = 0
            most_hit[node] = problem.gene_start[gene + 1] - problem.gene_start[gene]
            for index in range(problem.gene_start[gene], problem.gene_start[gene + 1]):
                mutation = problem.by_gene[index]
                tumour = problem.tumour[mutation]
                before = lanes_hit[node, tumour] * (
                    ever_hit[node, tumour >> 6] & bit_of(tumour) > 0
                )
                ever_hit[node, tumour >> 6] |= bit_of(tumour)
                lanes_hit[node, tumour] = before | harmful_lanes[mutation]
                new_lanes = np.int64(harmful_lanes[mutation]) & ~np.int64(before)
                for lane in range(LANES):
                    hit[node, lane] += np.int32((new_lanes >> lane) & 1)

        for node in range(nodes):
            row = problem.distance_start[pathway] + node * nodes
            for other in range(node + 1, nodes):
                steps = problem.distance[row + other]
                if steps == 0 or steps * tumours > limit * (
                    tumours + most_hit[node] + most_hit[other]
                ):
                    continue
                for word in range(ever_hit.shape[1]):
                    shared = ever_hit[node, word] & ever_hit[other, word]
                    while shared:
                        rest = shared & (shared - np.uint64(1))
                        tumour = 64 * word + popcount((shared ^ rest) - np.uint64(1))
                        lanes = np.int64(lanes_hit[node, tumour] & lanes_hit[other, tumour])
                        for lane in range(LANES):
                            both[lane] += np.int32((lanes >> lane) & 1)
                        shared = rest
                scale = steps * tumours
                for lane in range(LANES):
                    either = hit[node, lane] + hit[other, lane] - both[lane]
                    gap = scale * either / ((either - both[lane]) * (either + tumours))
                    both[lane] = 0
                    passes = 1.0 if gap <= limit else 0.0  # also false for 0 / 0
                    gap = gap if gap <= limit else 0.0
                    total[base + node, lane] += gap
                    total[base + other, lane] += gap
                    passing[node, lane] += passes
                    passing[other, lane] += passes

            for index in range(problem.unlisted_at.shape[1]):
                count = problem.unlisted_at[base + node, index]
                if count:
                    for lane in range(LANES):
                        gap = (index + 1) * tumours / (hit[node, lane] + tumours)
                        passes = count if (gap <= limit) & (hit[node, lane] > 0) else 0.0
                        total[base + node, lane] += passes * gap
                        passing[node, lane] += passes
            for lane in range(LANES):
                mean = total[base + node, lane] / passing[node, lane]
                total[base + node, lane] = -mean if passing[node, lane] else -np.inf
