"""The methods of `fit`, `predict` and `contrast`."""

from mudpath.data import MUTATION
from mudpath.models.assay import Assay
from mudpath.models.contrast import Contrast
from mudpath.models.fit_result import Fit
from mudpath.models.model import USEFUL_R2
from mudpath.models.predict import MOSTLY_MEASURED, Prediction
from mudpath.options.models import FitOptions
from mudpath.report.methods import FALSE_DISCOVERY, Methods, paragraph
from mudpath.report.scoring import methods as scoring
from mudpath.stats.significance import SIGNIFICANT
from mudpath.wording import counted

REFERENCES = {
    **scoring.REFERENCES,
    "Friedman et al. 2010": "Friedman J, Hastie T, Tibshirani R (2010). Regularization paths for "
    "generalized linear models via coordinate descent. J Stat Softw 33:1-22. "
    "doi:10.18637/jss.v033.i01",
    "Frost and Amos 2018": "Frost HR, Amos CI (2018). A multi-omics approach for identifying "
    "important pathways and genes in human cancer. BMC Bioinformatics. "
    "doi:10.1186/s12859-018-2476-8",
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
    "cuml": " Final fits were made with cuML.",
    "sklearn": " Final fits were made with scikit-learn.",
}


def fit_methods(result: Fit) -> Methods:
    options, nulls = result.options, len(result.null_r2_pred)
    mutations = int((result.predictors["alteration"] == MUTATION).sum())
    copies = len(result.predictors) - mutations
    listed = options.cancer_genes is not None and not options.all_genes
    significance = (
        f"p-values came from the pooled predictive R² of {counted(nulls, 'fit')} to scores whose "
        f"tumours were shuffled; {FALSE_DISCOVERY}"
    )
    return paragraph(
        result.run,
        REFERENCES,
        scoring.sentence(result.options, result.decided, *result.scores.shape),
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


def lasso(options: FitOptions) -> str:
    # The solver brings numba with it, which `predict` and `contrast` can do without.
    from mudpath.lasso.cross_validation import GRID_SIZE, PATIENCE, RISE

    folds = f"{options.folds}-fold cross-validation"
    if options.fold_file is not None:
        folds = "cross-validation on predefined folds"
    elif options.repeats > 1:
        folds += f" repeated {options.repeats} times"
    stop = (
        f"; a path was stopped once its held-out sum of squares was {PATIENCE} penalties past its "
        f"minimum and above it by {RISE} times the mean square there"
    )
    return (
        "The lasso was fitted to standardised predictors with the conventions of glmnet (Friedman "
        f"et al. 2010), choosing among {GRID_SIZE} penalties by {folds}"
        f"{stop * (not options.full_path)}.{_SOLVERS.get(options.solver, '')} Predictive R² "
        "was one minus the least held-out mean squared error over the variance of the scores."
    )


def predict_methods(result: Prediction) -> Methods:
    level = f"{100 * result.options.level:g}% prediction intervals"
    intervals = {
        "cv": f"{level} came from quantiles of the absolute held-out residuals, widened for the "
        "choice of the penalty.",
        "ols": f"Predictions and classical {level} came from least-squares refits of the selected "
        "predictors, and ignore the selection.",
    }
    return paragraph(
        result.run,
        REFERENCES,
        _prediction(result.assay),
        intervals[result.options.interval],
        "Intervals were widened for predictors not assayed." * bool(result.assay.missing.any()),
        _well_predicted(result.assay),
        f"Those with at least {MOSTLY_MEASURED:.0%} of their model's weight assayed were ranked in "
        "each tumour by their distance from the training mean, in standard deviations.",
    )


def contrast_methods(result: Contrast) -> Methods:
    sizes = result.subtypes.value_counts()
    first, second = (f"{name} (n = {sizes[name]:,})" for name in result.between)
    return paragraph(
        result.run,
        REFERENCES,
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
