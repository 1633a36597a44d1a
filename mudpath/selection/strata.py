"""Tumours that are alike in all that could make two alterations go together by itself."""

import numpy as np
import pandas as pd

from mudpath.data import MUTATION, Alterations
from mudpath.selection.calls import Burden
from mudpath.selection.copy_number import Thresholds

_TUMOURS_PER_STRATUM, _MOST_BURDEN_STRATA, _MOST_ANEUPLOIDY_STRATA = 40, 10, 3


def sequencing_groups(alterations: Alterations, strata: pd.Series | None) -> np.ndarray:
    """(tumours,) a number for each mutation panel and label of `strata`."""
    tumours = alterations.tumours
    labels = [] if strata is None else [strata.reindex(tumours).astype(str).fillna("")]
    return _numbered(len(tumours), *labels, _assay(alterations, MUTATION))


def interaction_strata(
    alterations: Alterations, burden: Burden, passengers: np.ndarray, thresholds: Thresholds | None
) -> np.ndarray:
    """(tumours,) the sequencing groups, split by other assays, aneuploidy and passenger burden."""
    tumours = alterations.tumours
    assays = (_assay(alterations, kind) for kind in alterations.kinds)
    stratum = _numbered(len(tumours), burden.group, *assays, burden.is_hypermutator)
    if thresholds is not None:
        aneuploidy = thresholds.aneuploidy.reindex(tumours, fill_value=0).to_numpy()
        stratum = _split(stratum, aneuploidy, 3 * _TUMOURS_PER_STRATUM, _MOST_ANEUPLOIDY_STRATA)
    return _split(stratum, passengers, _TUMOURS_PER_STRATUM, _MOST_BURDEN_STRATA)


def _assay(alterations: Alterations, kind: str) -> np.ndarray:
    """(tumours,) each one's panel, or -1 where it was not assayed for this kind."""
    tumours, panels = alterations.tumours, alterations.panels.get(kind)
    panel = 0 if panels is None else panels.by_panel(pd.Index([]), tumours)[1]
    return np.where(tumours.isin(alterations.assayed_tumours(kind)), panel, -1)


def _split(stratum: np.ndarray, value: np.ndarray, size: int, most: int) -> np.ndarray:
    """Each stratum into parts of about `size` tumours by `value`. Equal values stay together."""
    within = pd.Series(value).groupby(stratum)
    tumours = within.transform("size").to_numpy()
    parts = np.clip(np.rint(tumours / size), 1 + (tumours >= size), most)
    return _numbered(len(value), stratum, (within.rank().to_numpy() - 0.5) / tumours * parts // 1)


def _numbered(tumours: int, *labels: np.ndarray | pd.Series) -> np.ndarray:
    number = np.zeros(tumours, np.int64)
    for label in labels:
        number = np.unique(
            number * tumours + pd.factorize(label, sort=True)[0], return_inverse=True
        )[1]
    return number
