"""Whether new samples are in a cohort's units, judged on a log scale against its typical tumour.

A sample's *shift* is the median of its genes' differences from the typical tumour, and its
*scatter* their median distance from that. Other units move the first; another measure, such as
counts for TPM, widens the second.
"""

from dataclasses import dataclass

import numpy as np

_MOST_GENES = 2000
_LARGEST_LOGGED = 100
_FEW_TUMOURS, _USUAL_SCATTER = 10, 0.5
"""Tumours lie too close to the median of so few, so they count as scattered by this at least."""
_SHIFT_LEEWAY, _SCATTER_LEEWAY = 1.0, 0.75
"""Beyond the cohort's own extremes, in its usual scatter."""


@dataclass(frozen=True)
class Yardstick:
    rows: np.ndarray
    """Some of the more highly expressed half of the genes."""
    typical: np.ndarray
    """Their medians, on the log scale."""
    takes_log: bool
    shifts: np.ndarray
    """Of the cohort's tumours, sorted; and so are..."""
    scatters: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, means: np.ndarray) -> "Yardstick":
        """From (genes, tumours) as they are scored."""
        rows = np.flatnonzero(means >= np.median(means))
        rows = rows[:: -(-len(rows) // _MOST_GENES)]
        takes_log = bool(np.abs(own := values[rows]).max() > _LARGEST_LOGGED)
        own = _logged(own) if takes_log else own
        typical = np.median(own, axis=1)
        shifts, scatters = map(np.sort, _measured(own - typical[:, None]))
        return cls(rows, typical, takes_log, shifts, scatters)

    def misfits(self, values: np.ndarray, is_measured: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of (genes, samples) as they are scored: which lie too far, and all their shifts.

        Many samples that all lie a little off are misfits too. No choice of the cohort's own is.
        """
        known = is_measured[self.rows]
        own = values[self.rows[known]]
        shifts, scatters = _measured(
            (_logged(own) if self.takes_log else own) - self.typical[known, None]
        )
        usual = float(np.median(self.scatters))
        if len(self.scatters) < _FEW_TUMOURS:
            usual = max(2 * usual, _USUAL_SCATTER)
        is_far = _is_beyond(shifts, self.shifts, _SHIFT_LEEWAY * usual)
        is_far |= _is_beyond(-shifts, -self.shifts[::-1], _SHIFT_LEEWAY * usual)
        is_far |= _is_beyond(scatters, np.maximum(self.scatters, usual), _SCATTER_LEEWAY * usual)
        return is_far, shifts


def _is_beyond(found: np.ndarray, cohort: np.ndarray, leeway: float) -> np.ndarray:
    """Each against the cohort's highest, and their median against that of its highest few."""
    together = (
        np.median(found) > np.median(cohort[-min(len(found), -(-len(cohort) // 2)) :]) + leeway
    )
    return together | (found > cohort[-1] + leeway)


def _measured(differences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    by_sample = np.ascontiguousarray(differences.T)
    shifts = np.median(by_sample, axis=1)
    return shifts, np.median(np.abs(by_sample - shifts[:, None]), axis=1)


def _logged(values: np.ndarray) -> np.ndarray:
    return np.sign(values) * np.log2(np.abs(values) + 1)
