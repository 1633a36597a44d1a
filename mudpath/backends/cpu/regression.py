"""Cox's risk sets and shuffles on the CPU. Innermost loops run over models, so they vectorise."""

import numpy as np

from mudpath.backends.cpu.bits import below, philox
from mudpath.backends.cpu.compilation import compiled, inlined
from mudpath.backends.cpu.host import Host


class NumpyRegression(Host):
    def risk_sets(
        self,
        weights: np.ndarray,
        features: np.ndarray,
        covariates: np.ndarray,
        tied: np.ndarray,
        stratum: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        models, terms = weights.shape[1], covariates.shape[1] + 1
        # The weighted sums of products of 1 and the terms, two at a time: first 1, then each term.
        first, second = np.triu_indices(terms + 1)
        at_risk, leaving, sums = np.zeros((3, len(first), models))
        totals = np.empty((np.count_nonzero(tied), models))
        factors = np.empty((terms + 1, models))
        pairs = np.column_stack([first, second])
        _sum(
            weights,
            features,
            covariates,
            tied,
            stratum,
            pairs,
            at_risk,
            leaving,
            factors,
            totals,
            sums,
        )
        moments = np.empty((terms + 1, terms + 1, models))
        moments[first, second] = moments[second, first] = sums
        return np.log(totals, out=totals).sum(axis=0), moments[0, 1:], moments[1:, 1:]

    def shuffled_tumours(
        self, stratum_start: np.ndarray, key: int, permutations: range
    ) -> np.ndarray:
        source = np.empty((len(stratum_start), len(permutations)), np.int32)
        words = np.empty((4, len(permutations)), np.uint32)
        _shuffle(stratum_start, np.uint64(key), permutations.start, words, source)
        return source


@compiled
def _sum(
    weights: np.ndarray,
    features: np.ndarray,
    covariates: np.ndarray,
    tied: np.ndarray,
    stratum: np.ndarray,
    pairs: np.ndarray,
    at_risk: np.ndarray,
    leaving: np.ndarray,
    factors: np.ndarray,
    totals: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Fill `totals` (events, models) and `sums`. The three arrays before them are scratch."""
    models, terms = weights.shape[1], len(factors) - 1
    event = waiting = 0
    for tumour in range(len(tied)):
        if tumour and stratum[tumour] != stratum[tumour - 1]:
            _clear(at_risk)
        into = leaving if tied[tumour] > 1 else at_risk
        for model in range(models):
            factors[0, model] = weights[tumour, model]
            factors[1, model] = weights[tumour, model] * features[tumour, model]
        for pair in range(len(pairs)):
            a, b = pairs[pair, 0], pairs[pair, 1]
            if a == b == 1:
                for model in range(models):
                    into[pair, model] += factors[1, model] * features[tumour, model]
                continue
            row = 1 if a == 1 or b == 1 else 0
            shared = covariates[tumour, a - 2] if a > 1 else 1.0
            shared *= covariates[tumour, b - 2] if b > 1 else 1.0
            for model in range(models):
                into[pair, model] += factors[row, model] * shared
        waiting += tied[tumour] > 0
        if waiting < tied[tumour]:
            continue
        for _ in range(waiting):
            if waiting > 1:  # Efron: tied events join the risk set in equal parts.
                part = 1 / waiting
                for pair in range(len(pairs)):
                    for model in range(models):
                        at_risk[pair, model] += leaving[pair, model] * part
            for model in range(models):
                totals[event, model] = at_risk[0, model]
                factors[0, model] = 1 / at_risk[0, model]
            for term in range(1, terms + 1):
                for model in range(models):
                    factors[term, model] = at_risk[term, model] * factors[0, model]
                    sums[term, model] += factors[term, model]
            for pair in range(terms + 1, len(pairs)):
                a, b = pairs[pair, 0], pairs[pair, 1]
                for model in range(models):
                    product = at_risk[pair, model] * factors[0, model]
                    sums[pair, model] += product - factors[a, model] * factors[b, model]
            event += 1
        if waiting > 1:
            _clear(leaving)
        waiting = 0


@inlined
def _clear(sums: np.ndarray) -> None:
    for pair in range(len(sums)):
        for model in range(sums.shape[1]):
            sums[pair, model] = 0


@compiled
def _shuffle(
    stratum_start: np.ndarray, key: np.uint64, first: int, words: np.ndarray, source: np.ndarray
) -> None:
    for tumour in range(len(source)):
        if tumour % 4 == 0:
            for lane in range(source.shape[1]):
                drawn = philox(key, first + lane, tumour // 4)
                words[0, lane], words[1, lane], words[2, lane], words[3, lane] = drawn
        start = stratum_start[tumour]
        for lane in range(source.shape[1]):
            other = np.uint64(start) + below(words[tumour % 4, lane], tumour - start + 1)
            source[tumour, lane] = source[other, lane]
            source[other, lane] = tumour
