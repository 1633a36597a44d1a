"""The report of `fit`."""

from functools import partial

from mudpath.data import COPY_NUMBER
from mudpath.models.fit_result import Fit
from mudpath.report.content import Page, Plot, Section, Table
from mudpath.report.models.figures.drivers import driver_heat_map, top_drivers
from mudpath.report.models.figures.models import model_detail, null_comparison, top_models
from mudpath.report.models.glossary import FIT_MEANINGS
from mudpath.report.models.methods import fit_methods
from mudpath.report.models.names import driver_names
from mudpath.report.models.summary import fit_summary
from mudpath.report.payload import activity_details
from mudpath.stats.significance import DRIVER_Q, SIGNIFICANT
from mudpath.stats.verdict import Verdict
from mudpath.wording import counted, in_words

_DETAILED, _GENES_IN_HEADLINE, _REGIONS_IN_HEADLINE = 3, 3, 2


def fit_page(result: Fit) -> Page:
    models = result.models
    matrices = {"observed_activity": result.scores, "held_out_prediction": result.held_out}
    leading_first = dict.fromkeys([*result.findings.leading["pathway"], *models["pathway"]])
    return Page(
        "Pathway activity models",
        f"{_drivers_headline(result)} {_models_headline(result)}",
        fit_summary(result),
        [_drivers(result), _pathways(result), _details(result), _published(result)],
        partial(fit_methods, result),
        FIT_MEANINGS,
        dict(zip(models["pathway"], models["name"], strict=True)),
        partial(activity_details, matrices, list(leading_first)),
    )


def _drivers_headline(result: Fit) -> str:
    drivers = result.findings.drivers
    if drivers.empty:
        return "No alteration moves pathway activity beyond chance."
    is_region = drivers["alteration"] == COPY_NUMBER
    names = driver_names(drivers[~is_region].head(_GENES_IN_HEADLINE))
    names += driver_names(drivers[is_region].head(_REGIONS_IN_HEADLINE))
    rest = [counted(len(drivers) - len(names), "more alteration")] * (len(drivers) > len(names))
    return f"Pathway activity moves with {in_words(names + rest)}."


def _models_headline(result: Fit) -> str:
    found, total = result.findings, counted(len(result.models), "pathway")
    if found.verdict is Verdict.TOO_FEW_SHUFFLES:
        return f"There were too few null fits to tell which of the {total} are predicted."
    if found.predictive.empty:
        return f"No predictive model: none of the {total} is predicted better than by chance."
    baseline = in_words(result.decided["baseline"])
    if found.verdict_of_gain is Verdict.TOO_FEW_SHUFFLES:
        return "There were too few null fits to tell which models beat the baseline."
    if found.leading.empty:
        return f"No model does better than {baseline or 'chance'} alone."
    how = f"beyond {'the baseline' if baseline else 'chance'}"
    if found.verdict is Verdict.UNTESTED:
        how = "in part (untested against chance)"
    gain = (found.leading["r2_pred"] - found.leading["r2_baseline"].clip(lower=0)).max()
    return (
        f"Alterations predict {len(found.leading):,} of the {total} {how}, explaining up to "
        f"{'a further ' * bool(baseline)}{gain:.0%} of the variance."
    )


def _drivers(result: Fit) -> Section:
    baseline, plots = in_words(result.decided["baseline"]), []
    text = f"A driver is an alteration that moves pathway activity at q ≤ {DRIVER_Q}"
    text += f", allowing for {baseline}" * bool(baseline)
    text += ". It may only accompany the one that acts; an arm also acts by its own genes' dosage."
    tables = [Table("Alterations tested", result.drivers, "drivers.tsv")]
    if len(result.findings.drivers):
        heat = (
            "The leading drivers, and the pathways that each moves most. Red is higher activity "
            "with the alteration and blue lower. Apart from each driver's three leading pathways, "
            f"a cell is blank unless q ≤ {SIGNIFICANT}."
        )
        bars = "The leading drivers of each kind, by the evidence that they move any pathway."
        plots = [
            Plot("driver heat map", partial(driver_heat_map, result), heat),
            Plot("drivers", partial(top_drivers, result), bars),
        ]
        tables.append(Table("What each driver moves", result.effects, "effects.tsv", "correlation"))
    return Section("Drivers", text, plots, tables)


def _pathways(result: Fit) -> Section:
    baseline = in_words(result.decided["baseline"]) or "the mean"
    top = (
        f"The models that gain most on the baseline of {baseline}. Each tumour was predicted by a "
        "model fitted without it."
    )
    null = "Predictive R² of every pathway" + (
        ", above that of the same fit to scores whose tumours were shuffled."
        if len(result.null_r2_pred)
        else ". No fits to shuffled tumours were made."
    )
    plots = [
        Plot("models", partial(top_models, result), top),
        Plot("null", partial(null_comparison, result), null),
    ]
    models = result.models.sort_values("r2_gain", ascending=False, kind="stable")
    return Section("Pathways", "", plots, [Table("Models", models, "models.tsv")])


def _details(result: Fit) -> Section:
    caption = (
        "Left, held-out error along the lasso's path, with the chosen penalty dashed. Middle, each "
        "tumour's held-out prediction against its score. Right, the drivers that move it."
    )
    best = result.findings.leading.head(_DETAILED)
    plots = [
        Plot(f"model {pathway}", partial(model_detail, result, pathway), caption, name)
        for pathway, name in zip(best["pathway"], best["name"], strict=True)
    ]
    text = "A coefficient serves prediction. It is no evidence that its gene acts on the pathway."
    table = Table("Coefficients", result.coefficients, "coefficients.tsv", "lasso")
    return Section("Models in detail", text, plots, [table])


def _published(result: Fit) -> Section:
    text = (
        "Frost and Amos rank predictors by weight. It is not a test: overlapping pathways count "
        "the same evidence many times, and nothing allows for purity or burden."
    )
    weighted = result.predictors[result.predictors["n_pathways"] > 0]
    weighted = weighted.sort_values("weight", ascending=False, kind="stable")
    tables = [Table("Predictors by weight", weighted, "predictors.tsv")]
    if result.known_drivers is not None:
        title = "Do known drivers weigh more?"
        tables.append(Table(title, result.known_drivers, "known_drivers.tsv"))
    return Section("The published ranking", text, tables=tables)
