"""The two nulls of joint coverage, and its excess over independence."""

import numpy as np

from mudpath.backends.cpu.bits import below, bit_of, philox, popcount
from mudpath.backends.cpu.compilation import compiled
from mudpath.backends.interface.permutations import CoveragePairs, MutationMatrix


@compiled
def throw_uniformly(
    throws: int, tumours: int, covered: int, key: np.uint64, first: int, hits: np.ndarray
) -> None:
    """Adds to `hits` (permutations,)."""
    for block in range((throws + 3) // 4):
        left = throws - 4 * block
        for index in range(len(hits)):
            word0, word1, word2, word3 = philox(key, first + index, block)
            missed = covered - hits[index]
            missed -= np.int64(below(word0, tumours)) < missed
            missed -= (np.int64(below(word1, tumours)) < missed) & (left > 1)
            missed -= (np.int64(below(word2, tumours)) < missed) & (left > 2)
            missed -= (np.int64(below(word3, tumours)) < missed) & (left > 3)
            hits[index] = covered - missed


@compiled
def run_chains(
    matrix: MutationMatrix,
    rounds: int,
    key: np.uint64,
    first: int,
    column_bits: np.uint64,
    cell: np.ndarray,
    ones: np.ndarray,
    picks: np.ndarray,
    shuffled: np.ndarray,
    coverage: np.ndarray,
) -> None:
    """Fills `shuffled` (chains, entries) and the zeroed `coverage` (chains, sets, words).

    `ones` is the matrix as one bitset, and `cell` each entry's place in it: the gene, then
    `column_bits` of tumour. A swap waits on memory, and this way reads four words in all.
    """
    entries = len(matrix.gene)
    word_shift, column = np.uint64(6), (np.uint64(1) << column_bits) - np.uint64(1)
    for chain in range(len(shuffled)):
        for word in range(len(ones)):
            ones[word] = 0
        for entry in range(entries):
            place = np.uint64(matrix.gene[entry]) << column_bits | np.uint64(matrix.tumour[entry])
            cell[entry] = place
            ones[place >> word_shift] |= bit_of(place)
        for round_ in range(rounds):
            for block in range(32):
                word0, word1, word2, word3 = philox(key, first + chain, 32 * round_ + block)
                picks[block], picks[32 + block] = below(word0, entries), below(word1, entries)
                picks[64 + block], picks[96 + block] = below(word2, entries), below(word3, entries)
            for swap in range(64):
                a, b = picks[2 * swap], picks[2 * swap + 1]
                old_a, old_b = cell[a], cell[b]
                trade = (old_a ^ old_b) & column
                new_a, new_b = old_a ^ trade, old_b ^ trade
                repeats = ones[new_a >> word_shift] & bit_of(new_a)
                if repeats | ones[new_b >> word_shift] & bit_of(new_b):
                    continue
                ones[old_a >> word_shift] ^= bit_of(old_a)
                ones[old_b >> word_shift] ^= bit_of(old_b)
                ones[new_a >> word_shift] ^= bit_of(new_a)
                ones[new_b >> word_shift] ^= bit_of(new_b)
                cell[a], cell[b] = new_a, new_b
        for entry in range(entries):
            shuffled[chain, entry] = cell[entry] & column
        for gene_set in range(coverage.shape[1]):
            for index in range(matrix.set_start[gene_set], matrix.set_start[gene_set + 1]):
                tumour = np.uint32(shuffled[chain, np.uint32(matrix.set_entry[index])])
                coverage[chain, gene_set, tumour >> word_shift] |= bit_of(tumour)


@compiled
def count_excess(
    coverage: np.ndarray,
    tumours: int,
    pairs: CoveragePairs,
    common: np.ndarray,
    excess: np.ndarray,
) -> None:
    """Fills `excess` (chains, pairs). `common` (words,) holds the group at hand."""
    words = coverage.shape[2]
    for chain in range(len(coverage)):
        group, group_count = -1, 0
        for pair in range(len(pairs.group)):
            if pairs.group[pair] != group:
                group, group_count = pairs.group[pair], 0
                for word in range(words):
                    common[word] = ~np.uint64(0)
                    for index in range(pairs.group_start[group], pairs.group_start[group + 1]):
                        common[word] &= coverage[chain, pairs.group_set[index], word]
                    group_count += popcount(common[word])
            candidate = np.uint32(pairs.candidate[pair])
            both = candidate_count = 0
            for word in range(words):
                both += popcount(common[word] & coverage[chain, candidate, word])
                candidate_count += popcount(coverage[chain, candidate, word])
            excess[chain, pair] = tumours * both - group_count * candidate_count
