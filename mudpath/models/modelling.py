"""From the lasso's fits to their refits, and to the model that is kept."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from mudpath.data import COPY_NUMBER
from mudpath.data.kinds import COVARIATE
from mudpath.lasso import LassoFits
from mudpath.models.design import Design
from mudpath.models.intervals import summarise_errors
from mudpath.models.likeness import summarise_traits
from mudpath.models.model import Model
from mudpath.models.predictors import Predictors
from mudpath.models.refit import refit
from mudpath.parallel import blas_threads

# With fewer carriers than this, a correlation with a predictor describes those very tumours, and
# its identity with another gene is a coincidence that lists their other alterations.
FEWEST_CARRIERS = 5


def build_model(
    design: Design, fits: LassoFits, scores: np.ndarray, pathways: pd.DataFrame
) -> tuple[Model, pd.DataFrame]:
    """The model, and of each of its terms: `ols_p` in the refit, and its `row` of the design's
    predictors, which is -1 for a covariate. `scores` is (pathways, tumours)."""
    predictors, clinical = design.predictors, design.baseline.clinical
    selected = np.unique(fits.coefficients.indices)
    values = np.vstack([clinical.to_numpy().T, predictors.values[selected]])
    names = pd.DataFrame({"gene": clinical.columns.astype(str), "alteration": COVARIATE})
    names.index = pd.Index([-1] * len(names), dtype=int)
    carriers = (values != np.median(values, axis=1, keepdims=True)).sum(axis=1)
    table = pd.concat([names, predictors.table.loc[selected, ["gene", "alteration"]]]).assign(
        mean=values.mean(axis=1), sd=values.std(axis=1), rare=carriers < FEWEST_CARRIERS
    )
    blocks = [sparse.csr_array(fits.covariate_coefficients), fits.coefficients[:, selected]]
    lasso = sparse.hstack(blocks, format="csr")
    lasso.sort_indices()
    standardised = (values - table[["mean"]].to_numpy()) / table[["sd"]].to_numpy()
    rows, rare = np.split(lasso.indices, lasso.indptr[1:-1]), table["rare"].to_numpy()
    with blas_threads(1):  # Threads only slow matrices this small.
        refits = [refit(standardised[row], y) for row, y in zip(rows, scores, strict=True)]
        factors = [
            _packed_factor(fitted.correlation, ~rare[row] & ~np.isnan(fitted.coefficients))
            for row, fitted in zip(rows, refits, strict=True)
        ]
    ols = np.concatenate([r.coefficients for r in refits]) / table["sd"].to_numpy()[lasso.indices]
    levels, half_widths = summarise_errors(scores.T - fits.held_out, fits.r2_pred)
    twins = _twins(predictors, table)
    genes = set(table.loc[table["alteration"] != COVARIATE, "gene"]).union(*twins.values())
    synonyms: dict[str, list[str]] = {}
    for name, gene in sorted(design.gene_names.synonyms(genes).items()):
        synonyms.setdefault(gene, []).append(name)
    model = Model(
        tumours=len(predictors.tumours),
        pathways=pathways[["pathway", "name", "r2_pred", "q", "q_gain", "lambda"]].assign(
            n_predictors=np.diff(lasso.indptr).astype(int),
            mean=scores.mean(axis=1),
            sd=scores.std(axis=1),
            ols_sd=[r.residual_sd for r in refits],
            ols_df=[r.residual_df for r in refits],
        ),
        predictors=table.assign(driver=table["gene"]).reset_index(drop=True),
        terms=pd.DataFrame({"predictor": lasso.indices, "lasso": lasso.data, "ols": ols}),
        factors=np.concatenate(factors),
        levels=levels,
        half_widths=half_widths,
        twins=twins,
        synonyms=synonyms,
        scale=design.scale,
        covariates=tuple(design.baseline.covariates),
    )
    terms = {"ols_p": np.concatenate([r.p for r in refits]), "row": table.index[lasso.indices]}
    return replace(model, typical=summarise_traits(model, values)), pd.DataFrame(terms)


def _packed_factor(correlation: np.ndarray, kept: np.ndarray) -> np.ndarray:
    factor = np.linalg.cholesky(correlation[kept][:, kept])
    return factor[np.tri(len(factor), dtype=bool)].astype(np.float32)


def _twins(predictors: Predictors, selected: pd.DataFrame) -> dict[str, list[str]]:
    """Identical copy number means neighbours on one segment, which holds in new tumours too."""
    shared = selected.index[(selected["alteration"] == COPY_NUMBER) & ~selected["rare"]]
    groups: dict[int, list[str]] = {}
    members = predictors.members[predictors.members["predictor"].isin(shared)]
    for predictor, gene in zip(members["predictor"], members["gene"], strict=True):
        groups.setdefault(predictor, []).append(gene)
    return {genes[0]: genes[1:] for genes in groups.values() if len(genes) > 1}
