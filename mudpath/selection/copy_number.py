"""High-level amplifications and deep deletions, on any scale of copy number."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mudpath.data import COPY_NUMBER, Alterations

_LOG_RATIO, _BEYOND_BROAD, _BROAD_LOG_RATIO = 0.7, 0.2, 0.2
_TIMES_THE_PLOIDY, _NO_COPY = 2.5, 0.5
# The most extreme of a tumour's broad changes still covers this share of its genes, and so many.
_BROAD_SHARE, _BROAD_GENES = 0.01, 10
_GENES_SAMPLED, _GENES_FOR_BROAD, _CELLS_AT_ONCE = 2000, 200, 1 << 22


@dataclass(frozen=True)
class Thresholds:
    """(tumours,) each, on the matrix's own scale, for the tumours that it has."""

    amplified: np.ndarray
    deleted: np.ndarray
    aneuploidy: pd.Series
    """The share of genes with a gain or loss that reaches neither threshold."""

    @classmethod
    def of(cls, alterations: Alterations) -> "Thresholds | None":
        scale = alterations.copy_number_scale
        if scale is None:
            return None
        matrix = alterations.matrices[COPY_NUMBER]
        sample = matrix.iloc[matrix.index.argsort()[:: max(1, len(matrix) // _GENES_SAMPLED)]]
        values, ones = sample.to_numpy(float), np.ones(matrix.shape[1])
        is_wide = len(sample) >= _GENES_FOR_BROAD
        if scale.kind == "thresholded":
            # cBioPortal shows its level of -1.5 as a deep deletion.
            high, low, is_changed = 2 * ones, -1.5 * ones, np.abs(values) >= 1
        elif scale.kind == "copies":
            ploidy = np.fmax(_quantile(values, 0.5), 2) if is_wide else 2 * ones
            high, low = _TIMES_THE_PLOIDY * ploidy, _NO_COPY * ones
            is_changed = np.abs(values - ploidy) >= 0.5
        else:
            logs = np.log2(np.maximum(values, 1e-3)) if scale.kind == "ratio" else values
            high, low = _LOG_RATIO * ones, -_LOG_RATIO * ones
            if is_wide:  # In a pure tumour, the loss of one chromosome is as deep as that.
                broad = max(_BROAD_SHARE, _BROAD_GENES / len(sample))
                high = np.fmax(high, _quantile(logs, 1 - broad) + _BEYOND_BROAD)
                low = np.fmin(low, _quantile(logs, broad) - _BEYOND_BROAD)
            high, low = (2**high, 2**low) if scale.kind == "ratio" else (high, low)
            is_changed = np.abs(logs) >= _BROAD_LOG_RATIO
        aneuploidy = (is_changed & (values < high) & (values > low)).mean(axis=0) * is_wide
        return cls(high, low, pd.Series(aneuploidy, matrix.columns))

    def events(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where (genes, tumours) are amplified, and where deleted."""
        return values >= self.amplified, values <= self.deleted

    def counts(self, matrix: pd.DataFrame) -> pd.DataFrame:
        """Each gene's tumours that are `amplified`, `deleted` and `assayed`."""
        step, parts = max(1, _CELLS_AT_ONCE // matrix.shape[1]), []
        for start in range(0, len(matrix), step):
            values = matrix.iloc[start : start + step].to_numpy()
            masks = (*self.events(values), ~np.isnan(values))
            parts.append(np.column_stack([np.count_nonzero(mask, axis=1) for mask in masks]))
        return pd.DataFrame(np.vstack(parts), matrix.index, ["amplified", "deleted", "assayed"])


def _quantile(values: np.ndarray, share: float) -> np.ndarray:
    """Of each column's known values. NumPy's own loops over columns once there is a gap."""
    known = np.count_nonzero(~np.isnan(values), axis=0)
    place = np.rint(share * np.maximum(known - 1, 0)).astype(int)
    return np.take_along_axis(np.sort(values, axis=0), place[None], axis=0)[0]
