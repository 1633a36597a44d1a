"""What `fit` finds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mudpath.data.result import Result
from mudpath.models.model import Model
from mudpath.options.models import FitOptions
from mudpath.scoring import result as scoring
from mudpath.stats.significance import SIGNIFICANT
from mudpath.stats.verdict import Verdict, verdict_of


class Decided(scoring.Decided):
    tumours: int
    predictors: int
    copy_number_scale: str | None
    null_fits: int
    baseline: list[str]
    """What it is made of."""


@dataclass(frozen=True)
class FitFindings:
    verdict: Verdict
    """On whether any pathway is predicted better than by chance."""
    verdict_of_gain: Verdict
    """Likewise, better than by the baseline."""
    predictive: pd.DataFrame
    """The rows of `models` that explain something, and beyond chance if that was tested."""
    leading: pd.DataFrame
    """Those of them that beat the baseline, likewise; the largest gain first."""
    drivers: pd.DataFrame
    """The rows of `drivers` that passed their test."""


@dataclass(repr=False, kw_only=True)
class Fit(Result):
    """One lasso model per pathway, and the alterations that move pathway activity."""

    TABLES = ("models", "coefficients", "drivers", "effects", "predictors", "known_drivers")

    scores: pd.DataFrame
    """Pathways x tumours: the observed activity."""
    models: pd.DataFrame
    coefficients: pd.DataFrame
    drivers: pd.DataFrame
    """Every alteration that was tested, the strongest evidence first."""
    effects: pd.DataFrame
    """The pathways that each driver moves, the most first."""
    known_drivers: pd.DataFrame | None
    """One row, the test of whether they rank high; None if none were given."""
    predictors: pd.DataFrame
    """Every predictor with its weight, those that no pathway selected included."""
    model: Model
    held_out: pd.DataFrame
    """Pathways x tumours: each tumour's activity as predicted without it."""
    lambdas: pd.DataFrame
    """Pathways x grid."""
    errors: pd.DataFrame
    """Pathways x grid: the mean squared held-out error; NaN where the path had stopped."""
    null_r2_pred: np.ndarray
    options: FitOptions
    decided: Decided

    @property
    def findings(self) -> FitFindings:
        models = self.models
        predictive = models[(models["r2_pred"] > 0) & ~(models["q"] > SIGNIFICANT)]
        leading = predictive[(predictive["r2_gain"] > 0) & ~(predictive["q_gain"] > SIGNIFICANT)]
        leading = leading.sort_values("r2_gain", ascending=False, kind="stable")
        verdict = verdict_of(models["p"], models["q"], len(self.null_r2_pred))
        of_gain = verdict_of(models["p_gain"], models["q_gain"], len(self.null_r2_pred))
        return FitFindings(
            verdict, of_gain, predictive, leading, self.drivers[self.drivers["driver"]]
        )
