"""An expression matrix made ready for scoring: its varying genes, on a scale that fits a kernel."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mudpath.backends.interface.smoothing import LARGEST_COUNT
from mudpath.data.cohort import GeneNames
from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.scoring.depth import depths, profile_of

SCALES = {
    "counts": "read counts",
    "estimated counts": "estimated read counts",
    "logged counts": "log2(count + 1)",
    "unlogged": "unlogged values such as TPM",
    "logged": "logged values",
    "signed": "values that are negative in places",
}
_LARGEST_LOGGED = 100
_LARGEST_VALUE = 1e100
_CONSTANT_RANGE = 1e-10
_FEWEST_TUMOURS = 3
_FEW_TUMOURS = 10
_BEST_LOGGED = ("gaussian", "zscore", "plage")
_COUNTS = ("counts", "estimated counts", "logged counts")
_LEAST_LIBRARY = 2e6
"""Reads; TPM and FPKM sum to a million or less."""
_FEWEST_IN_LIBRARY = 1000
_EVEN_DEPTH = 1.4
"""The spread of depth, from the 10th to the 90th percentile, that normalised counts may keep."""
_VALUES_EXAMINED = 100_000


@dataclass(frozen=True)
class Preparation:
    """What was decided from a cohort, and can be done to any one sample."""

    scale: str
    """A key of SCALES."""
    kernel: str | None
    """None for a method that has no kernel."""
    transform: str
    """none, log2, or depth for log2(count / depth + 1)."""
    profile: pd.Series | None = None
    """For `depth`, the cohort's mean log counts by gene."""

    def can_take(self, values: np.ndarray) -> np.ndarray:
        """(samples,) whether `apply` means anything for these (genes, samples)."""
        takes_negative = self.transform == "none" and self.kernel != "poisson"
        fits = (values.min(axis=0) >= 0) | takes_negative
        if self.profile is None or self.scale not in _COUNTS:
            return fits
        if self.scale == "logged counts":
            fits &= values.max(axis=0) <= _LARGEST_LOGGED
        # Correcting for depth would put TPM, or a log, at the level of counts.
        counts = _as_counts(np.where(fits, values, 0), self.scale)
        few = (counts > 0.5) & (counts < 10)
        whole = few & (np.abs(counts - np.rint(counts)) < 0.05)
        is_fractional = whole.sum(axis=0) < 0.25 * few.sum(axis=0)
        return fits & ~(is_fractional & (counts.sum(axis=0) < 0.51 * _LEAST_LIBRARY))

    def renamed(self, names: GeneNames) -> "Preparation":
        """For a later run, which may call genes otherwise."""
        if self.profile is None:
            return self
        return replace(self, profile=self.profile.set_axis(names.names_of(self.profile.index)))

    def apply(self, values: np.ndarray, genes: pd.Index) -> np.ndarray:
        """(genes, samples) as they are scored. A sample's values depend on no other sample."""
        if self.profile is not None:
            counts = _as_counts(values, self.scale)
            return _log2(counts / depths(counts, genes, self.profile))
        if self.transform == "log2":
            return _log2(values)
        return np.rint(values) if self.kernel == "poisson" and self.scale != "counts" else values


@dataclass(frozen=True)
class Expression:
    values: np.ndarray
    """(genes, tumours), in either memory order."""
    genes: pd.Index
    varies: np.ndarray
    """Which genes of the matrix as it was given these are."""
    preparation: Preparation


def prepare(
    frame: pd.DataFrame, log: InputLog, *, method: str, kernel: str, transform: str
) -> Expression:
    """Settle `auto` from the values, transform them and drop constant genes, saying so in `log`."""
    values = frame.to_numpy(np.float64)
    _require_tumours(values.shape[1], method, log)
    lowest, highest = finite_range(values, frame.index)
    scale = scale_of(values, frame.index, lowest, highest)
    chosen_kernel = _choose_kernel(kernel, transform, scale) if method == "gsva" else None
    if transform == "auto":
        transform = _choose_transform(scale, chosen_kernel or method)
    _require_fit(transform, chosen_kernel, scale, highest)
    profile = profile_of(_as_counts(values, scale), frame.index) if transform == "depth" else None
    preparation = Preparation(scale, chosen_kernel, transform, profile)
    _explain(preparation, method, highest, log)
    # A gene with one count everywhere must not come to vary through depth alone.
    varying = _varies(values)
    if (prepared := preparation.apply(values, frame.index)) is not values:
        varying &= _varies(prepared)
    # ssGSEA needs no other tumour, and in a lone one no gene can be called constant.
    varying |= values.shape[1] == 1
    return Expression(*_only(varying, prepared, frame.index, log), varying, preparation)


def finite_range(values: np.ndarray, genes: pd.Index) -> tuple[float, float]:
    """The lowest and the highest value. Those that cannot be scored are refused."""
    lowest, highest = float(values.min()), float(values.max())
    if not (lowest > -_LARGEST_VALUE and highest < _LARGEST_VALUE):
        usable = (np.abs(values) < _LARGEST_VALUE).all(axis=1)
        raise MudpathError(
            f"The expression of {genes[usable.argmin()]} is missing, infinite or beyond "
            f"{_LARGEST_VALUE:g} in some tumour. Remove that gene or correct its values."
        )
    return lowest, highest


def _varies(values: np.ndarray) -> np.ndarray:
    """Two tumours settle it for most genes."""
    varies = np.abs(values[:, 0] - values[:, -1]) > _CONSTANT_RANGE
    doubtful = np.flatnonzero(~varies)
    varies[doubtful] = np.ptp(np.asfortranarray(values[doubtful]), axis=1) > _CONSTANT_RANGE
    return varies


def _require_tumours(tumours: int, method: str, log: InputLog) -> None:
    if method != "ssgsea" and tumours < _FEWEST_TUMOURS:
        raise MudpathError(
            f"--method {method} compares tumours and needs at least {_FEWEST_TUMOURS}, but the "
            f"expression matrix has {tumours}. Score a larger cohort first, and give its "
            "reference.mudpath to `score --reference`; or --method ssgsea scores each tumour on "
            "its own."
        )
    if method != "ssgsea" and tumours < _FEW_TUMOURS:
        log.tell(f"With only {tumours} tumours to compare, these scores are coarse.")


def scale_of(values: np.ndarray, genes: pd.Index, lowest: float, highest: float) -> str:
    """What (genes, tumours) `values` with this range are: a key of SCALES."""
    if lowest < 0:
        return "signed"
    # Row by row, so that a fraction ends the search at once.
    rows = values.T if values.flags.f_contiguous else values
    if highest <= LARGEST_COUNT and all((row == np.floor(row)).all() for row in rows):
        return "counts"
    step = max(1, values.size // _VALUES_EXAMINED)
    if highest <= _LARGEST_LOGGED:
        counts = np.exp2(values[::step]) - 1
        few = counts[(counts > 0) & (counts < 10)]  # Whole in spite of the file's rounding.
        are_whole = len(few) > 100 and np.abs(few - np.rint(few)).max() < 0.05
        is_library = np.median(counts.sum(axis=0)) * step > _LEAST_LIBRARY / 2
        is_library &= len(values) >= _FEWEST_IN_LIBRARY
        return "logged counts" if are_whole and is_library else "logged"
    if highest > LARGEST_COUNT or np.median(values.sum(axis=0)) < _LEAST_LIBRARY:
        return "unlogged"
    sample = values[::step]
    if (sample[sample > 0] % 1 == 0).mean() > 0.25:  # RSEM and Salmon share out only some reads.
        return "estimated counts"
    shallow, deep = np.quantile(depths(values, genes, profile_of(values, genes)), [0.1, 0.9])
    return "estimated counts" if deep > _EVEN_DEPTH * shallow else "unlogged"


def _choose_kernel(kernel: str, transform: str, scale: str) -> str:
    if kernel != "auto":
        return kernel
    return "poisson" if scale == "counts" and transform == "none" else "gaussian"


def _choose_transform(scale: str, kernel_or_method: str) -> str:
    """Poisson needs the counts. Depth leaves ssGSEA's ranks alone, but not its reference."""
    if scale in _COUNTS and kernel_or_method != "poisson":
        return "depth"
    return "log2" if kernel_or_method == "gaussian" and scale == "unlogged" else "none"


def _require_fit(transform: str, kernel: str | None, scale: str, largest: float) -> None:
    if transform != "none" and scale == "signed":
        raise MudpathError(
            f"--transform {transform} needs expression values that are not negative."
        )
    if transform == "depth" and scale == "logged":
        raise MudpathError("--transform depth needs counts, but the expression values are logged.")
    if kernel == "poisson" and (
        scale == "signed" or "logged" in scale.split() or transform != "none"
    ):
        raise MudpathError(
            "The Poisson kernel needs read counts, but the expression values are "
            f"{'negative in places' if scale == 'signed' else 'logged'}. Use --kernel gaussian."
        )
    if kernel == "poisson" and largest > LARGEST_COUNT:
        raise MudpathError(
            f"The Poisson kernel takes counts up to {LARGEST_COUNT:,.0f}, but expression reaches "
            f"{largest:g}. Use --kernel gaussian."
        )


def _explain(chosen: Preparation, method: str, largest: float, log: InputLog) -> None:
    if chosen.transform == "depth":
        log.tell(
            f"Expression holds {chosen.scale if chosen.scale in _COUNTS else 'counts'}, so each "
            "tumour's were divided by its sequencing depth and transformed to log2(x + 1); "
            "--transform none keeps them as they are."
        )
    elif chosen.transform == "log2":
        log.tell("Expression was transformed to log2(x + 1); --transform none keeps it as it is.")
    elif chosen.kernel == "poisson":
        whole = "holds counts" if chosen.scale == "counts" else "was rounded to whole counts"
        log.tell(f"Expression {whole}, and GSVA used the Poisson kernel.")
    elif largest > _LARGEST_LOGGED and (chosen.kernel or method) in _BEST_LOGGED:
        log.tell(
            "Expression looks unlogged and was scored as it is; --transform log2 would log it."
        )
    if chosen.scale in _COUNTS and chosen.transform != "depth" and method != "ssgsea":
        log.tell("The counts were not corrected for sequencing depth, so scores may follow it.")


def _as_counts(values: np.ndarray, scale: str) -> np.ndarray:
    return np.exp2(values) - 1 if scale == "logged counts" else values


def _log2(values: np.ndarray) -> np.ndarray:
    shifted = values + 1
    return np.log2(shifted, out=shifted)


def _only(
    varying: np.ndarray, values: np.ndarray, genes: pd.Index, log: InputLog
) -> tuple[np.ndarray, pd.Index]:
    """Read-only `values` are the user's, who may change them before a reference is made."""
    if varying.all():
        return values if values.flags.writeable else values.copy("K"), genes
    if not varying.any():
        raise MudpathError(
            "Every gene has the same expression in all tumours, so there is nothing to score."
        )
    log.record("expression", "gene", genes[~varying].tolist(), "dropped", "constant expression")
    log.tell(f"Genes dropped for constant expression: {np.sum(~varying):,} of {len(genes):,}.")
    kept = values.T.compress(varying, axis=1).T if values.flags.f_contiguous else values[varying]
    return kept, genes[varying]
