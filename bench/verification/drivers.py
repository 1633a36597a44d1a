"""The tests of alterations and of the gain on the baseline, where confounders could fool them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import mudpath
from bench.verification.outcomes import Outcome, false_finding, null_p, power
from mudpath.api.fit import FitResult
from mudpath.randomness import generator

_GENES, _ARMS, _GENES_OF_ARM, _PATHWAYS, _THEMES = 300, 30, 3, 40, 5
_PLANTED = 4


class _Cohort:
    """Passengers that follow each tumour's burden, arms seen through its purity, and overlapping
    pathways. No alteration moves any of them."""

    def __init__(self, seed: int, tumours: int = 100, carriers: float = 0.08) -> None:
        self.seed, self.random = seed, (random := generator(seed, "verification of drivers"))
        self.burden = random.lognormal(0, 0.5, tumours)
        self.rates = np.tile(random.gamma(2, carriers / 2, (_GENES, 1)), tumours)
        self.purity = random.uniform(0.3, 1, tumours)
        self.changes = random.choice([0, 0.8], (_ARMS, tumours), p=[0.6, 0.4])
        self.changes *= random.choice([-1, 1], (_ARMS, 1))
        self.loadings = random.standard_normal((_PATHWAYS, _THEMES)) / np.arange(1, _THEMES + 1)
        themes = random.standard_normal((_THEMES, tumours))
        self.scores = self.loadings @ themes + random.normal(0, 0.6, (_PATHWAYS, tumours))
        self.clinical: dict[str, np.ndarray] = {}
        self.planted: list[str] = []
        self.options: dict[str, Any] = {}

    def move(self, trait: np.ndarray, theme: int) -> None:
        self.scores += np.outer(self.loadings[:, theme], (trait - trait.mean()) / trait.std())

    def fit(self) -> FitResult:
        names = [f"T{number:04}" for number in range(len(self.burden))]
        mutated = self.random.random(self.rates.shape) < -np.expm1(-self.rates * self.burden)
        copies = np.repeat(self.changes * self.purity, _GENES_OF_ARM, axis=0)
        for gene in range(len(self.planted)):
            mutated[gene] = self.random.random(len(names)) < 0.2
            self.scores[5 * gene : 5 * gene + 5] += 1.2 * mutated[gene]
        if self.clinical:
            clinical = pd.DataFrame({"sample": names, **self.clinical})
            self.options |= {"clinical": clinical, "covariates": list(self.clinical)}
        return mudpath.fit(
            scores=pd.DataFrame(self.scores, _named("S", _PATHWAYS), names),
            mutations=pd.DataFrame(1 * mutated, _named("G", _GENES), names),
            cnv=pd.DataFrame(
                copies + self.random.normal(0, 0.02, copies.shape), _named("C", len(copies)), names
            ),
            null_fits=199,
            seed=self.seed,
            threads=1,
            **self.options,
        )


def _named(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number:03}" for number in range(count)]


def _unmeasured_purity(cohort: _Cohort) -> None:
    """Purity and burden move the leading themes, and the fit is told of neither."""
    cohort.move(cohort.purity, 0)
    cohort.move(np.log(cohort.burden), 1)


def _cancer_types(cohort: _Cohort) -> None:
    """Three types differ in their genes' rates, and in their activity's mean and variance."""
    kind = cohort.random.integers(3, size=len(cohort.burden))
    cohort.rates *= cohort.random.gamma(0.5, 2, (_GENES, 3))[:, kind]
    cohort.changes *= (cohort.random.random((_ARMS, 3)) < 0.7)[:, kind]
    cohort.scores *= np.array([0.6, 1, 1.6])[kind]
    cohort.scores += cohort.random.normal(0, 2, (_PATHWAYS, 3))[:, kind]
    cohort.clinical["type"] = np.array(["lung", "skin", "eye"])[kind]


def _batches(cohort: _Cohort) -> None:
    """Twelve batches and an age take up many degrees of freedom."""
    batch = np.arange(len(cohort.burden)) % 12
    cohort.scores += cohort.random.normal(0, 1, (_PATHWAYS, 12))[:, batch]
    cohort.clinical = {
        "batch": np.char.mod("B%d", batch),
        "age": cohort.random.normal(60, 9, len(batch)),
    }


def _outliers(cohort: _Cohort) -> None:
    """One tumour in 25 is a hypermutator, with activity far from all the others'."""
    cohort.burden[::25] *= 15
    cohort.scores[:, ::25] *= 6


def _single_carriers(cohort: _Cohort) -> None:
    """Mutations of one or two tumours are tested, and scores have heavy tails."""
    cohort.options["min_tumours"] = 1
    cohort.scores /= np.sqrt(cohort.random.chisquare(3, cohort.scores.shape[1]))


def _neutral(
    seed: int, change: Callable[[_Cohort], None] | None = None, **size: Any
) -> Iterator[Outcome]:
    cohort = _Cohort(seed, **size)
    if change:
        change(cohort)
    fitted = cohort.fit()
    drivers, models = fitted.drivers, fitted.models
    mutations = drivers.loc[drivers["alteration"] == "mutation", "p"]
    yield null_p("mutation p", mutations)
    yield null_p("mutation p", mutations, 0.001)
    yield null_p("region p", drivers.loc[drivers["alteration"] == "cnv", "p"])
    yield false_finding("any driver q <= 0.1", drivers["driver"].any(), 0.1)
    yield null_p("p_gain", models["p_gain"])
    yield false_finding("any q_gain <= 0.05", (models["q_gain"] <= 0.05).any(), 0.05)
    if cohort.clinical:
        yield null_p("r2_partial p", models["p"])


def _planted(seed: int, **size: Any) -> Iterator[Outcome]:
    """Four mutations of a fifth of the tumours move five pathways each, beside the confounders."""
    cohort = _Cohort(seed, **size)
    _unmeasured_purity(cohort)
    cohort.planted = _named("G", _PLANTED)
    fitted = cohort.fit()
    called = fitted.findings.drivers["gene"]
    yield power("driver q <= 0.1", np.isin(cohort.planted, called))
    yield false_finding(
        "false drivers", ~called.isin(cohort.planted) if len(called) else False, 0.1
    )


SCENARIOS: dict[str, Callable[[int], Iterator[Outcome]]] = {
    "plain": _neutral,
    "30 tumours": partial(_neutral, tumours=30),
    "unmeasured purity and burden": partial(_neutral, change=_unmeasured_purity),
    "cancer type as a covariate": partial(_neutral, change=_cancer_types, tumours=150),
    "12 batches as a covariate": partial(_neutral, change=_batches),
    "outlying hypermutators": partial(_neutral, change=_outliers),
    "rare mutations": partial(_neutral, change=_single_carriers, carriers=0.02),
    "planted": _planted,
    "planted, 50 tumours": partial(_planted, tumours=50),
}
