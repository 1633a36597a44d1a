"""The report of `fit`."""

from functools import partial

from mudpath.models.fit_result import Fit
from mudpath.report.content import Page, Plot, Section, Table
from mudpath.report.models.figures.drivers import driver_heat_map, top_drivers
from mudpath.report.models.figures.models import model_detail, null_comparison, top_models
from mudpath.report.models.glossary import MEANINGS
from mudpath.report.models.methods import fit_methods
from mudpath.report.models.summary import alteration_names, fit_summary
from mudpath.report.payload import activity_details
from mudpath.stats.verdict import Verdict
from mudpath.wording import counted

_DETAILED = 3


def fit_page(result: Fit) -> Page:
    models = result.models
    matrices = {"observed_activity": result.scores, "held_out_prediction": result.held_out}
    return Page(
        "Pathway activity models",
        _headline(result),
        fit_summary(result),
        [_pathways(result), _drivers(result), _details(result)],
        partial(fit_methods, result),
        MEANINGS,
        dict(zip(models["pathway"], models["name"], strict=True)),
        partial(activity_details, matrices, list(models["pathway"])),
    )


def _headline(result: Fit) -> str:
    predictive, total = result.findings.predictive, counted(len(result.models), "pathway")
    if result.findings.verdict is Verdict.TOO_FEW_SHUFFLES:
        return f"There were too few null fits to tell which of the {total} are predicted."
    if predictive.empty:
        return f"No predictive model: none of the {total} is predicted better than by chance."
    how = "better than chance" if len(result.null_r2_pred) else "in part (untested against chance)"
    drivers = alteration_names(result.findings.drivers.head(1))
    return (
        f"Alterations predict the activity of {len(predictive):,} of the {total} {how}, explaining "
        f"up to {predictive['r2_pred'].max():.0%} of its variance."
        + "".join(f" The top driver is {driver}." for driver in drivers)
    )


def _pathways(result: Fit) -> Section:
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


def _drivers(result: Fit) -> Section:
    predictive, plots = result.findings.predictive, []
    if len(result.findings.drivers):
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


def _details(result: Fit) -> Section:
    caption = (
        "Left, held-out error along the lasso's path, with the chosen penalty dashed. Middle, each "
        "tumour's held-out prediction against its score. Right, the largest coefficients, in "
        "standard deviations of activity per standard deviation of the predictor."
    )
    best = result.findings.predictive.head(_DETAILED)
    plots = [
        Plot(f"model {pathway}", partial(model_detail, result, pathway), caption, name)
        for pathway, name in zip(best["pathway"], best["name"], strict=True)
    ]
    table = Table("Coefficients", result.coefficients, "coefficients.tsv")
    return Section("Models in detail", "", plots, [table])
