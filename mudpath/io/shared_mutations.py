"""Samples that share too many mutations to be of different patients."""

from math import lgamma, log

import numpy as np
import pandas as pd

from mudpath.data import Mutations

_LEAST_SHARE = 0.5
_FEWEST_SHARED = 3
_FALSE_ALARM = 1e-3
"""The chance of joining any two unrelated samples of a cohort."""
_FALSE_SHARE = 0.02
"""Once some pairs are certain, the share of false ones that may be among those reported."""
_PROBES = 20
_COMMONEST_PROBE = 500
_SAMPLES_AT_ONCE = 1000


def related_pairs(mutations: Mutations) -> list[tuple[str, str]]:
    """Pairs in which one sample has half the other's mutations, and more than chance explains.

    Mutations are compared by site, or by gene where there are no positions. A mutation's chance in
    a sample follows from how many others have it and from that sample's burden, so that hotspots
    on a small panel and hypermutated tumours join nobody.
    """
    samples = len(mutations.tumours)
    sample, variant = _occurrences(mutations.calls)
    carriers, burden = np.bincount(variant), np.bincount(sample, minlength=samples)
    is_shared = carriers[variant] > 1
    sample, variant = sample[is_shared], variant[is_shared]
    needed = np.maximum(_LEAST_SHARE * burden, _FEWEST_SHARED)
    may_be_related = np.bincount(sample, minlength=samples) >= needed
    if not may_be_related.any():
        return []
    starts = np.searchsorted(sample, np.arange(samples + 1))
    log_p = {}
    for a, b in _candidates(sample, variant, carriers, may_be_related).tolist():
        own, other = (variant[starts[each] : starts[each + 1]] for each in (a, b))
        shared = np.intersect1d(own, other, assume_unique=True)
        if burden[a] <= burden[b] and len(shared) >= needed[a]:
            share = (carriers[shared] - 1) / (samples - 1)
            chance = np.minimum(share * max(1, burden[b] / burden.mean()), 1)
            ways = _log_choices(burden[a], len(shared))
            log_p[min(a, b), max(a, b)] = ways + np.log(chance).sum() + 2 * log(samples)
    certain = sum(value < log(_FALSE_ALARM) for value in log_p.values())
    limit = log(max(_FALSE_ALARM, _FALSE_SHARE * certain))
    pairs = [pair for pair, value in log_p.items() if value < limit]
    return [(mutations.tumours[a], mutations.tumours[b]) for a, b in sorted(pairs)]


def _occurrences(calls: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each distinct pair of sample and variant, as codes, in order of sample."""
    position = calls["position"].to_numpy(np.int64)
    place = np.where(position < 0, calls["codon"].to_numpy(), position) + 1
    variant, _ = pd.factorize(calls["gene"].cat.codes.to_numpy(np.int64) << 32 | place)
    variant, _ = pd.factorize(variant << 32 | calls["allele"].cat.codes.to_numpy(np.int64))
    pairs = np.sort(calls["tumour"].cat.codes.to_numpy(np.int64) << 32 | variant)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    return pairs >> 32, pairs & 0xFFFFFFFF


def _candidates(
    sample: np.ndarray, variant: np.ndarray, carriers: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """(pairs, 2): a wanted sample, and another that has many of its rarest shared variants."""
    from scipy.sparse import csr_array

    is_rare = carriers[variant] <= _COMMONEST_PROBE
    sample, variant = sample[is_rare], variant[is_rare]
    shape = len(wanted), len(carriers)
    has = csr_array((np.ones(len(sample), np.int16), (variant, sample)), shape[::-1])
    order = np.lexsort((carriers[variant], sample))
    is_early = np.arange(len(sample)) - np.searchsorted(sample, sample) < _PROBES
    chosen = order[is_early & wanted[sample]]
    probes = csr_array((np.ones(len(chosen), np.int16), (sample[chosen], variant[chosen])), shape)
    enough = np.maximum(np.diff(probes.indptr) * _LEAST_SHARE * 2 / 3, _FEWEST_SHARED)
    found = []
    for start in range(0, len(wanted), _SAMPLES_AT_ONCE):
        hits = (probes[start : start + _SAMPLES_AT_ONCE] @ has).tocoo()
        is_close = (hits.data >= enough[hits.row + start]) & (hits.row + start != hits.col)
        found.append(np.column_stack([hits.row + start, hits.col])[is_close])
    return np.concatenate(found)


def _log_choices(total: int, chosen: int) -> float:
    return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)
