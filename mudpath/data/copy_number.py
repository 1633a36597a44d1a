"""The scale that copy number is written on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

SCALES = {
    "thresholded": "thresholded calls (-2 to 2)",
    "log ratio": "continuous values around 0, such as log2 ratios",
    "ratio": "ratios around 1",
    "copies": "numbers of copies, around 2",
}
FEW_VALUES = 5
_TUMOURS_FOR_SCALE = 100


@dataclass(frozen=True)
class Scale:
    kind: str
    """A key of SCALES."""
    spread: float
    """The standard deviation over genes and tumours."""


def scale_of(copy_number: pd.DataFrame) -> Scale | None:
    values = sampled_values(copy_number)
    return Scale(possible_scales(values)[0], float(values.std())) if len(values) else None


def sampled_values(copy_number: pd.DataFrame) -> np.ndarray:
    """The values of evenly spaced tumours, which show the scale as well as all would."""
    step = max(1, copy_number.shape[1] // _TUMOURS_FOR_SCALE)
    values = copy_number[copy_number.columns.sort_values()[::step]].to_numpy().ravel(order="K")
    return values[~np.isnan(values)]


def possible_scales(values: np.ndarray) -> list[str]:
    """The scales that could have given these values, the likeliest first."""
    low, high = values.min(), values.max()
    if low == high == 0:
        return ["thresholded", "log ratio"]
    typical = 0.0 if low < 0 else float(np.median(values))
    # A handful of gains tells nothing of where the unchanged genes lie.
    may_be_gains = len(values) < FEW_VALUES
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
