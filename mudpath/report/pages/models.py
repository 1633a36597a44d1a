"""The report of `fit`."""

from functools import partial

from mudpath.models.fit_result import FitResult
from mudpath.models.wording import alteration_names
from mudpath.report.choices import predictive_models
from mudpath.report.content import Page, Plot, Section, Table
from mudpath.report.figures.drivers import driver_heat_map, top_drivers
from mudpath.report.figures.models import model_detail, null_comparison, top_models
from mudpath.report.methods.activity import fit_methods
from mudpath.report.payload import activity_details
from mudpath.wording import counted

_DETAILED = 3


def fit_page(result: FitResult) -> Page:
    models = result.models
    matrices = {"observed_activity": result.scores, "held_out_prediction": result.held_out}
    return Page(
        "Pathway activity models",
        _headline(result),
        [_pathways(result), _drivers(result), _details(result)],
        partial(fit_methods, result),
        dict(zip(models["pathway"], models["name"], strict=True)),
        partial(activity_details, matrices, list(models["pathway"])),
    )


def _headline(result: FitResult) -> str:
    predictive, total = predictive_models(result), counted(len(result.models), "pathway")
    if result.needs_more_null_fits:
        return f"There were too few null fits to tell which of the {total} are predicted."
    if predictive.empty:
        return f"No predictive model: none of the {total} is predicted better than by chance."
    how = "better than chance" if len(result.null_r2_pred) else "in part (untested against chance)"
    drivers = alteration_names(result.drivers[result.drivers["weight"] > 0].head(1))
    return (
        f"Alterations predict the activity of {len(predictive):,} of the {total} {how}, explaining "
        f"up to {predictive['r2_pred'].max():.0%} of its variance."
        + "".join(f" The top driver is {driver}." for driver in drivers)
    )


def _pathways(result: FitResult) -> Section:
    top = "The best-predicted pathways. Each tumour was predicted by a model fitted without it."
    null = "Predictive R² of every pathway" + (
        ", above that of the same fit to scores whose tumours were shuffled."
        if len(result.null_r2_pred)
        else ". No fits to shuffled tumours were made."
    )
    plots = [
        Plot("models", partial(top_models, result), top),
        Plot("null", partial(null_comparison, result), null),
    ]
    return Section("Pathways", "", plots, [Table("Models", result.models, "models.tsv")])


def _drivers(result: FitResult) -> Section:
    predictive, plots = predictive_models(result), []
    if len(predictive) and (result.drivers["weight"] > 0).any():
        caption = (
            "Predictors by weight: the evidence for each, averaged over all pathways. Overlapping "
            "pathways count the same evidence more than once. Neighbouring genes share their copy "
            "number, so the gene that is named may not be the one that acts."
        )
        plots.append(Plot("drivers", partial(top_drivers, result), caption))
    if predictive["n_predictors"].any():
        caption = (
            "The top drivers' standardised coefficients, in the best models and in those that each "
            "moves most. Red raises activity and blue lowers it; for copy number, with a gain."
        )
        plots.append(Plot("driver heat map", partial(driver_heat_map, result), caption))
    tables = [Table("Drivers", result.drivers, "drivers.tsv")]
    if result.known_drivers is not None:
        tables.append(
            Table("Do known drivers rank high?", result.known_drivers, "known_drivers.tsv")
        )
    text = "No model is predictive, so the ranking of drivers may be noise." * predictive.empty
    return Section("Drivers", text, plots, tables)


def _details(result: FitResult) -> Section:
    caption = (
        "Left, held-out error along the lasso's path, with the chosen penalty dashed. Middle, each "
        "tumour's held-out prediction against its score. Right, the largest coefficients, in "
        "standard deviations of activity per standard deviation of the predictor."
    )
    best = predictive_models(result).head(_DETAILED)
    plots = [
        Plot(f"model {pathway}", partial(model_detail, result, pathway), caption, name)
        for pathway, name in zip(best["pathway"], best["name"], strict=True)
    ]
    table = Table("Coefficients", result.coefficients, "coefficients.tsv")
    return Section("Models in detail", "", plots, [table])
