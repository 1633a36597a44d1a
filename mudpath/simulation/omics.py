"""Made-up copy number and expression, both (genes, tumours)."""

from collections.abc import Mapping

import numpy as np

from mudpath.simulation.genome import Genome

_GENES_PER_ARM = 400
_BREAKS_PER_GENE = 0.005
_CIS_EFFECT = 0.5
_AMPLICON_REACH = 2


def copy_number(random: np.random.Generator, genes: int, tumours: int) -> np.ndarray:
    """Log2 ratios in segments, so that neighbouring genes are alike and some identical."""
    starts = random.random((genes, tumours)) < _BREAKS_PER_GENE
    starts[::_GENES_PER_ARM] = True
    level = np.round(random.laplace(0, 0.2, starts.sum()), 3)
    return level[np.cumsum(starts.T).reshape(tumours, genes).T - 1]


def amplify(
    random: np.random.Generator, copies: np.ndarray, gene: int, carriers: np.ndarray
) -> None:
    """A focal peak: each carrier's amplicon has the gene, and a few neighbours of its own."""
    for tumour in carriers:
        before, after = random.integers(0, _AMPLICON_REACH + 1, 2)
        copies[max(gene - before, 0) : gene + after + 1, tumour] = round(random.uniform(1.5, 3), 3)


def expression(
    random: np.random.Generator,
    genome: Genome,
    copies: np.ndarray,
    planted: Mapping[int, np.ndarray],
) -> np.ndarray:
    """On a log2 scale. A pathway's genes follow its activity: noise, plus what is `planted`."""
    values = random.normal(0, 0.8, copies.shape) + _CIS_EFFECT * copies
    memberships = np.bincount(np.concatenate(genome.members), minlength=len(values))
    for pathway, members in enumerate(genome.members):
        activity = random.normal(size=values.shape[1]) + planted.get(pathway, 0)
        values[members] += 0.4 * activity / np.sqrt(memberships[members, None])
    return np.round(values + random.uniform(6, 12, (len(values), 1)), 3)
