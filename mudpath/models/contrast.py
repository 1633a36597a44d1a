"""`contrast`: two subtypes compared by predicted activity, with the alterations behind it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mudpath.backends.interface import Backend
from mudpath.data import Source
from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.models.assay import Assay
from mudpath.models.copy_number import fill_missing, measured_tumours
from mudpath.models.new_tumours import ModelSource, read_new_tumours
from mudpath.models.predictors import COPY_NUMBER, MUTATION
from mudpath.models.wording import USEFUL_R2, coverage, well_predicted
from mudpath.progress import Progress
from mudpath.result import Result
from mudpath.run import Run
from mudpath.stats.rank_sum import rank_sum_tails
from mudpath.stats.significance import SIGNIFICANT, benjamini_hochberg
from mudpath.wording import counted, examples

_FEWEST_PER_SUBTYPE = 2


@dataclass(repr=False, kw_only=True)
class ContrastResult(Result):
    """Differences are the first subtype's mean minus the second's."""

    TABLES = ("contrast", "contributions")

    contrast: pd.DataFrame
    contributions: pd.DataFrame
    activity: pd.DataFrame
    """Pathways x the tumours compared: the predicted activity."""
    subtypes: pd.Series
    between: tuple[str, str]
    assay: Assay

    def findings(self) -> list[str]:
        first, second = self.between
        sizes = self.subtypes.value_counts()
        differing = self.contrast[self.contrast["q"] <= SIGNIFICANT]
        trusted = differing[differing["well_predicted"]]
        lines = [
            f"Compared {first} ({sizes[first]:,} tumours) with {second} ({sizes[second]:,}) by the "
            f"predicted activity of {counted(len(self.contrast), 'pathway')}.",
            coverage(self.assay),
        ]
        if differing.empty:
            return [*lines, f"No pathway's predicted activity differs (q <= {SIGNIFICANT})."]
        lines.append(
            f"It differs for {len(differing):,} (q <= {SIGNIFICANT}), of which the model predicts "
            f"{len(trusted):,} well (beyond chance, and at least {USEFUL_R2:.0%} of the variance)."
        )
        largest = trusted.sort_values("effect", key=abs, ascending=False, kind="stable")
        if len(largest):
            lines += ["", "Largest differences, and the alterations behind them:"]
        for row in largest.head(5).to_dict("records"):
            higher = first if row["difference"] > 0 else second
            lines += [
                f"  {row['name']}: {abs(row['effect']):.2f} SD higher in {higher} "
                f"(q = {row['q']:.2g})",
                f"        {self._causes(row['pathway'], row['difference'])}",
            ]
        return lines

    def _causes(self, pathway: str, difference: float) -> str:
        terms = self.contributions[self.contributions["pathway"] == pathway]
        return ", ".join(
            f"{term['gene']} mutated in {term['mean_a']:.0%} against {term['mean_b']:.0%}"
            if term["alteration"] == MUTATION
            else f"{term['gene']} copy number {term['mean_a']:.2f} against {term['mean_b']:.2f}"
            for term in terms[terms["contribution"] * difference > 0].head(3).to_dict("records")
        )


def contrast(
    model: ModelSource,
    mutations: Source | Sequence[Source],
    subtypes: Source | pd.Series,
    between: Sequence[str],
    *,
    cnv: Source | None = None,
    subtype_column: str | None = None,
    panel: Source | Iterable[str] | None = None,
    samples: Source | Iterable[str] | None = None,
    pass_only: bool = False,
    seed: int = 0,
    backend: str | Backend = "auto",
    threads: int | None = None,
    gene_table: Source | None = None,
    progress: Progress | None = None,
) -> ContrastResult:
    """Compare the predicted activity of each pathway `between` two of the `subtypes`.

    The model and the tumours are given as to `predict`. Each difference of means comes with a
    two-sided rank-sum p, and is split exactly into the contributions of the model's predictors.
    """
    run = Run("contrast", locals())
    if isinstance(between, str) or len(between) != 2 or str(between[0]) == str(between[1]):
        raise MudpathError("--between takes two different subtypes, such as: LumA Basal.")
    pair = str(between[0]), str(between[1])
    everyone = read_new_tumours(run, model, mutations, cnv, panel, samples, pass_only)
    with run.timed("read"):
        labels = run.reader.subtypes(subtypes, everyone.tumours, subtype_column).sort_index()
        _require_subtypes(labels, pair)
    with run.timed("contrast"):
        assay = _comparable(everyone, labels.index[labels.isin(pair)], run.reader.log)
        labels = labels[assay.tumours]
        _require_subtypes(labels, pair)
        in_first = (labels == pair[0]).to_numpy()
        activity = assay.activity()
        table = _differences(assay, activity, in_first)
        contributions = _contributions(assay, in_first, table.index.to_numpy())
    pathways = pd.Index(assay.model.pathways["pathway"])
    return ContrastResult(
        contrast=table.reset_index(drop=True),
        contributions=contributions,
        activity=pd.DataFrame(activity, index=pathways, columns=assay.tumours),
        subtypes=labels,
        between=pair,
        assay=assay,
        log=run.reader.log,
        run=run.record(tumours={name: int((labels == name).sum()) for name in pair}),
    )


def _comparable(everyone: Assay, tumours: pd.Index, log: InputLog) -> Assay:
    """`tumours`, with gaps in their copy number treated as `fit` treats them.

    Held at the training mean, gaps would set a subtype apart merely for having more of them.
    """
    predictors = everyone.model.predictors
    values = everyone.values[:, everyone.tumours.get_indexer(tumours)]
    rows = (predictors["alteration"] == COPY_NUMBER).to_numpy() & ~np.isnan(values).all(axis=1)
    genes = pd.Index(predictors["gene"][rows])
    copy_number = pd.DataFrame(values[rows], index=genes, columns=tumours)
    kept = measured_tumours(copy_number, log)
    values = values[:, tumours.get_indexer(kept)]
    values[rows] = fill_missing(copy_number[kept], log).reindex(genes).to_numpy()
    return Assay(everyone.model, kept, values)


def _require_subtypes(labels: pd.Series, pair: tuple[str, str]) -> None:
    sizes = labels.value_counts()
    for name in pair:
        if sizes.get(name, 0) < _FEWEST_PER_SUBTYPE:
            listed = [f"{label} ({size})" for label, size in sizes.items()]
            raise MudpathError(
                f"Subtype {name!r} has {counted(sizes.get(name, 0), 'tumour')} in all inputs, and "
                f"a comparison needs {_FEWEST_PER_SUBTYPE}. The subtypes are "
                f"{examples(listed, 20)}."
            )


def _differences(assay: Assay, activity: np.ndarray, in_first: np.ndarray) -> pd.DataFrame:
    """A row per pathway, the most significant first, indexed by its row of the model."""
    pathways = assay.model.pathways
    mean_a, mean_b = activity[:, in_first].mean(axis=1), activity[:, ~in_first].mean(axis=1)
    p = np.array([min(1, 2 * min(rank_sum_tails(row, in_first))) for row in activity], dtype=float)
    table = pathways[["pathway", "name"]].assign(
        mean_a=mean_a,
        mean_b=mean_b,
        difference=mean_a - mean_b,
        effect=(mean_a - mean_b) / pathways["sd"],
        p=p,
        q=benjamini_hochberg(p),
        r2_pred=pathways["r2_pred"],
        well_predicted=well_predicted(pathways),
        measured=assay.measured().mean(axis=1),
    )
    return table.take(np.lexsort((-table["effect"].abs(), p)))


def _contributions(assay: Assay, in_first: np.ndarray, order: np.ndarray) -> pd.DataFrame:
    """A row per term: pathways in `order`, and in each the largest contribution first."""
    model = assay.model
    predictor, coefficient = model.terms["predictor"].to_numpy(), model.coefficients("lasso")
    a, b = (assay.values[:, group].mean(axis=1)[predictor] for group in (in_first, ~in_first))
    terms = model.named_terms().assign(
        coefficient=coefficient,
        mean_a=a,
        mean_b=b,
        contribution=np.nan_to_num(coefficient * (a - b)),
    )
    rank = np.argsort(order)[model.pathway_of_term]
    return terms.take(np.lexsort((-terms["contribution"].abs(), rank))).reset_index(drop=True)
