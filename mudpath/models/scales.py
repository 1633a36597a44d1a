"""Whether new tumours' measurements are on the scales of a model's."""

import numpy as np
import pandas as pd

from mudpath.data.copy_number import FEW_VALUES, SCALES, Scale, possible_scales, sampled_values
from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.wording import examples

# Fewer values than this may be a list of one patient's striking changes, with no typical spread.
_ENOUGH_FOR_SPREAD = 100
_COHORT = 20
_FEW_TUMOURS = _FEW_FEATURES = 5


def require_scale(expected: Scale, copy_number: pd.DataFrame, log: InputLog) -> None:
    """Refuse new tumours' copy number unless it can be on the scale of the training cohort."""
    values = sampled_values(copy_number)
    if not len(values):
        return
    kinds = possible_scales(values)
    remedy = "Convert it, fit the model on this scale, or leave out --cnv."
    if len(values) < FEW_VALUES:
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


def require_units(
    what: str, values: pd.DataFrame, training: pd.DataFrame, training_tumours: int
) -> None:
    """Refuse `values` (predictors, tumours) that cannot be in the units of their `training` mean
    and sd: one covariate, or all features together."""
    z = values.sub(training["mean"], axis=0).div(training["sd"], axis=0).dropna(how="all")
    z = z.dropna(axis=1, how="all")
    if z.empty:
        return
    # No training tumour can have lain further out than the root of their number.
    is_one = len(z) < _FEW_FEATURES
    is_far = z.abs().median() > (max(10, np.sqrt(training_tumours)) if is_one else 5)
    varied = z[z.nunique(axis=1) >= _FEW_TUMOURS]
    spread, shift = varied.std(axis=1).median(), varied.mean(axis=1).abs().median()
    is_narrow = spread < 0.05 and shift > 1 if is_one else spread < 0.2
    if is_far.any() or is_narrow:
        shown = values.loc[z.index[0], z.columns[is_far | is_narrow]].dropna()
        usual = training.loc[z.index[0]]
        raise MudpathError(
            f"{what} in other units than the model's: {usual['gene']} has "
            f"{examples(f'{value:g} in {name}' for name, value in shown.items())}, but had a mean "
            f"of {usual['mean']:.3g} (SD {usual['sd']:.2g}) in training. Convert the values, or "
            "leave them out."
        )
