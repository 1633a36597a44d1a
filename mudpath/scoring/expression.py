"""An expression matrix made ready for scoring: its varying genes, on a scale that fits a kernel."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mudpath.backends.interface.smoothing import LARGEST_COUNT
from mudpath.data.log import InputLog
from mudpath.errors import MudpathError

_LARGEST_LOGGED = 100
_LARGEST_VALUE = 1e100
_CONSTANT_RANGE = 1e-10
_FEWEST_TUMOURS = 3
_FEW_TUMOURS = 10
_BEST_LOGGED = ("gaussian", "zscore", "plage")


@dataclass(frozen=True)
class Expression:
    values: np.ndarray
    """(genes, tumours), in either memory order."""
    genes: pd.Index
    kernel: str | None
    """None for a method that has no kernel."""
    transform: str


def prepare(
    frame: pd.DataFrame, log: InputLog, *, method: str, kernel: str, transform: str
) -> Expression:
    """Settle `auto` from the values, transform them and drop constant genes, saying so in `log`."""
    values = frame.to_numpy(np.float64)
    _require_tumours(values.shape[1], method, log)
    low, high = values.min(axis=1), values.max(axis=1)
    if not (usable := np.maximum(-low, high) < _LARGEST_VALUE).all():
        raise MudpathError(
            f"The expression of {frame.index[usable.argmin()]} is missing, infinite or beyond "
            f"{_LARGEST_VALUE:g} in some tumour. Remove that gene or correct its values."
        )
    scale = _scale_of(values, low.min(), high.max())
    chosen_kernel = _choose_kernel(kernel, transform, scale, log) if method == "gsva" else None
    if transform == "auto":
        transform = "log2" if chosen_kernel == "gaussian" and scale == "unlogged" else "none"
    if transform == "log2":
        if scale == "signed":
            raise MudpathError("--transform log2 needs expression values that are not negative.")
        log.tell("Expression was transformed to log2(x + 1); --transform none keeps it as it is.")
        values, low, high = (_log2(array) for array in (values, low, high))
    elif chosen_kernel == "poisson" and scale == "unlogged":
        _require_countable(high.max())
        log.tell("Expression was rounded to whole counts for the Poisson kernel.")
        values, low, high = (np.rint(array) for array in (values, low, high))
    elif high.max() > _LARGEST_LOGGED and (chosen_kernel or method) in _BEST_LOGGED:
        log.tell(
            "Expression looks unlogged and was scored as it is; --transform log2 would log it."
        )
    # ssGSEA needs no other tumour, and in a lone one no gene can be called constant.
    varying = (high - low > _CONSTANT_RANGE) | (values.shape[1] == 1)
    return Expression(*_only(varying, values, frame.index, log), chosen_kernel, transform)


def _require_tumours(tumours: int, method: str, log: InputLog) -> None:
    if method != "ssgsea" and tumours < _FEWEST_TUMOURS:
        raise MudpathError(
            f"--method {method} compares tumours and needs at least {_FEWEST_TUMOURS}, but the "
            f"expression matrix has {tumours}. --method ssgsea scores each tumour on its own."
        )
    if method != "ssgsea" and tumours < _FEW_TUMOURS:
        log.tell(f"With only {tumours} tumours to compare, these scores are coarse.")


def _scale_of(values: np.ndarray, lowest: float, highest: float) -> str:
    if lowest < 0:
        return "signed"
    # Row by row, so that a fraction ends the search at once.
    rows = values.T if values.flags.f_contiguous else values
    if highest <= LARGEST_COUNT and all((row == np.floor(row)).all() for row in rows):
        return "counts"
    return "unlogged" if highest > _LARGEST_LOGGED else "logged"


def _choose_kernel(kernel: str, transform: str, scale: str, log: InputLog) -> str:
    if kernel == "auto" and scale == "counts" and transform != "log2":
        log.tell("Expression holds counts, so GSVA used the Poisson kernel; --kernel overrides it.")
        return "poisson"
    if kernel == "poisson" and (scale in ("signed", "logged") or transform == "log2"):
        raise MudpathError(
            "The Poisson kernel needs read counts, but the expression values are "
            f"{'negative in places' if scale == 'signed' else 'logged'}. Use --kernel gaussian."
        )
    return "gaussian" if kernel == "auto" else kernel


def _require_countable(largest: float) -> None:
    if largest > LARGEST_COUNT:
        raise MudpathError(
            f"The Poisson kernel takes counts up to {LARGEST_COUNT:,.0f}, but expression reaches "
            f"{largest:g}. Use --kernel gaussian."
        )


def _log2(values: np.ndarray) -> np.ndarray:
    shifted = values + 1
    return np.log2(shifted, out=shifted)


def _only(
    varying: np.ndarray, values: np.ndarray, genes: pd.Index, log: InputLog
) -> tuple[np.ndarray, pd.Index]:
    if varying.all():
        return values, genes
    if not varying.any():
        raise MudpathError(
            "Every gene has the same expression in all tumours, so there is nothing to score."
        )
    log.record("expression", "gene", genes[~varying], "dropped", "constant expression")
    log.tell(f"Genes dropped for constant expression: {np.sum(~varying):,} of {len(genes):,}.")
    kept = values.T.compress(varying, axis=1).T if values.flags.f_contiguous else values[varying]
    return kept, genes[varying]
