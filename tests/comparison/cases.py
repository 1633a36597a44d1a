"""The made-up cohort of frozen/make.R, as `compare` takes it."""

from pathlib import Path

import pandas as pd

import mudpath

FROZEN = Path(__file__).parent / "frozen"
COHORT = pd.read_csv(FROZEN / "cohort.tsv", sep="\t", index_col="sample")
ACTIVITY, GENES = ["up", "down"], ["COMMON", "PLAIN", "RARE"]
CLINICAL = COHORT.drop(columns=ACTIVITY + GENES)
SURVIVAL = ("time", "event")
IN_TREATED = COHORT["COMMON"] * ((CLINICAL["arm"] == "treated") | (COHORT["age"] % 3 == 0))
"""An alteration that is plainly commoner in one arm."""


def of_activity(clinical=CLINICAL, scores=None, **options):
    scores = COHORT[ACTIVITY].T if scores is None else scores
    return mudpath.compare(scores=scores, clinical=clinical.reset_index(), **options)


def of_both(clinical=CLINICAL, mutated=None, **options):
    mutated = COHORT[GENES] if mutated is None else mutated
    return of_activity(
        clinical,
        mutations=mutated.T,
        driver_genes=list(mutated),
        pathways={"first two": list(mutated)[:2], "all": list(mutated)},
        **{"ignore_burden": True, **options},
    )


def rows(result):
    return result.comparison.set_index("feature")
