"""Co-occurrence and mutual exclusivity of every two candidate pathways."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import gammaln

from mudpath.collaboration.arrays import Subtype
from mudpath.collaboration.coverage_tests import CoverageNull, PairTests
from mudpath.stats.significance import benjamini_hochberg


def pair_table(
    cohort: Subtype, ids: np.ndarray, sets: csr_array, null: CoverageNull
) -> pd.DataFrame:
    """`sets` is (candidates, universe)."""
    first, second = np.triu_indices(len(ids), 1)
    tests = null.pair_tests() if len(first) else PairTests(*np.empty((5, 0)))
    covers = ((sets @ cohort.mutated).toarray() > 0).astype(float)
    joint = covers @ covers.T
    counts = cohort.tumours, joint[first, first], joint[second, second], joint[first, second]
    observed = joint[first, second] / cohort.tumours
    shared = sets[first].multiply(sets[second])
    # The shuffle makes every gene follow burden. A driver does not, and would seem to exclude
    # every pathway that does. So exclusivity must also beat plain independence, among the
    # tumours that no shared gene covers.
    by_shared = np.diff((shared @ cohort.mutated).indptr)
    independent = overlap_at_most(*(np.asarray(count - by_shared, int) for count in counts))
    return pd.DataFrame(
        {
            "subtype": cohort.name,
            "pathway_a": ids[first],
            "pathway_b": ids[second],
            "shared_genes": np.diff(shared.indptr),
            "observed": observed,
            "expected": np.clip(observed - tests.surplus, 0, 1),
            "p_together": tests.p_together,
            "q_together": benjamini_hochberg(tests.pooled_together),
            "p_exclusive": np.maximum(tests.p_exclusive, independent),
            "q_exclusive": benjamini_hochberg(np.maximum(tests.pooled_exclusive, independent)),
        }
    )


def overlap_at_most(
    total: np.ndarray, first: np.ndarray, second: np.ndarray, overlap: np.ndarray
) -> np.ndarray:
    """The hypergeometric lower tail. Importing scipy.stats for it would take longer than this."""
    log_factorial = gammaln(np.arange(total.max(initial=0) + 1) + 1)
    margins = log_factorial[[first, total - first, second, total - second]].sum(axis=0)
    margins -= log_factorial[total]
    least, tail = np.maximum(first + second - total, 0), np.zeros(len(total))
    for extra in range((overlap - least).max(initial=-1) + 1):
        both = np.minimum(least + extra, overlap)
        cells = [both, first - both, second - both, total - first - second + both]
        tail += np.exp(margins - log_factorial[cells].sum(axis=0)) * (least + extra <= overlap)
    return np.minimum(tail, 1)
