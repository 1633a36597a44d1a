"""Cox regression with Efron's ties, and Kaplan and Meier's curve."""

from typing import NamedTuple

import numpy as np

from mudpath.backends.interface import Backend
from mudpath.stats.regression.likelihood import Derivatives, Maximum, maximise

_LOWEST_LOG_HAZARD = -600.0
"""Against the highest. Only a coefficient that is running away gets there."""
_FEWEST_AT_ONCE = 32


class Survival(NamedTuple):
    """(tumours,) each."""

    times: np.ndarray
    events: np.ndarray
    """Booleans."""
    strata: np.ndarray
    """Numbers from 0. Each stratum has a baseline hazard of its own."""


class Cox:
    """A model for each of `features` (models, tumours): term 0 is the feature, the rest `basis`."""

    def __init__(
        self, features: np.ndarray, survival: Survival, basis: np.ndarray, backend: Backend
    ) -> None:
        self._backend, self._survival, self._basis = backend, survival, basis
        times, events, strata = survival
        order = np.lexsort([events, -times, strata])
        place = strata * len(times) + np.unique(times, return_inverse=True)[1]
        tied = np.bincount(place, events)[place] * events
        self._features = backend.xp.asarray(features.take(order, axis=1))
        self._covariates, self._is_event, self._tied, self._strata = (
            backend.xp.asarray(np.ascontiguousarray(array[order]))
            for array in (basis, 1.0 * events, tied.astype(np.int32), strata.astype(np.int32))
        )
        self._observed = np.column_stack(
            [features @ events, np.tile(events @ basis, (len(features), 1))]
        )

    def __call__(self, models: np.ndarray, at: np.ndarray) -> Derivatives:
        size = max(_FEWEST_AT_ONCE, self._backend.batch_bytes // (16 * len(self._basis)))
        parts = [(models[i : i + size], at[i : i + size]) for i in range(0, len(at), size)]
        found = self._backend.map(self._part, parts) if len(parts) > 1 else map(self._part, parts)
        height, expected, information = map(np.concatenate, zip(*found, strict=True))
        return height, self._observed[models] - expected, information

    def _part(self, part: tuple[np.ndarray, np.ndarray]) -> Derivatives:
        backend, xp = self._backend, self._backend.xp
        models, at = map(xp.asarray, part)
        features = xp.ascontiguousarray(self._features[models].T)
        hazards = features * xp.ascontiguousarray(at[:, 0])
        if self._basis.size:
            hazards += self._covariates @ at[:, 1:].T
        hazards -= hazards.max(axis=0)
        xp.maximum(hazards, _LOWEST_LOG_HAZARD, out=hazards)
        of_events = self._is_event @ hazards
        weights = xp.exp(hazards, out=hazards)
        sums = backend.risk_sets(weights, features, self._covariates, self._tied, self._strata)
        height, means, covariances = map(backend.to_host, (of_events - sums[0], *sums[1:]))
        return height, means.T, covariances.T

    def null(self) -> Maximum:
        """The one fit without a feature."""
        return maximise(self, np.zeros(1, int), np.zeros(self._basis.shape[1] + 1), fixed=1)

    def residuals(self, null: Maximum) -> tuple[np.ndarray, np.ndarray]:
        """Each tumour's events less those expected of it (martingale), and its log hazard."""
        log_hazard = self._basis @ null.coefficients[0, 1:]
        hazard = np.exp(np.maximum(log_hazard - log_hazard.max(), _LOWEST_LOG_HAZARD))
        (times, events, strata), expected = self._survival, np.empty(len(hazard))
        for inside in strata == np.unique(strata)[:, None]:
            place = np.unique(times[inside], return_inverse=True)[1]
            at_risk = np.cumsum(np.bincount(place, hazard[inside])[::-1])[::-1]
            baseline = np.cumsum(np.bincount(place, events[inside]) / at_risk)
            expected[inside] = hazard[inside] * baseline[place]
        return events - expected, log_hazard


def kaplan_meier(times: np.ndarray, events: np.ndarray) -> tuple[np.ndarray, ...]:
    """The distinct times, the share without an event after each, and Greenwood's standard error
    of its logarithm."""
    distinct, place, leaving = np.unique(times, return_inverse=True, return_counts=True)
    at_risk, happened = np.cumsum(leaving[::-1])[::-1], np.bincount(place, events)
    variance = np.cumsum(happened / (at_risk * np.maximum(at_risk - happened, 1)))
    return distinct, np.cumprod(1 - happened / at_risk), np.sqrt(variance)
