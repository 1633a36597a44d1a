"""The methods of `score`, `fit`, `predict` and `contrast`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from mudpath.models.assay import Assay
from mudpath.models.contrast import ContrastResult
from mudpath.models.fit_result import FitResult
from mudpath.models.predict import PredictResult
from mudpath.models.predictors import MUTATION
from mudpath.models.wording import MOSTLY_MEASURED, USEFUL_R2
from mudpath.report.methods.references import FALSE_DISCOVERY, paragraph
from mudpath.stats.significance import SIGNIFICANT
from mudpath.wording import counted

if TYPE_CHECKING:
    from mudpath.scoring.score import ScoreResult

Options = Mapping[str, Any]

SCORES = {
    "gsva": "GSVA (Hänzelmann et al. 2013)",
    "ssgsea": "ssGSEA (Barbie et al. 2009), divided by the range of all scores",
    "zscore": "the combined z-score (Lee et al. 2008)",
    "plage": "PLAGE (Tomfohr et al. 2005), signed to agree with the genes' mean z-score",
}
KERNELS = {
    "gaussian": " with a Gaussian kernel",
    "poisson": " with a Poisson kernel",
    "none": " with the empirical distribution of each gene",
}
DRIVER_WEIGHT = (
    "A predictor's driver weight was the mean over pathways of −ln p in a least-squares refit of "
    "the selected predictors, times the predictive R² (0 if negative); these p-values ignore the "
    "selection and served only to rank."
)
KNOWN_DRIVERS = (
    "Known drivers were compared with the other predictors by a one-sided Wilcoxon rank-sum test "
    "of the weights, stratified by kind of alteration (van Elteren's test)."
)
_SOLVERS = {
    "cuml": " Paths were solved with cuML.",
    "sklearn": " Paths were solved with scikit-learn.",
}


def score_methods(result: "ScoreResult") -> str:
    return paragraph(result.run, _scoring(result.run, *result.scores.shape))


def _scoring(run: Options, pathways: int, tumours: int) -> str:
    settled, options = run["settled"], run["options"]
    subject = f"activity of {counted(pathways, 'pathway')} in {counted(tumours, 'tumour')}"
    if "method" not in settled:
        return f"The {subject} was supplied as scores."
    least, most = options["min_size"], options["max_size"]
    sizes = f"from {least:,} to {most:,}" if most else f"at least {least:,}"
    return (
        f"The {subject} was scored by {SCORES[settled['method']]}"
        f"{KERNELS.get(settled['kernel'], '')}, from the "
        f"{'log2(x + 1)-transformed ' * (settled['transform'] == 'log2')}expression of "
        f"{counted(settled['genes'], 'gene')}; a pathway needed {sizes} of them."
    )


def fit_methods(result: FitResult) -> str:
    options, nulls = result.run["options"], len(result.null_r2_pred)
    mutations = int((result.predictors["alteration"] == MUTATION).sum())
    copies = len(result.predictors) - mutations
    listed = options["cancer_genes"] is not None and not options["all_genes"]
    significance = (
        f"p-values came from the pooled predictive R² of {counted(nulls, 'fit')} to scores whose "
        f"tumours were shuffled; {FALSE_DISCOVERY}"
    )
    return paragraph(
        result.run,
        _scoring(result.run, *result.scores.shape),
        "Following Frost and Amos (2018), each pathway's activity was regressed on "
        f"{counted(mutations, 'indicator')} of non-silent mutation"
        f"{f' and {copies:,} gene-level copy numbers' * bool(copies)} "
        f"({'listed cancer genes' if listed else 'all genes'}; constant predictors dropped and "
        "identical ones merged).",
        lasso(options),
        significance * bool(nulls),
        DRIVER_WEIGHT,
        KNOWN_DRIVERS * (result.known_drivers is not None),
    )


def lasso(options: Options) -> str:
    # The solver brings numba with it, which `predict` and `contrast` can do without.
    from mudpath.lasso.cross_validation import GRID_SIZE, PATIENCE, RISE

    folds = f"{options['folds']}-fold cross-validation"
    if options.get("fold_file") is not None:
        folds = "cross-validation on predefined folds"
    elif options["repeats"] > 1:
        folds += f" repeated {options['repeats']} times"
    stop = (
        f"; a path was stopped once its error was {PATIENCE} penalties past its minimum and "
        f"{RISE - 1:.0%} above it"
    )
    return (
        "The lasso was fitted to standardised predictors with the conventions of glmnet (Friedman "
        f"et al. 2010), choosing among {GRID_SIZE} penalties by {folds}"
        f"{stop * (not options['full_path'])}.{_SOLVERS.get(options['solver'], '')} Predictive R² "
        "was one minus the least held-out mean squared error over the variance of the scores."
    )


def predict_methods(result: PredictResult) -> str:
    level = f"{100 * result.level:g}% prediction intervals"
    intervals = {
        "cv": f"{level} came from quantiles of the absolute held-out residuals, widened for the "
        "choice of the penalty.",
        "ols": f"Predictions and classical {level} came from least-squares refits of the selected "
        "predictors, and ignore the selection.",
    }
    return paragraph(
        result.run,
        _prediction(result.assay),
        intervals[result.interval],
        "Intervals were widened for predictors not assayed." * bool(result.assay.missing.any()),
        _well_predicted(result.assay),
        f"Those with at least {MOSTLY_MEASURED:.0%} of their model's weight assayed were ranked in "
        "each tumour by their distance from the training mean, in standard deviations.",
    )


def contrast_methods(result: ContrastResult) -> str:
    sizes = result.subtypes.value_counts()
    first, second = (f"{name} (n = {sizes[name]:,})" for name in result.between)
    return paragraph(
        result.run,
        _prediction(result.assay),
        f"Predicted activity was compared between {first} and {second} by two-sided Wilcoxon "
        f"rank-sum tests; {FALSE_DISCOVERY}",
        "Each difference of means was split into the contributions of the predictors: the "
        "coefficient times the predictor's difference of means.",
        _well_predicted(result.assay),
    )


def _prediction(assay: Assay) -> str:
    model = assay.model
    copy_number = " and copy number" * bool(model.scale is not None)
    missing = " Predictors that were not assayed were held at their training means."
    return (
        f"The activity of {counted(len(model.pathways), 'pathway')} was predicted in "
        f"{counted(len(assay.tumours), 'tumour')} by lasso models of somatic mutations"
        f"{copy_number} (Frost and Amos 2018) that had been fitted on {model.tumours:,} tumours."
        f"{missing * bool(assay.missing.any())}"
    )


def _well_predicted(assay: Assay) -> str:
    tested = f" at q ≤ {SIGNIFICANT}" * bool(assay.model.pathways["q"].notna().any())
    return (
        "Pathways counted as well predicted if their cross-validated R² in the training cohort "
        f"was at least {USEFUL_R2:g}{tested}."
    )
