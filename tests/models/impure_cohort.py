"""A cohort of many genes, in which purity and burden move pathways as well as alterations do."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd

import mudpath

PASSENGERS = [f"P{number:02}" for number in range(60)]
ARMS = ("3p", "3q", "7p", "8q", "9p", "17p")
BANDS = pd.Series({f"C{arm.upper()}{i}": f"{arm}2{i}.1" for arm in ARMS for i in range(8)})
BANDS = BANDS.rename({"C7P3": "EGFR", "C3P2": "BAP1"})
GENE_TABLE = pd.DataFrame(
    {"symbol": BANDS.index, "location": BANDS.array, "entrez_id": range(1, len(BANDS) + 1)}
)


def draw(tumours=200, seed=0):
    """STROMA follows purity, SMOKE the burden and BATCH the site. The others have true causes."""
    random = np.random.default_rng(seed)
    names = [f"T{number:04}" for number in range(tumours)]
    purity, exposure = random.uniform(0.2, 1, tumours), random.uniform(0.03, 0.4, tumours)
    site = random.choice(["Leeds", "Oslo", "Pune"], tumours, p=[0.5, 0.3, 0.2])
    rates = [
        *[exposure] * 60,
        np.full(tumours, 0.5),
        np.full(tumours, 0.25),
        0.1 + 0.7 * (site == "Oslo"),
    ]
    calls = 1 * (random.random((63, tumours)) < np.array(rates))
    mutations = pd.DataFrame(calls, [*PASSENGERS, "TP53", "KEAP1", "LOCAL"], names)
    changed = dict(zip(ARMS, random.random((6, tumours)) < 0.6, strict=True))
    changed["3q"], amplified = changed["3p"], random.random(tumours) < 0.2
    arms = BANDS.str.extract(r"(\d+[pq])")[0]
    copies = np.array([changed[arm] * (0.8 if arm in ("7p", "8q") else -0.8) for arm in arms])
    copies[BANDS.index.get_loc("EGFR")] += 2 * amplified
    cnv = pd.DataFrame(copies * purity + random.normal(0, 0.02, copies.shape), BANDS.index, names)
    fused = random.random(tumours) < 0.15
    fusions = pd.DataFrame({"sample": np.array(names)[fused], "fusion": "EML4--ALK"})
    features = pd.DataFrame(random.beta(1, 1, (3, tumours)), ["cg001", "cg002", "MLH1 me"], names)
    signal = {
        "BATCH": 3.0 * (site == "Oslo"),
        "CYCLE": 2 * mutations.loc["TP53"] + mutations.loc["KEAP1"],
        "GROWTH": 2.5 * amplified + 2.5 * fused,
        "IMMUNE": 2.0 * changed["3p"],
        "REDOX": 2 * mutations.loc["KEAP1"],
        "REPAIR": -4 * features.loc["MLH1 me"],
        "SMOKE": 2 * np.log1p(mutations.sum()),
        "STROMA": -8 * cnv.std(),
    }
    scores = pd.DataFrame(signal, names).T + random.normal(0, 0.5, (len(signal), tumours))
    clinical = pd.DataFrame({"sample": names, "purity": purity, "site": site})
    return SimpleNamespace(
        scores=scores,
        mutations=mutations,
        cnv=cnv.round(3),
        fusions=fusions,
        features=features.round(3),
        clinical=clinical.round(3),
    )


def fit(cohort, **options):
    inputs = {"scores": cohort.scores, "mutations": cohort.mutations, "cnv": cohort.cnv}
    defaults = {"null_fits": 0, "backend": "numpy", "gene_table": GENE_TABLE, **inputs}
    return mudpath.fit(**defaults | options)


@cache
def fitted():
    return fit(draw(), null_fits=199)


@cache
def fitted_on_everything():
    cohort = draw()
    inputs = {name: getattr(cohort, name) for name in ("fusions", "features", "clinical")}
    return fit(cohort, **inputs, covariates="purity,site", null_fits=199)
