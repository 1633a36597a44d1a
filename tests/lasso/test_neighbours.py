import numpy as np

from mudpath.lasso.neighbours import neighbourly_order


def test_shuffled_genes_come_back_nearly_in_their_order():
    random = np.random.default_rng(0)
    genes = (random.normal(size=(600, 200)) * (random.random((600, 200)) < 0.01)).cumsum(axis=0)
    shuffled = random.permutation(genes).astype(np.float32)
    order = neighbourly_order(shuffled)
    assert sorted(order) == list(range(600))
    true, found, none = (
        np.count_nonzero(np.diff(rows, axis=0)) for rows in (genes, shuffled[order], shuffled)
    )
    assert true <= found < none / 10
