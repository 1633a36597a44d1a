"""A matrix's tumours must all be in the same units."""

import warnings

import numpy as np
import pandas as pd

from mudpath.errors import MudpathError
from mudpath.wording import counted, examples

_GENES_EXAMINED = 1000
_FEWEST_GENES = 10
_LARGEST_LOGGED = 40
_RUN_CELLS = 2048
_OTHER_UNITS = 1.25
"""How far a tumour's unchanged genes may lie from the cohort's; 0 and 2 are ratios and copies."""


def check_expression(frame: pd.DataFrame, source: str) -> None:
    """Refuse empty columns, and those that are logged, centred or scaled unlike the others."""
    if len(frame) < _FEWEST_GENES or frame.shape[1] < 2:
        return
    values = frame.to_numpy()
    low, high = _by_column(np.minimum, values), _by_column(np.maximum, values)
    if (low < high).any():
        _refuse(frame, low == high, source, "the same value for every gene")
    size = np.maximum(high, -low)
    typical = np.median(size)
    if typical <= _LARGEST_LOGGED:
        unlogged = (size > 2.5 * _LARGEST_LOGGED) & (size > 10 * typical)
        _refuse(frame, unlogged, source, "unlogged values, where the others' are logged")
    else:
        logged = (size <= _LARGEST_LOGGED) & (10 * size < typical)
        _refuse(frame, logged, source, "logged or tiny values, where the others' are not")
    if len(frame) < 10 * _FEWEST_GENES or frame.shape[1] < 5:
        return
    sample = np.array(values[:: max(1, len(values) // _GENES_EXAMINED)], order="F")
    sample.partition(ninth_decile := len(sample) * 9 // 10, axis=0)
    upper = sample[ninth_decile]
    if typical > _LARGEST_LOGGED and low.min() >= 0:  # Depth differs, but not thirtyfold.
        level, leeway = np.log2(upper + 1), np.log2(30)
    else:
        level, leeway = upper, 0.6 * np.median(sample.std(axis=0))
    deviation = np.abs(level - np.median(level))
    is_far = (deviation > leeway) & (deviation > 10 * np.median(deviation))
    _refuse(frame, is_far, source, "values in other units than the others'")


def check_copy_number(frame: pd.DataFrame, source: str) -> None:
    """Refuse tumours in copies among log ratios or calls, and the reverse."""
    if len(frame) < _FEWEST_GENES or frame.shape[1] < 3:
        return
    sample = frame.to_numpy()[:: max(1, len(frame) // _GENES_EXAMINED)]
    with warnings.catch_warnings(action="ignore"):  # A tumour may have no value among these.
        middle, low = np.nanmedian(sample, axis=0), np.nanmin(sample, axis=0)
    if np.nanmedian(middle) < 0.6 and np.nanmin(low) < 0:
        # Among few genes, one highly gained arm can lift the median, but leaves the rest near 0.
        is_odd = (middle > _OTHER_UNITS) & (low >= 0) & ((sample < 0.5).mean(axis=0) < 0.2)
        _refuse(frame, is_odd, source, "values around 2, where the others' are around 0")
    elif np.nanmedian(middle) > _OTHER_UNITS:
        is_odd = (middle < 0.5) & (np.nanmedian(low) >= 0)
        _refuse(frame, is_odd, source, "values around 0, where the others' are copies")


def _by_column(extreme: np.ufunc, values: np.ndarray) -> np.ndarray:
    """NumPy is slow down short rows, so runs of them are first reduced as if they were one."""
    width = values.shape[1]
    run = max(1, _RUN_CELLS // width)
    if (whole := len(values) // run * run) and values.flags.c_contiguous:
        runs = extreme.reduce(values[:whole].reshape(-1, run * width))
        values = np.vstack([runs.reshape(run, width), values[whole:]])
    return extreme.reduce(values)


def _refuse(frame: pd.DataFrame, is_odd: np.ndarray, source: str, what: str) -> None:
    if is_odd.any():
        raise MudpathError(
            f"{source} has {counted(is_odd.sum(), 'column')} with {what}: "
            f"{examples(frame.columns[is_odd], 10)}. Put all tumours on one scale, or remove "
            "those columns; --columns INPUT.skip=NAME leaves one out."
        )
