"""`fit`: a model of each pathway's activity from mutations and copy number."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from mudpath.backends.interface import Backend
from mudpath.data import Source
from mudpath.errors import MudpathError, require_whole
from mudpath.lasso import check_solver
from mudpath.models.cohort import fit_cohort, prepare_cohort, read_cohort
from mudpath.models.fit_result import FitResult
from mudpath.progress import Progress
from mudpath.run import Run
from mudpath.scoring import score

Names = Source | Iterable[str]
_SCORING = ("method", "kernel", "transform", "min_size", "max_size")


def fit(
    expression: Source | None = None,
    mutations: Source | Sequence[Source] | None = None,
    pathways: Source | Mapping[str, Iterable[str]] | None = None,
    *,
    scores: Source | None = None,
    cnv: Source | None = None,
    samples: Names | None = None,
    pass_only: bool = False,
    cancer_genes: Names | None = None,
    all_genes: bool = False,
    known_drivers: Names | None = None,
    cancer_type: str | None = None,
    method: str = "gsva",
    kernel: str = "auto",
    transform: str = "auto",
    min_size: int = 3,
    max_size: int | None = None,
    all_maps: bool = False,
    folds: int = 10,
    repeats: int = 1,
    fold_file: Source | None = None,
    null_fits: int | None = None,
    full_path: bool = False,
    solver: str = "batched",
    seed: int = 0,
    backend: str | Backend = "auto",
    threads: int | None = None,
    gene_table: Source | None = None,
    progress: Progress | None = None,
) -> FitResult:
    """Fit one cross-validated lasso per pathway, and rank pathways and driver genes by them.

    Activity is scored from `expression` and `pathways`, as by `score`, or given as `scores`.
    Predictors are the `mutations` (MAF or 0/1 matrix) and `cnv` of the `cancer_genes`, or of all
    genes; with `all_genes` the list only marks them. Inputs are paths or data frames, matrices as
    genes x tumours. `null_fits` fixes the number of shuffles behind p, which otherwise grows from
    1,000 as needed. The method is Frost and Amos's (2018), doi:10.1186/s12859-018-2476-8.
    """
    options = dict(locals())
    check_options(options)
    run = Run("fit", options)
    inputs = read_cohort(run, options)
    with run.timed("read"):
        sets = [] if pathways is None else run.reader.pathways(pathways, all_maps=all_maps)
    activity, cohort = inputs.activity, prepare_cohort(run, inputs, options)
    del inputs
    if expression is not None:
        scoring = {name: options[name] for name in _SCORING}
        activity = score.score_pathways(run, activity, sets, **scoring)
    names, settled = {s.id: s.name for s in sets}, activity.attrs.pop("settled", {})
    return fit_cohort(run, cohort, activity, names, null_fits=null_fits, seed=seed, **settled)


def check_options(options: Mapping[str, Any]) -> None:
    """Refuse what is wrong with `fit`'s keywords before anything is read."""
    score.check_options(**{name: options[name] for name in _SCORING})
    check_solver(options["solver"])
    given = {name for name, value in options.items() if value is not None}
    if given & {"expression", "pathways", "scores"} not in ({"expression", "pathways"}, {"scores"}):
        raise MudpathError(
            "Give either --expression and --pathways, to score the pathways' activity, or "
            "--scores, if it is scored already."
        )
    if "mutations" not in given:
        raise MudpathError("Give --mutations: a MAF, or a 0/1 matrix of genes x tumours.")
    if "cancer_type" in given and "known_drivers" not in given:
        raise MudpathError("--cancer-type picks rows of --known-drivers; give that table too.")
    if "fold_file" in given and options["repeats"] != 1:
        raise MudpathError("--fold-file fixes the folds, so --repeats cannot draw others.")
    require_whole("--folds", options["folds"], 2)
    require_whole("--repeats", options["repeats"], 1)
    if "null_fits" in given:
        require_whole("--null-fits", options["null_fits"], 0)
