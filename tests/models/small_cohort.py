"""A cohort whose scores are a known linear function of a few alterations."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd

import mudpath

MUTATED = ["BRAF", "EGFR", "KEAP1", "KMT2C", "KRAS", "NF1", "STK11", "TP53"]
COPIED = ["CAV1", "CDK4", "CDKN2A", "MET", "MYC", "RB1"]


def draw(tumours=80, seed=0):
    """CAV1 and MET have one copy number. CYCLE, REDOX and GROWTH have causes, NOISE has none."""
    random = np.random.default_rng(seed)
    names = [f"T{number:04}" for number in range(tumours)]
    mutations = pd.DataFrame(1 * (random.random((8, tumours)) < 0.3), MUTATED, names)
    cnv = pd.DataFrame(random.normal(0, 0.3, (6, tumours)).round(3), COPIED, names)
    cnv.loc["MET"] = cnv.loc["CAV1"]
    signal = {
        "CYCLE": 2 * mutations.loc["TP53"] + 3 * cnv.loc["MET"],
        "GROWTH": 3 * cnv.loc["MYC"] + mutations.loc["KMT2C"],
        "NOISE": 0 * cnv.loc["MYC"],
        "REDOX": -2 * mutations.loc["KEAP1"] + mutations.loc["TP53"],
    }
    scores = pd.DataFrame(signal).T + random.normal(0, 0.5, (4, tumours))
    return SimpleNamespace(mutations=mutations, cnv=cnv, scores=scores)


def fit(cohort, **options):
    inputs = {"scores": cohort.scores, "mutations": cohort.mutations, "cnv": cohort.cnv}
    return mudpath.fit(**{"null_fits": 0, "backend": "numpy", **inputs, **options})


@cache
def fitted():
    return fit(draw(), null_fits=99)


def as_maf(matrix):
    gene, tumour = np.nonzero(matrix.to_numpy())
    return pd.DataFrame(
        {
            "Hugo_Symbol": matrix.index[gene],
            "Tumor_Sample_Barcode": matrix.columns[tumour],
            "Variant_Classification": "Missense_Mutation",
        }
    )


def design(cohort, terms):
    """(tumours, terms) raw values for rows with `gene` and `alteration`."""
    sources = {"mutation": cohort.mutations, "cnv": cohort.cnv}
    rows = [sources[a].loc[g] for g, a in zip(terms["gene"], terms["alteration"], strict=True)]
    return np.array(rows, dtype=float).reshape(len(terms), cohort.scores.shape[1]).T
