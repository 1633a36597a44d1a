"""The activity models' p-values and prediction intervals, with and without something to find."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import mudpath
from bench.verification.outcomes import Outcome, coverage, false_finding, null_p, power
from mudpath.api.fit import FitResult
from mudpath.randomness import generator
from mudpath.simulation import Simulation

_NEW_TUMOURS = 100


class _Cohort:
    """Scores of `tumours` to fit on and of 100 new ones, with the cancer genes' alterations."""

    def __init__(
        self,
        seed: int,
        neutral: bool,
        tumours: int = 100,
        pathways: int = 30,
        change: Callable[["_Cohort"], None] | None = None,
    ) -> None:
        self.seed, self.tumours, self.random = seed, tumours, generator(seed, "verification")
        self.simulation: Simulation = mudpath.simulate(
            tumours=tumours + _NEW_TUMOURS, genes=800, pathways=pathways, neutral=neutral, seed=seed
        )
        simulation = self.simulation
        self.scores = mudpath.score(simulation.expression, simulation.gene_sets, threads=1).scores
        self.genes = pd.Index(simulation.cancer_genes["gene"])
        self.cnv = simulation.copy_number.loc[self.genes]
        calls = simulation.mutations.query("Variant_Classification != 'Silent'")
        counts = calls.groupby(["Hugo_Symbol", "Tumor_Sample_Barcode"]).size().unstack()
        self.mutations = counts.reindex_like(self.cnv).notna()
        if change:
            change(self)

    def fit(self, **options: Any) -> FitResult:
        options |= {"scores": self.scores.iloc[:, : self.tumours], "cnv": self.cnv}
        return mudpath.fit(mutations=self.mutations, seed=self.seed, threads=1, **options)


def _hypermutators(cohort: _Cohort) -> None:
    """One tumour in 25 has a mutation in half of the genes."""
    genes, tumours = cohort.mutations.shape
    chosen = cohort.random.random(tumours) < 1 / 25
    cohort.mutations |= chosen & (cohort.random.random((genes, tumours)) < 0.5)


def _dominant_gene(cohort: _Cohort) -> None:
    """One gene is mutated in half of the tumours."""
    cohort.mutations.iloc[0] = cohort.random.random(cohort.mutations.shape[1]) < 0.5


def _outliers(cohort: _Cohort) -> None:
    """Scores with heavy tails, as methods other than GSVA can give."""
    cohort.scores /= np.sqrt(cohort.random.chisquare(3, cohort.scores.shape))


def _neutral(seed: int, **setting: Any) -> Iterator[Outcome]:
    """No alteration moves a pathway; known drivers and uneven subtypes are dealt at random."""
    cohort = _Cohort(seed, neutral=True, **setting)
    fitted = cohort.fit(known_drivers=cohort.random.choice(cohort.genes, 4, replace=False).tolist())
    assert fitted.known_drivers is not None
    yield null_p("r2_pred p", fitted.models["p"])
    yield false_finding("any r2_pred q <= 0.05", (fitted.models["q"] <= 0.05).any(), 0.05)
    yield null_p("known drivers p", fitted.known_drivers["p"])
    tumours = cohort.random.permutation(cohort.scores.columns)
    subtypes = pd.Series(np.where(np.arange(len(tumours)) < 10, "A", "B"), tumours)
    compared = mudpath.contrast(fitted, cohort.mutations, subtypes, ("A", "B"), cnv=cohort.cnv)
    yield null_p("contrast p_predicted", compared.contrast.query("difference != 0")["p_predicted"])


def _planted(seed: int, **setting: Any) -> Iterator[Outcome]:
    """Three pathways follow one alteration each."""
    cohort = _Cohort(seed, neutral=False, **setting)
    fitted = cohort.fit(null_fits=599)
    planted = cohort.simulation.truth.query("planted == 'activity'")["pathway"]
    yield power("r2_pred q <= 0.05", fitted.models.set_index("pathway")["q"][planted] <= 0.05)
    new = cohort.scores.iloc[:, cohort.tumours :]
    yield from intervals(fitted, new, cohort.mutations, cohort.cnv)


def intervals(
    fitted: FitResult, observed: pd.DataFrame, mutations: pd.DataFrame, cnv: pd.DataFrame
) -> Iterator[Outcome]:
    """Whether new tumours' `observed` scores lie within their intervals.

    The tenth of the pathways with the highest `r2_pred` is also shown alone: people read those, and
    luck has helped them most.
    """
    best = observed.index.isin(fitted.models["pathway"][: max(1, len(observed) // 10)])
    inputs = {"mutations": mutations[observed.columns], "cnv": cnv[observed.columns]}
    settings: dict[str, dict[str, Any]] = {
        "50% interval": {"level": 0.5},
        "90% interval": {},
        "99% interval": {"level": 0.99},
        "90% interval, no copy number": {"cnv": None},
        "90% interval, half the genes": {
            "panel": list(fitted.predictors["gene"].unique()[::2]),
            "panel_covers": "all",
        },
        "90% interval, ols": {"interval": "ols"},
    }
    for name, options in settings.items():
        try:
            predictions = mudpath.predict(fitted, **(inputs | options)).predictions
        except mudpath.MudpathError:  # A small model may lie wholly outside the assay.
            continue
        lower, upper = (
            predictions.pivot(index="pathway", columns="sample", values=bound)
            .loc[observed.index, observed.columns]
            .to_numpy()
            for bound in ("lower", "upper")
        )
        inside = (lower <= observed.to_numpy()) & (observed.to_numpy() <= upper)
        exists, level = ~np.isnan(lower[:, 0]), options.get("level", 0.9)
        yield coverage(name, inside[exists], level)
        if level == 0.9:
            yield coverage(f"{name}, best tenth", inside[exists & best], level)


SCENARIOS: dict[str, Callable[[int], Iterator[Outcome]]] = {
    "plain": _neutral,
    "30 tumours": partial(_neutral, tumours=30),
    "hypermutators": partial(_neutral, change=_hypermutators),
    "dominant gene": partial(_neutral, change=_dominant_gene),
    "outlying scores": partial(_neutral, change=_outliers),
    "120 overlapping pathways": partial(_neutral, pathways=120),
    "planted": _planted,
    "planted, 30 tumours": partial(_planted, tumours=30),
    "planted, outlying scores": partial(_planted, change=_outliers),
}
