"""The operations behind the four pathway scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from mudpath.backends.interface.smoothing import Smoothing
from mudpath.ragged import offsets

LEVEL_BITS = 38
"""Enough to tell apart what the smoothing can, and no more, so that its errors break no ties."""

Report = Callable[[int, int], None]
"""Called with the units done and the units in all."""


@dataclass(frozen=True)
class GeneSets:
    """Set s holds the distinct rows `members[offsets[s]:offsets[s + 1]]` of a matrix."""

    members: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, sets: Sequence[Any]) -> "GeneSets":
        return cls(np.concatenate(sets).astype(np.int32), offsets([*map(len, sets)]))

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1


def level_scale(tumours: int) -> float:
    """Levels per tumour: a level is the kernel's sum over tumours, times this, rounded.

    Genes tie when their sum is the same multiple of 1/2, as with one outlier among zeros. A power
    of two puts those sums in the middle of a level, where rounding errors cannot part them.
    """
    return 2.0 ** (LEVEL_BITS - tumours.bit_length())


class ScoringOperations(Protocol):
    """`expression` is a finite float64 host array, genes x tumours, with no constant gene. A set
    has at least two genes and leaves one out. Where genes tie, the earlier row ranks higher."""

    def kernel_cdf(
        self,
        expression: np.ndarray,
        smoothing: Smoothing | None,
        report: Report,
        new: np.ndarray | None = None,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> Any:
        """Each value's level in its gene's distribution, as int64 in the backend's memory.

        With no `smoothing` the level is the number of the gene's values at or below it.
        With `new` (genes, samples), the levels are its own values', in the same distributions.
        `meanwhile` is called once on the caller's thread, if possible while others compute.
        """
        ...

    def set_walk(self, levels: Any, sets: GeneSets, report: Report) -> np.ndarray:
        """GSVA's scores, sets x tumours: the walk's highest plus its lowest excursion."""
        ...

    def walk_area(self, expression: np.ndarray, sets: GeneSets, report: Report) -> np.ndarray:
        """ssGSEA's scores before normalisation, sets x tumours: the area under its walk."""
        ...

    def z_scores(self, expression: np.ndarray, sets: GeneSets, report: Report) -> np.ndarray:
        """Sets x tumours: the sum of a set's standardised genes over the root of their number."""
        ...

    def plage(self, expression: np.ndarray, sets: GeneSets, report: Report) -> np.ndarray:
        """Sets x tumours: the first right singular vector of each set's standardised genes."""
        ...
