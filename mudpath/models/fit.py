"""A model of each pathway's activity from a cohort's alterations."""

from functools import partial

import numpy as np
import pandas as pd

from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.machine import Machine
from mudpath.models import nulls
from mudpath.models.design import Design
from mudpath.models.drivers import driver_weights, known_driver_enrichment, rank_drivers
from mudpath.models.fit_result import Fit
from mudpath.models.model import Model
from mudpath.models.modelling import build_model
from mudpath.options.models import FitOptions
from mudpath.scoring.result import Scores
from mudpath.stats.significance import benjamini_hochberg
from mudpath.wording import counted


def fit_models(
    design: Design, activity: Scores, options: FitOptions, machine: Machine, log: InputLog
) -> Fit:
    predictors = design.predictors
    names = {pathway.id: pathway.name for pathway in activity.pathways.values()}
    scores = _usable(activity.scores[predictors.tumours], log)
    values = np.ascontiguousarray(scores.to_numpy())
    with machine.timed("lasso"):
        lasso = design.lasso(options, machine.backend)
        fits = lasso.fit(values.T, machine.progress)
    with machine.timed("null fits"):
        r2_pred_of = partial(lasso.r2_pred, progress=machine.progress)
        null = nulls.fit_nulls(r2_pred_of, values.T, fits.r2_pred, options.null_fits, options.seed)
    p = nulls.p_values(fits.r2_pred, null)
    models = pd.DataFrame(
        {
            "pathway": scores.index,
            "name": [names.get(pathway, pathway) for pathway in scores.index],
            "r2_pred": fits.r2_pred,
            "p": p,
            "q": benjamini_hochberg(p),
            "lambda": fits.chosen_lambda,
            "n_predictors": np.diff(fits.coefficients.indptr).astype(int),
        }
    )
    with machine.timed("refit"):
        model, ols_p = build_model(
            predictors,
            fits,
            values,
            models.drop(columns="p"),
            design.scale,
            design.gene_names.synonyms,
        )
    with machine.timed("drivers"):
        selected, r2_pred = fits.coefficients.indices, fits.r2_pred[model.pathway_of_term]
        weights = driver_weights(predictors, selected, ols_p, r2_pred, len(models))
        weights = weights.assign(**design.listed)
        drivers = rank_drivers(predictors, weights)
    models = models.sort_values("r2_pred", ascending=False, kind="stable", ignore_index=True)
    return Fit(
        scores=scores,
        models=models.assign(rank=models.index + 1),
        coefficients=_coefficients(model, ols_p, weights["same_as"].take(selected)),
        drivers=drivers,
        known_drivers=known_driver_enrichment(weights) if "known_driver" in weights else None,
        predictors=weights,
        model=model,
        held_out=pd.DataFrame(fits.held_out[0].T, index=scores.index, columns=scores.columns),
        lambdas=pd.DataFrame(fits.lambdas, index=scores.index),
        errors=pd.DataFrame(fits.errors, index=scores.index),
        null_r2_pred=null,
        options=options,
        decided={
            "tumours": len(predictors.tumours),
            "predictors": len(weights),
            "copy_number_scale": design.scale.kind if design.scale else None,
            "null_fits": len(null),
            **activity.decided,
        },
        log=log,
    )


def _usable(scores: pd.DataFrame, log: InputLog) -> pd.DataFrame:
    """The pathways that can be modelled, sorted so that no draw depends on their order."""
    values = scores.to_numpy()
    incomplete = ~np.isfinite(values).all(axis=1)
    constant = ~incomplete & (values == values[:, :1]).all(axis=1)
    if (incomplete | constant).all():
        cause = "constant" if constant.all() else "constant or incomplete"
        raise MudpathError(
            f"Every pathway's scores are {cause} over the {scores.shape[1]} tumours, so there is "
            "nothing to predict."
        )
    for dropped, reason in ((incomplete, "missing scores"), (constant, "constant scores")):
        log.record("scores", "pathway", scores.index[dropped], "dropped", f"has {reason}")
        if dropped.any():
            log.tell(f"Dropped {counted(dropped.sum(), 'pathway')} with {reason}.")
    return scores[~(incomplete | constant)].sort_index().rename_axis(index="pathway", columns=None)


def _coefficients(model: Model, ols_p: np.ndarray, same_as: pd.Series) -> pd.DataFrame:
    """The best pathway first, and within a pathway the strongest standardised effect."""
    terms = model.named_terms().assign(
        lasso=model.terms["lasso"], ols=model.terms["ols"], ols_p=ols_p, same_as=same_as.array
    )
    strength = terms["lasso"].abs() * model.predictors["sd"].to_numpy()[model.terms["predictor"]]
    pathway = model.pathway_of_term
    order = np.lexsort((-strength, pathway, -model.pathways["r2_pred"].to_numpy()[pathway]))
    return terms.take(order).reset_index(drop=True)
