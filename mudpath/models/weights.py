"""Frost and Amos's weight of each predictor, and whether the known drivers weigh more."""

import numpy as np
import pandas as pd

from mudpath.models.predictors import Predictors
from mudpath.stats.rank_sum import rank_sum_tails


def driver_weights(
    predictors: Predictors, predictor: np.ndarray, p: np.ndarray, r2_pred: np.ndarray, pathways: int
) -> pd.DataFrame:
    """Every predictor with its `weight` and `n_pathways`. The arrays have one value per term."""
    evidence = np.nan_to_num(-np.log(p)) * np.maximum(r2_pred, 0)
    count = len(predictors.values)
    return predictors.table.assign(
        weight=np.bincount(predictor, evidence, count) / pathways,
        n_pathways=np.bincount(predictor, minlength=count),
    )


def known_driver_enrichment(weights: pd.DataFrame) -> pd.DataFrame:
    """One row: whether the predictors marked `known_driver` outweigh the others of their kind.

    The lasso picks mutations more often than collinear copy number even from noise, and known
    drivers have more than their share of mutations, so the kinds must not be compared.
    """
    known = weights["known_driver"].to_numpy()
    wins = pairs = 0.0
    for _, kind in weights.groupby("alteration"):
        ranks = kind["weight"].rank()[kind["known_driver"]]
        wins += (ranks.sum() - len(ranks) * (len(ranks) + 1) / 2) / (len(kind) + 1)
        pairs += len(ranks) * (len(kind) - len(ranks)) / (len(kind) + 1)
    auc = p = np.nan
    if pairs:
        kinds = pd.factorize(weights["alteration"])[0]
        auc, p = wins / pairs, rank_sum_tails(weights["weight"].to_numpy(), known, kinds)[1]
    return pd.DataFrame({"n_known": [known.sum()], "n_other": (~known).sum(), "auc": auc, "p": p})
