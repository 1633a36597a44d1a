import numpy as np
from scipy import stats

from mudpath.backends import get_backend
from mudpath.backends.interface.strata import StratifiedRows
from tests.reference.collaboration import pick

KEY = 2**40 + 7


def covered(backend, rows, permutations):
    batches = backend.stratified_coverage(rows, KEY, permutations)
    words = np.concatenate([backend.to_host(batch) for batch in batches])
    return np.unpackbits(words.view(np.uint8), axis=2, bitorder="little")[..., : rows.tumours]


def floyd(ones, sizes, permutation):
    matrix, draw = np.zeros((len(ones), sizes.sum()), bool), 0
    for row, counts in zip(matrix, ones, strict=True):
        for stratum, count in zip(np.split(row, np.cumsum(sizes)[:-1]), counts, strict=True):
            for span in range(len(stratum) - count + 1, len(stratum) + 1):
                tumour = pick(KEY, permutation, *divmod(draw, 4), span)
                stratum[span - 1 if stratum[tumour] else tumour] = True
                draw += 1
    return matrix


def test_shuffles_follow_the_reference(backend):
    random, sizes = np.random.default_rng(0), np.array([1, 70, 62])
    ones, sets = random.binomial(sizes, 0.05, (70, 3)), random.random((5, 70)) < 0.1
    ones[3], ones[4], sets[0] = 0, sizes, False
    sets[:-1, 4] = False
    expected = [sets @ floyd(ones, sizes, permutation) for permutation in (3, 4)]
    rows = StratifiedRows.of(ones, sizes, sets)
    np.testing.assert_array_equal(covered(backend, rows, range(3, 5)), expected)
    backend.shared_limit = 0
    np.testing.assert_array_equal(covered(backend, rows, range(3, 5)), expected)


def test_every_placement_within_the_strata_is_as_likely():
    rows = StratifiedRows.of(np.array([[2, 1]]), np.array([5, 3]), np.ones((1, 1), bool))
    shuffles = covered(get_backend("numpy"), rows, range(6000))[:, 0]
    assert (shuffles[:, :5].sum(axis=1) == 2).all() and (shuffles[:, 5:].sum(axis=1) == 1).all()
    counts = np.unique(shuffles, axis=0, return_counts=True)[1]
    assert len(counts) == 30 and stats.chisquare(counts).pvalue > 0.01
