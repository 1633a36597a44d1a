"""What `fit` returns."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from mudpath.io.model_file import FILE_NAME, write_model
from mudpath.io.output import Writer, write_table
from mudpath.models.model import Model
from mudpath.models.predictors import MUTATION
from mudpath.models.wording import alteration_names
from mudpath.result import Result
from mudpath.stats.significance import SIGNIFICANT, held_back_by_shuffles
from mudpath.wording import counted


@dataclass(repr=False, kw_only=True)
class FitResult(Result):
    """One lasso model per pathway, and the drivers that the models point to."""

    TABLES = ("models", "coefficients", "drivers")

    scores: pd.DataFrame
    """Pathways x tumours: the observed activity."""
    models: pd.DataFrame
    coefficients: pd.DataFrame
    drivers: pd.DataFrame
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

    def files(self) -> dict[str, Writer]:
        files = {
            "scores.tsv": partial(write_table, self.scores.reset_index()),
            FILE_NAME: partial(write_model, self.model),
        }
        if self.known_drivers is not None:
            files["known_drivers.tsv"] = partial(write_table, self.known_drivers)
        return {**files, **super().files()}

    @property
    def needs_more_null_fits(self) -> bool:
        return held_back_by_shuffles(self.models["p"], self.models["q"], len(self.null_r2_pred))

    def findings(self) -> list[str]:
        mutations = int((self.predictors["alteration"] == MUTATION).sum())
        lines = [
            f"Modelled the activity of {counted(len(self.models), 'pathway')} in "
            f"{self.model.tumours:,} tumours from {mutations:,} mutation and "
            f"{len(self.predictors) - mutations:,} copy-number predictors.",
            self._significance(),
        ]
        predictive = self.models[(self.models["r2_pred"] > 0) & ~(self.models["q"] > SIGNIFICANT)]
        if self.needs_more_null_fits:
            return lines
        if predictive.empty:
            return [*lines, "No pathway or driver stands out; the tables' rankings may be noise."]
        return [
            *lines,
            "",
            "Best predicted (share of variance explained in held-out tumours, strongest effects):",
            *(self._pathway(row) for _, row in predictive.head(5).iterrows()),
            "",
            "Top drivers (overlapping pathways add to a weight more than once):",
            *self._drivers(self.drivers[self.drivers["weight"] > 0].head(10)),
            *self._known_drivers(),
        ]

    def _significance(self) -> str:
        if not len(self.null_r2_pred):
            return "Without null fits, it is not known which are predicted better than by chance."
        if self.needs_more_null_fits:
            return (
                f"The best model beats all {counted(len(self.null_r2_pred), 'fit')} to shuffled "
                "tumours, but they are too few to make it significant; raise --null-fits."
            )
        count = int((self.models["q"] <= SIGNIFICANT).sum())
        return (
            f"{f'{count:,}' if count else 'None'} {'are' if count > 1 else 'is'} predicted better "
            f"than by chance (q <= {SIGNIFICANT}); the best of "
            f"{counted(len(self.null_r2_pred), 'fit')} to shuffled tumours explained "
            f"{max(self.null_r2_pred.max(), 0):.0%} of the variance."
        )

    def _pathway(self, model: pd.Series) -> str:
        terms = self.coefficients[self.coefficients["pathway"] == model["pathway"]].head(3)
        effects = ", ".join(
            f"{'higher' if coefficient > 0 else 'lower'} with {name}"
            for name, coefficient in zip(alteration_names(terms), terms["lasso"], strict=True)
        )
        return f"  {model['r2_pred']:4.0%}  {model['name']}\n        {effects}"

    def _drivers(self, drivers: pd.DataFrame) -> list[str]:
        lines = []
        for name, driver in zip(alteration_names(drivers), drivers.to_dict("records"), strict=True):
            notes = [f"weight {driver['weight']:.2f}", counted(driver["n_pathways"], "pathway")]
            if driver["alteration"] == MUTATION:
                notes.insert(0, f"in {counted(driver['mutated_tumours'], 'tumour')}")
            alike = ",".join(filter(None, [driver["same_as"], driver["correlated_with"]]))
            if alike:
                notes.append(f"hard to tell from {counted(alike.count(',') + 1, 'other gene')}")
            if driver.get("known_driver"):
                notes.append("known driver")
            elif not driver.get("cancer_gene", True):
                notes.append("not a listed cancer gene")
            lines.append(f"  {driver['rank']:4}  {name} ({', '.join(notes)})")
        return lines

    def _known_drivers(self) -> list[str]:
        if self.known_drivers is None:
            return []
        known, _, auc, p = self.known_drivers.iloc[0]
        if np.isnan(p):
            share = "All" if known else "None of the"
            return ["", f"{share} predictors are known drivers, so their ranks cannot be tested."]
        verdict = "rank" if p <= SIGNIFICANT else "do not rank clearly"
        return [
            "",
            f"The known drivers' {counted(int(known), 'predictor')} {verdict} higher than the "
            f"others (AUC {auc:.2f}, one-sided rank-sum p = {p:.2g}).",
        ]
