"""How many mutations a gene would have without selection.

A gene's count is Poisson at a rate of its own: the product of its length, of its region's rate, and
of a gamma variable for all else. A length that is not given is a mixture over likely values.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import betainc, digamma, gammaln

from mudpath.selection.calls import Evidence
from mudpath.stats.tails import SMALLEST_P, ragged

GENOME = 20_000
# Human coding sequences: their logs are like Student's t, from 100 bases to titin's 108,000.
_MEDIAN_BASES, _LOG_SCALE, _DEGREES = 1300, 0.66, 8
_STEP = 0.35
_LOG_LENGTHS = np.arange(np.log(100), np.log(150_000), _STEP)
# A stated length may be another transcript's, and a few genes mutate far faster than any covariate
# explains. Without these, only silent mutations would protect such a gene.
_STATED_TIMES, _STATED_CHANCE = np.array([1, 3]), np.array([0.98, 0.02])
_NEIGHBOURHOOD_BASES, _NEIGHBOURS_PRIOR_MUTATIONS = 1e6, 5
_GENES_FOR_FIT, _MOST_STEPS = 3000, 12
# Log rate, weights of the region's rate and of its density of genes, and log shape.
_PRIOR_MEAN, _PRIOR_SD = np.array([0, 0.5, 0, np.log(5)]), np.array([1e3, 0.5, 0.2, 0.4])
_LOG_SHAPES = np.log([1.5, 10])
# The variance, between neutral genes, of the log ratio of silent to other mutations.
_SILENT_SHARE_VARIANCE = 0.04


@dataclass(frozen=True)
class Lengths:
    """Each gene's possible lengths, (nodes,) each, sorted by gene."""

    gene: np.ndarray
    relative: np.ndarray
    """In median genes."""
    prior: np.ndarray
    log_weight: np.ndarray
    """Of the prior times the likelihood of the gene's last mutated codon."""

    @classmethod
    def of(cls, stated: np.ndarray, codons: np.ndarray, last_codon: np.ndarray) -> "Lengths":
        """From (genes,) each. `stated` is NaN where unknown."""
        is_stated, reached = ~np.isnan(stated), 3.0 * last_codon
        gene, node = ragged(np.where(is_stated, len(_STATED_TIMES), len(_LOG_LENGTHS)))
        bases, prior, log_likelihood = np.zeros((3, len(gene)))
        known = is_stated[gene]
        bases[known] = np.fmax(stated, reached)[gene[known]] * _STATED_TIMES[node[known]]
        prior[known] = _STATED_CHANCE[node[known]]
        log_bases, chance, likelihood = _from_codons(codons[~is_stated], reached[~is_stated])
        bases[~known], log_likelihood[~known] = np.exp(log_bases).ravel(), likelihood.ravel()
        prior[~known] = chance[node[~known]]
        return cls(gene, bases / _MEDIAN_BASES, prior, np.log(prior) + log_likelihood)

    def of_genes(self, chosen: np.ndarray) -> "Lengths":
        """For a mask of genes, which are numbered anew."""
        nodes = chosen[self.gene]
        gene = (np.cumsum(chosen) - 1)[self.gene[nodes]]
        return Lengths(gene, self.relative[nodes], self.prior[nodes], self.log_weight[nodes])

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.flatnonzero(np.diff(self.gene, prepend=-1))

    def total(self, of_nodes: np.ndarray) -> np.ndarray:
        return np.add.reduceat(of_nodes, self._starts)

    def posterior(self, log_likelihood: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(nodes,) weights that sum to 1 in each gene, and (genes,) the log of their sum before."""
        log_weight = self.log_weight + log_likelihood
        highest = np.maximum.reduceat(log_weight, self._starts)
        weight = np.exp(log_weight - highest[self.gene])
        total = self.total(weight)
        return weight / total[self.gene], highest + np.log(total)


def _from_codons(codons: np.ndarray, reached: np.ndarray) -> tuple[np.ndarray, ...]:
    """(genes, bins) log lengths, (bins,) their prior, and (genes, bins) log likelihoods.

    k codons, spread evenly, have likelihood length^-k if the gene reaches the last of them.
    """
    spread = (_LOG_LENGTHS - np.log(_MEDIAN_BASES)) / _LOG_SCALE
    prior = (1 + spread**2 / _DEGREES) ** (-(_DEGREES + 1) / 2)
    end = np.log(np.clip(reached, 1, np.exp(_LOG_LENGTHS[-1])))[:, None]
    low = np.maximum(_LOG_LENGTHS - _STEP / 2, end)
    width = np.maximum(_LOG_LENGTHS + _STEP / 2 - low, 0)
    k = codons[:, None] + 1e-6
    likelihood = np.log(-np.expm1(-k * width) / k + SMALLEST_P) - k * (low - end)
    log_bases = np.where(width > 0, low + np.minimum(width / 2, 1 / k), _LOG_LENGTHS)
    return log_bases, prior / prior.sum(), likelihood


@dataclass(frozen=True)
class Background:
    """Fitted to the genes that have a mutation, so that no list of all genes is needed."""

    lengths: Lengths
    counts: np.ndarray
    """(genes,) silent and non-synonymous together."""
    exposure: np.ndarray
    covariates: np.ndarray
    """(genes, 3): 1, and the log rate and density of the genes nearby."""
    parameters: np.ndarray
    """The covariates' weights, then the log of the gamma's shape."""

    @classmethod
    def start(cls, evidence: Evidence, counts: np.ndarray, stated: np.ndarray) -> "Background":
        lengths = Lengths.of(stated, evidence.codons, evidence.last_codon)
        covariates = np.zeros((len(counts), 3))
        covariates[:, 0] = 1
        parameters = _PRIOR_MEAN.copy()
        parameters[0] = np.log(max(np.median(counts[counts > 0]) - 0.8, 0.1))
        return cls(lengths, counts, evidence.exposure, covariates, parameters)

    @property
    def shape(self) -> float:
        return float(np.exp(self.parameters[-1]))

    @cached_property
    def _mean(self) -> np.ndarray:
        """(nodes,)"""
        rate = self.exposure * np.exp(self.covariates @ self.parameters[:-1])
        return rate[self.lengths.gene] * self.lengths.relative

    @cached_property
    def _log_zero(self) -> np.ndarray:
        """(nodes,) the log chance of no mutation."""
        return -self.shape * np.log1p(self._mean / self.shape)

    def _posterior(self) -> tuple[np.ndarray, np.ndarray]:
        count = self.counts[self.lengths.gene]
        log_odds = np.log(self._mean / (self._mean + self.shape))
        return self.lengths.posterior(count * log_odds + self._log_zero)

    def genes_tested(self) -> int:
        """The genes that could have been mutated, estimated from those that were."""
        seen = self.lengths.total(self._posterior()[0] / -np.expm1(self._log_zero))
        return int(np.clip(seen[self.counts > 0].sum(), 1, GENOME))

    def with_regions(self, place: np.ndarray, neutral: np.ndarray) -> "Background":
        """Late-replicating genes lie among few others, which are as heavily mutated as they are."""
        placed = np.flatnonzero(~np.isnan(place) & (self.counts > 0))
        if not len(placed):
            return self
        placed = placed[np.argsort(place[placed], kind="stable")]
        plain = replace(self, covariates=self.covariates * [1, 0, 0])
        if_mutated = plain._mean / -np.expm1(plain._log_zero)
        expected = self.lengths.total(plain._posterior()[0] * if_mutated)
        weight = neutral / (1 + expected / self.shape)
        own = np.column_stack([weight * self.counts, weight * expected, np.ones(len(place))])[
            placed
        ]
        running = np.cumsum(np.vstack([np.zeros(3), own]), axis=0)
        reach = place[placed] + np.array([[-1], [1]]) * _NEIGHBOURHOOD_BASES
        first, last = np.searchsorted(place[placed], reach)
        observed, usual, genes = (running[last] - running[first] - own).T
        prior, density = _NEIGHBOURS_PRIOR_MUTATIONS, np.log(genes + 2)
        covariates = plain.covariates.copy()
        covariates[placed, 1] = np.log((observed + prior) / (usual + prior))
        covariates[placed, 2] = density - density.mean()
        return replace(self, covariates=covariates)

    def fitted(self, neutral: np.ndarray) -> "Background":
        """The posterior mode, by Berndt, Hall, Hall and Hausman's steps on evenly spaced genes."""
        genes = np.flatnonzero(neutral & (self.counts > 0))
        if not len(genes):
            return self
        chosen = np.zeros(len(neutral), bool)
        chosen[genes[:: -(-len(genes) // _GENES_FOR_FIT)]] = True
        arrays = (array[chosen] for array in (self.counts, self.exposure, self.covariates))
        best = Background(self.lengths.of_genes(chosen), *arrays, self.parameters)  # type: ignore[call-arg]
        # With few repeats the rate could sink without end, but a genome has only so many genes.
        lowest = np.array([np.log(self.counts[genes].sum() / GENOME / 2), 0, -1, _LOG_SHAPES[0]])
        highest = np.array([np.inf, 1.5, 0, _LOG_SHAPES[1]])
        best = replace(best, parameters=np.clip(best.parameters, lowest, highest))
        (value, slope, curvature), reach = best._objective(), 1.0
        for _ in range(_MOST_STEPS):
            at = best.parameters
            free = ~((at <= lowest) & (slope < 0) | (at >= highest) & (slope > 0))
            step = np.zeros(len(at))
            step[free] = np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
            if step @ slope < 0.05:
                break
            step *= reach / max(1, np.abs(step).max())
            trial = replace(best, parameters=np.clip(at + step, lowest, highest))
            outcome = trial._objective()
            if outcome[0] > value:
                best, (value, slope, curvature), reach = trial, outcome, 1.0
            else:
                reach /= 3
        return replace(self, parameters=best.parameters)

    def _objective(self) -> tuple[float, np.ndarray, np.ndarray]:
        """The log posterior of counts known to exceed 0, its gradient, and its information."""
        lengths, shape, counts = self.lengths, self.shape, self.counts
        weight, log_total = self._posterior()
        seen = lengths.total(lengths.prior * -np.expm1(self._log_zero))
        unseen = lengths.prior * np.exp(self._log_zero) / seen[lengths.gene]
        share, count = self._mean / (self._mean + shape), counts[lengths.gene]
        by_rate = lengths.total(weight * count * (1 - share) - (weight + unseen) * shape * share)
        by_shape = lengths.total(
            (weight + unseen) * (self._log_zero + shape * share) - weight * count * (1 - share)
        ) + shape * (digamma(counts + shape) - digamma(shape))
        scores = np.column_stack([by_rate[:, None] * self.covariates, by_shape])
        off = (self.parameters - _PRIOR_MEAN) / _PRIOR_SD
        value = (log_total + gammaln(counts + shape) - gammaln(shape) - np.log(seen)).sum()
        information = scores.T @ scores + np.diag(1 / _PRIOR_SD**2 + 0.1)
        return value - off @ off / 2, scores.sum(axis=0) - off / _PRIOR_SD, information

    def given_silent(self, silent: np.ndarray, silent_share: float) -> "Expectation":
        """Each gene's non-synonymous count, once its silent ones have shown its own rate."""
        lengths, shape = self.lengths, self.shape
        trust = 1 / (1 + _SILENT_SHARE_VARIANCE * silent)
        seen, due = trust * silent, self._mean * (silent_share * trust)[lengths.gene] + SMALLEST_P
        log_likelihood = seen[lengths.gene] * np.log(due / (due + shape))
        weight, _ = lengths.posterior(log_likelihood - shape * np.log1p(due / shape))
        return Expectation(
            lengths, weight, shape + seen, self._mean * (1 - silent_share) / (shape + due)
        )


@dataclass(frozen=True)
class Expectation:
    """A mixture of negative binomials for each gene."""

    lengths: Lengths
    weight: np.ndarray
    """(nodes,)"""
    shape: np.ndarray
    """(genes,)"""
    scale: np.ndarray
    """(nodes,)"""

    @property
    def mean(self) -> np.ndarray:
        return self.shape * self.lengths.total(self.weight * self.scale)

    @property
    def bases(self) -> np.ndarray:
        log_length = self.lengths.total(self.weight * np.log(self.lengths.relative))
        return _MEDIAN_BASES * np.exp(log_length)

    def mid_p(self, counts: np.ndarray) -> np.ndarray:
        """(genes,) of so many or more; 1 for a count of 0."""
        nodes = np.flatnonzero((self.weight > 1e-12) & (counts > 0)[self.lengths.gene])
        gene, scale = self.lengths.gene[nodes], self.scale[nodes]
        count, shape, share = counts[gene], self.shape[gene], scale / (1 + scale)
        ways = gammaln(counts + self.shape) - gammaln(self.shape) - gammaln(counts + 1)
        exactly = np.exp(ways[gene] + count * np.log(share) - shape * np.log1p(scale))
        tail = self.weight[nodes] * (betainc(count + 1, shape, share) + exactly / 2)
        return np.where(counts > 0, np.clip(np.bincount(gene, tail, len(counts)), SMALLEST_P, 1), 1)
