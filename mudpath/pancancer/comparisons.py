"""What only shows across jobs: agreement between them, and drivers that recur."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from mudpath.stats.significance import SIGNIFICANT

KEYS = ["cohort", "collection", "predictors"]
_CORRELATIONS = ["cohort", "measure", "within", "first", "second", "n", "spearman"]
_CANDIDATES = [
    *("cohort", "predictors", "gene", "alteration"),
    *("collections", "worst_rank", "mean_weight", "mutated_tumours", "same_as", "correlated_with"),
]


def predictability(models: pd.DataFrame, nulls: pd.DataFrame) -> pd.DataFrame:
    """A row for each fit: how well its pathways are predicted, and how well by chance."""
    is_significant = (models["q"] <= SIGNIFICANT).astype("Int64").mask(models["q"].isna())
    groups = models.assign(significant=is_significant).groupby(KEYS, sort=False)
    table = groups["r2_pred"].agg(pathways="size", mean_r2_pred="mean", best_r2_pred="max")
    table.insert(1, "significant", groups["significant"].sum(min_count=1))
    table["mean_null_r2_pred"] = nulls.groupby(KEYS)["r2_pred"].mean().astype(float)
    return table.reset_index()


def correlations(models: pd.DataFrame, weights: pd.DataFrame) -> pd.DataFrame:
    """Spearman's, of `r2_pred` between predictor sets and of driver weight between collections.

    `weights` has every predictor of a job, those that no pathway selected included.
    """
    rows = [
        *_agreement(models, "r2_pred", "pathway", within="collection", between="predictors"),
        *_agreement(weights, "weight", "predictor", within="predictors", between="collection"),
    ]
    return pd.DataFrame(rows, columns=_CORRELATIONS)


def _agreement(
    table: pd.DataFrame, measure: str, item: str, within: str, between: str
) -> Iterator[tuple[object, ...]]:
    for (cohort, fixed), group in table.groupby(["cohort", within], sort=False):
        values = group.pivot(index=item, columns=between, values=measure)
        for first, second in combinations(group[between].unique(), 2):
            pair = values[[first, second]].dropna()
            spearman = pair.corr("spearman").iloc[0, 1]
            yield cohort, measure, fixed, first, second, len(pair), spearman


def candidates(drivers: pd.DataFrame, fits: pd.DataFrame, rank: int) -> pd.DataFrame:
    """Alterations outside the cancer list that rank high in two collections or more.

    `fits` is the table of `predictability`. Where no pathway beats chance, ranks are noise.
    A mutation in one tumour only marks that tumour, and was never cross-validated.
    """
    if "cancer_gene" not in drivers:
        return pd.DataFrame(columns=_CANDIDATES)
    high = drivers[(drivers["rank"] <= rank) & (drivers["weight"] > 0)]
    high = high[~high["cancer_gene"].fillna(True) & high["mutated_tumours"].ne(1).fillna(True)]
    high = high.merge(fits.loc[fits["significant"].fillna(1) > 0, KEYS])
    table = high.groupby(_CANDIDATES[:4], sort=False, as_index=False).agg(
        count=("collection", "size"),
        collections=("collection", ",".join),
        worst_rank=("rank", "max"),
        mean_weight=("weight", "mean"),
        mutated_tumours=("mutated_tumours", "first"),
        same_as=("same_as", "first"),
        correlated_with=("correlated_with", "first"),
    )
    table = table.loc[table["count"] >= 2, _CANDIDATES]
    return table.sort_values("mean_weight", ascending=False, kind="stable", ignore_index=True)


def clustered(matrix: pd.DataFrame) -> pd.DataFrame:
    """With rows and columns in the order of average-linkage trees. Gaps count as 0 for that."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    def order(rows: np.ndarray) -> np.ndarray:
        return leaves_list(linkage(rows, "average")) if len(rows) > 1 else np.arange(len(rows))

    values = matrix.fillna(0).to_numpy(dtype=float)
    return matrix.iloc[order(values), order(values.T)]
