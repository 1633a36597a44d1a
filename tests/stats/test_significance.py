import numpy as np
import pytest
from scipy.stats import false_discovery_control

from mudpath.stats.significance import benjamini_hochberg


@pytest.mark.parametrize("seed", range(10))
def test_benjamini_hochberg_with_ties_and_gaps(seed):
    random = np.random.default_rng(seed)
    p = np.round(random.random(40) ** 3, 2)
    known = random.random(40) < 0.8
    q = benjamini_hochberg(np.where(known, p, np.nan))
    np.testing.assert_allclose(q[known], false_discovery_control(p[known]))
    assert np.isnan(q[~known]).all()
