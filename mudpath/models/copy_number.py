"""Copy number's missing values, and the scale it is written on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.models.predictors import COPY_NUMBER
from mudpath.wording import counted

_MOST_MISSING_GENES = 0.5
_MOST_MISSING_TUMOURS = 0.2

SCALES = {
    "thresholded": "thresholded calls (-2 to 2)",
    "log ratio": "continuous values around 0, such as log2 ratios",
    "ratio": "ratios around 1",
    "copies": "numbers of copies, around 2",
}
# Fewer values than this may be a list of one patient's striking changes, with no typical spread.
_ENOUGH_FOR_SPREAD = 100
_FEW_VALUES = 5
_COHORT = 20
_TUMOURS_FOR_SCALE = 100


@dataclass(frozen=True)
class Scale:
    kind: str
    """A key of SCALES."""
    spread: float
    """The standard deviation over genes and tumours."""


def measured_tumours(copy_number: pd.DataFrame, log: InputLog) -> pd.Index:
    """Tumours with at least half as many values as the most complete one."""
    values = copy_number.notna().sum()
    too_few = (values < (1 - _MOST_MISSING_GENES) * values.max()).to_numpy()
    if too_few.any():
        reason = "has no copy number for most genes"
        log.record(COPY_NUMBER, "tumour", copy_number.columns[too_few], "dropped", reason)
        log.tell(f"Dropped {counted(too_few.sum(), 'tumour')} lacking most genes' copy number.")
    return copy_number.columns[~too_few]


def fill_missing(copy_number: pd.DataFrame, log: InputLog) -> pd.DataFrame:
    """Drop genes missing in over a fifth of tumours, and give other gaps the gene's median."""
    missing = copy_number.isna().sum(axis=1).to_numpy()
    if not missing.any():
        return copy_number
    dropped = missing > _MOST_MISSING_TUMOURS * copy_number.shape[1]
    filled = (missing > 0) & ~dropped
    genes, limit = copy_number.index, f"missing in over {_MOST_MISSING_TUMOURS:.0%} of tumours"
    log.record(COPY_NUMBER, "gene", genes[dropped], "dropped", limit)
    log.record(COPY_NUMBER, "gene", genes[filled], "filled", "missing values set to its median")
    log.tell(
        f"Copy number: {counted(missing[filled].sum(), 'missing value')} set to the gene's median; "
        f"{counted(dropped.sum(), 'gene')} dropped as {limit}."
    )
    values = copy_number.to_numpy()[~dropped]
    gaps = values[filled[~dropped]]
    median = np.nanmedian(gaps, axis=1, keepdims=True) if len(gaps) else 0
    values[filled[~dropped]] = np.where(np.isnan(gaps), median, gaps)
    return pd.DataFrame(values, index=genes[~dropped], columns=copy_number.columns, copy=False)


def scale_of(copy_number: pd.DataFrame) -> Scale | None:
    values = _known(copy_number)
    return Scale(_possible_kinds(values)[0], float(values.std())) if len(values) else None


def require_scale(expected: Scale, copy_number: pd.DataFrame, log: InputLog) -> None:
    """Refuse new tumours' copy number unless it can be on the scale of the training cohort."""
    values = _known(copy_number)
    if not len(values):
        return
    kinds = _possible_kinds(values)
    remedy = "Convert it, fit the model on this scale, or leave out --cnv."
    if len(values) < _FEW_VALUES:
        remedy += " If the scale is right, add some unchanged genes, which show it."
    if expected.kind not in kinds:
        raise MudpathError(
            f"The copy number is on another scale than the model's: from {values.min():g} to "
            f"{values.max():g}, it looks like {SCALES[kinds[0]]}, but the model was fitted on "
            f"{SCALES[expected.kind]}. {remedy}"
        )
    if expected.kind == "thresholded" or len(values) < _ENOUGH_FOR_SPREAD or not expected.spread:
        return
    # One tumour's spread reaches twice its cohort's, and may be none at all.
    low, high = (0.2, 2.5) if copy_number.shape[1] >= _COHORT else (0, 4)
    ratio = values.std() / expected.spread
    comparison = f"{ratio:.2g} times the spread that it had in the model's cohort"
    if not low <= ratio <= high:
        raise MudpathError(
            f"The copy number is on another scale than the model's: it has {comparison} "
            f"(standard deviation {values.std():.2g} against {expected.spread:.2g}). {remedy}"
        )
    if ratio > 1.5:
        log.tell(f"Copy number has {comparison}; check that both were derived in the same way.")


def _known(copy_number: pd.DataFrame) -> np.ndarray:
    """The values of evenly spaced tumours, which show the scale as well as all would."""
    step = max(1, copy_number.shape[1] // _TUMOURS_FOR_SCALE)
    values = copy_number[copy_number.columns.sort_values()[::step]].to_numpy().ravel(order="K")
    return values[~np.isnan(values)]


def _possible_kinds(values: np.ndarray) -> list[str]:
    """The scales that could have given these values, the likeliest first."""
    low, high = values.min(), values.max()
    if low == high == 0:
        return ["thresholded", "log ratio"]
    typical = 0.0 if low < 0 else float(np.median(values))
    # A handful of gains tells nothing of where the unchanged genes lie.
    may_be_gains = len(values) < _FEW_VALUES
    if max(-low, high) >= 1 and _is_discrete(values[:1000]) and _is_discrete(values):
        if low >= -2 and high <= 2:
            return ["thresholded"] if typical < 1.5 else ["copies"] + ["thresholded"] * may_be_gains
        if low >= 0:
            return ["copies"]
    if typical < 0.6:
        return ["log ratio"]
    return ["ratio"] + ["log ratio"] * may_be_gains if typical < 1.4 else ["copies"]


def _is_discrete(values: np.ndarray) -> bool:
    """Whole numbers, or halves: cBioPortal has a level of -1.5."""
    return bool((2 * values == np.rint(2 * values)).all())
