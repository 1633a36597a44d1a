"""The permutation engine, on a cohort of 70 tumours."""

from typing import Any

import numpy as np
import pandas as pd

from mudpath.backends.interface import Backend
from mudpath.backends.interface.permutations import SILENT_LABEL, CoveragePairs
from mudpath.collaboration.arrays import Collection, Subtype
from mudpath.collaboration.enrichment import StatusShuffle
from mudpath.collaboration.fixed_margin_null import mutation_matrix
from mudpath.collaboration.scores import GeneScores
from mudpath.data import Pathway
from mudpath.randomness import generator

TOLERANCE = 1e-9
_TUMOURS, _GENES, _MUTATIONS, _PERMUTATIONS = 70, 90, 300, range(1, 5)


def results(backend: Backend) -> dict[str, Any]:
    random = generator(0, "check")
    genes = pd.Index([f"{number:02}" for number in range(_GENES)])
    chain = np.column_stack([np.arange(39), np.arange(1, 40)])
    pathways = [
        Pathway("graph", "graph", tuple(genes[:40]), chain),
        Pathway("set", "set", tuple(genes[30:50])),
    ]
    collection = Collection(pathways, genes, alpha=0.005)
    cohort = Subtype.of(
        "all",
        _TUMOURS,
        _GENES,
        tumour=random.integers(_TUMOURS, size=_MUTATIONS),
        gene=random.integers(_GENES, size=_MUTATIONS),
        label=random.choice([SILENT_LABEL, 2, 5], _MUTATIONS),
        bases=random.uniform(300, 3000, _MUTATIONS),
    )
    scores = GeneScores.observe(cohort, collection, backend)
    shuffle = StatusShuffle.of(scores, 0, backend)
    matrix = mutation_matrix(cohort.mutated, collection.membership)
    (tails,) = backend.wks_tails(shuffle.problem, shuffle.imputation, shuffle.key, _PERMUTATIONS)
    (hits,) = backend.uniform_hits(50, _TUMOURS, 30, shuffle.key, _PERMUTATIONS)
    ((tumours, coverage),) = backend.swap_chains(matrix, 3, shuffle.key, _PERMUTATIONS)
    pair = CoveragePairs._make(backend.xp.asarray(one, np.int32) for one in ([0, 1], [0], [0], [1]))
    return {
        "gene scores": scores.log_score,
        "WKS null": tails,
        "uniform null": hits,
        "fixed-margin null": tumours,
        "excess coverage": backend.excess_coverage(coverage, _TUMOURS, pair),
    }
