"""A cohort made ready for modelling once, and fitted to any number of pathway collections."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mudpath.data import Mutations
from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.lasso import CrossValidatedLasso
from mudpath.models import nulls
from mudpath.models.copy_number import Scale, fill_missing, measured_tumours, scale_of
from mudpath.models.drivers import driver_weights, known_driver_enrichment, rank_drivers
from mudpath.models.fit_result import FitResult
from mudpath.models.folds import draw_folds, given_folds
from mudpath.models.model import Model
from mudpath.models.modelling import build_model
from mudpath.models.predictors import Predictors, build_predictors
from mudpath.run import Run
from mudpath.stats.significance import benjamini_hochberg
from mudpath.wording import counted, examples


@dataclass(frozen=True)
class CohortInputs:
    """A cohort's checked inputs. The matrices have the tumours that all inputs share, sorted."""

    activity: pd.DataFrame
    """Expression, or scores."""
    mutations: Mutations
    copy_number: pd.DataFrame | None
    folds: np.ndarray
    """(repeats, tumours)"""
    known_drivers: pd.Index | None


@dataclass(frozen=True)
class Cohort:
    predictors: Predictors
    lasso: CrossValidatedLasso
    scale: Scale | None
    marks: dict[str, np.ndarray]
    """`cancer_gene` and `known_driver` of each predictor, where a list was given to mark them."""


def read_cohort(run: Run, options: Mapping[str, Any]) -> CohortInputs:
    """All that `fit`'s keywords name, except the pathways and the cancer genes."""
    reader = run.reader
    with run.timed("read"):
        kind = "scores" if options["expression"] is None else "expression"
        activity = (reader.scores if kind == "scores" else reader.expression)(options[kind])
        mutations = reader.mutations(
            options["mutations"], samples=options["samples"], pass_only=options["pass_only"]
        )
        sides = {kind: activity.columns, "mutations": mutations.tumours}
        copy_number = known = None
        if options["cnv"] is not None:
            copy_number = reader.copy_number(options["cnv"])
            sides["copy number"] = measured_tumours(copy_number, reader.log)
        tumours = reader.common_tumours(sides)
        if options["fold_file"] is None:
            folds = draw_folds(len(tumours), options["folds"], options["repeats"], options["seed"])
        else:
            folds = given_folds(reader.folds(options["fold_file"], tumours)[tumours].to_numpy())
        if copy_number is not None:
            copy_number = fill_missing(copy_number[tumours], reader.log)
        if options["known_drivers"] is not None:
            known = reader.gene_list(
                options["known_drivers"], role="known drivers", cancer_type=options["cancer_type"]
            )
    return CohortInputs(activity[tumours], mutations, copy_number, folds, known)


def prepare_cohort(run: Run, inputs: CohortInputs, options: Mapping[str, Any]) -> Cohort:
    """The predictors that `fit`'s keywords ask for, and their lasso."""
    log, listed = run.reader.log, None
    if options["cancer_genes"] is not None:
        with run.timed("read"):
            listed = run.reader.gene_list(options["cancer_genes"], role="cancer genes")
    used, marked = (None, listed) if options["all_genes"] else (listed, None)
    with run.timed("predictors"):
        tumours, copy_number = inputs.activity.columns, inputs.copy_number
        predictors = build_predictors(inputs.mutations, copy_number, tumours, used, log)
        scale = None if copy_number is None else scale_of(copy_number)
        marks = {
            column: _mark(predictors, genes, column.replace("_", " ") + "s", log)
            for column, genes in (("cancer_gene", marked), ("known_driver", inputs.known_drivers))
            if genes is not None
        }
    with run.timed("lasso"):
        lasso = CrossValidatedLasso(
            predictors.values.T,
            inputs.folds,
            run.backend,
            solver=options["solver"],
            full_path=options["full_path"],
            unmerged_width=len(predictors.members),
        )
    return Cohort(predictors, lasso, scale, marks)


def fit_cohort(
    run: Run,
    cohort: Cohort,
    scores: pd.DataFrame,
    names: Mapping[str, str],
    *,
    null_fits: int | None = None,
    seed: int = 0,
    **settled: object,
) -> FitResult:
    """Model `scores`, pathways x tumours. `names` are the pathways'; `settled` goes on record."""
    predictors = cohort.predictors
    scores = _usable(scores[predictors.tumours], run.reader.log)
    values = np.ascontiguousarray(scores.to_numpy())
    with run.timed("lasso"):
        fits = cohort.lasso.fit(values.T, run.progress)
    with run.timed("null fits"):
        r2_pred_of = partial(cohort.lasso.r2_pred, progress=run.progress)
        null = nulls.fit_nulls(r2_pred_of, values.T, fits.r2_pred, null_fits, seed)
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
    with run.timed("refit"):
        model, ols_p = build_model(
            predictors, fits, values, models.drop(columns="p"), cohort.scale, run.reader.synonyms
        )
    with run.timed("drivers"):
        selected, r2_pred = fits.coefficients.indices, fits.r2_pred[model.pathway_of_term]
        weights = driver_weights(predictors, selected, ols_p, r2_pred, len(models))
        weights = weights.assign(**cohort.marks)
        drivers = rank_drivers(predictors, weights)
    models = models.sort_values("r2_pred", ascending=False, kind="stable", ignore_index=True)
    return FitResult(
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
        log=run.reader.log,
        run=run.record(
            tumours=len(predictors.tumours),
            predictors=len(weights),
            copy_number_scale=cohort.scale.kind if cohort.scale else None,
            null_fits=len(null),
            **settled,
        ),
    )


def _mark(predictors: Predictors, listed: pd.Index, what: str, log: InputLog) -> np.ndarray:
    absent = listed[~listed.isin(predictors.members["gene"])]
    if len(absent) == len(listed):
        raise MudpathError(
            f"None of the {what} ({examples(listed)}) is among the predictors "
            f"({examples(predictors.table['gene'])}). Check the list; if genes are "
            "named differently, give --gene-table."
        )
    log.record(what, "gene", absent, "dropped", "is not among the predictors")
    return predictors.involving(listed)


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
