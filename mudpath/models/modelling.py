"""From the lasso's fits to their refits, and to the model that is kept."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from mudpath.data import COPY_NUMBER
from mudpath.data.copy_number import Scale
from mudpath.lasso import LassoFits
from mudpath.models.intervals import summarise_errors
from mudpath.models.model import Model
from mudpath.models.predictors import Predictors
from mudpath.models.refit import refit
from mudpath.parallel import blas_threads

# With fewer carriers than this, a correlation with a predictor describes those very tumours, and
# its identity with another gene is a coincidence that lists their other alterations.
FEWEST_CARRIERS = 5


def build_model(
    predictors: Predictors,
    fits: LassoFits,
    scores: np.ndarray,
    pathways: pd.DataFrame,
    scale: Scale | None,
    synonyms_of: Callable[[Iterable[str]], dict[str, str]],
) -> tuple[Model, np.ndarray]:
    """The model, and each of its terms' p in the refit. `scores` is (pathways, tumours)."""
    selected, predictor = np.unique(fits.coefficients.indices, return_inverse=True)
    values = predictors.values[selected]
    carriers = (values != np.median(values, axis=1, keepdims=True)).sum(axis=1)
    table = predictors.table.loc[selected, ["gene", "alteration"]].assign(
        mean=predictors.mean[selected], sd=predictors.sd[selected], rare=carriers < FEWEST_CARRIERS
    )
    standardised, rare = predictors.standardised(selected), table["rare"].to_numpy()
    rows = np.split(predictor, fits.coefficients.indptr[1:-1])
    with blas_threads(1):  # Threads only slow matrices this small.
        refits = [refit(standardised[row], y) for row, y in zip(rows, scores, strict=True)]
        factors = [
            _packed_factor(standardised[row[~rare[row] & ~np.isnan(fitted.coefficients)]])
            for row, fitted in zip(rows, refits, strict=True)
        ]
    ols = np.concatenate([r.coefficients for r in refits]) / table["sd"].to_numpy()[predictor]
    levels, half_widths = summarise_errors(scores.T - fits.held_out, fits.r2_pred)
    twins = _twins(predictors, table)
    synonyms: dict[str, list[str]] = {}
    for name, gene in sorted(synonyms_of(set(table["gene"]).union(*twins.values())).items()):
        synonyms.setdefault(gene, []).append(name)
    model = Model(
        tumours=len(predictors.tumours),
        pathways=pathways.assign(
            mean=scores.mean(axis=1),
            sd=scores.std(axis=1),
            ols_sd=[r.residual_sd for r in refits],
            ols_df=[r.residual_df for r in refits],
        ),
        predictors=table.reset_index(drop=True),
        terms=pd.DataFrame({"predictor": predictor, "lasso": fits.coefficients.data, "ols": ols}),
        factors=np.concatenate(factors),
        levels=levels,
        half_widths=half_widths,
        twins=twins,
        synonyms=synonyms,
        scale=scale,
    )
    return model, np.concatenate([r.p for r in refits])


def _packed_factor(standardised: np.ndarray) -> np.ndarray:
    size, tumours = standardised.shape
    factor = np.linalg.cholesky(standardised @ standardised.T / tumours)
    return factor[np.tri(size, dtype=bool)].astype(np.float32)


def _twins(predictors: Predictors, selected: pd.DataFrame) -> dict[str, list[str]]:
    """Identical copy number means neighbours on one segment, which holds in new tumours too."""
    shared = selected.index[(selected["alteration"] == COPY_NUMBER) & ~selected["rare"]]
    groups: dict[int, list[str]] = {}
    members = predictors.members[predictors.members["predictor"].isin(shared)]
    for predictor, gene in zip(members["predictor"], members["gene"], strict=True):
        groups.setdefault(predictor, []).append(gene)
    return {genes[0]: genes[1:] for genes in groups.values() if len(genes) > 1}
