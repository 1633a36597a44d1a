"""Estimates and intervals from a batch of concave log-likelihoods."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

Derivatives = tuple[np.ndarray, np.ndarray, np.ndarray]
"""The log-likelihood (models,), its gradient (models, terms) and the information."""
Likelihood = Callable[[np.ndarray, np.ndarray], Derivatives]
"""Of the models with these numbers, at these coefficients (models, terms)."""

Z_95 = 1.959963984540054
_CONVERGED = 1e-9
"""Twice the gain that a further step promises."""
_MOST_STEPS, _LONGEST_STEP = 80, 4.0
_DAMPING = 1e-10
_UNBOUNDED = 15.0
"""Terms have a spread near 1, so only a coefficient that is running away reaches so far."""


@dataclass(frozen=True)
class Maximum:
    coefficients: np.ndarray
    """(models, terms)"""
    height: np.ndarray
    gradient: np.ndarray
    information: np.ndarray

    @property
    def error(self) -> np.ndarray:
        """The standard error of term 0."""
        unit = np.zeros_like(self.gradient)
        unit[:, 0] = 1
        return np.sqrt(np.abs(_solve(self.information, unit)[:, 0]))


@dataclass(frozen=True)
class Estimates:
    """Of term 0 in each model, with a 95% interval."""

    effect: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    interval: np.ndarray
    """How each was found: `t`, `wald`, `profile` or `penalised`."""


def maximise(
    likelihood: Likelihood, models: np.ndarray, start: np.ndarray, fixed: int = 0
) -> Maximum:
    """Newton's method with step halving. The first `fixed` terms stay as in `start`.

    Where a coefficient runs to infinity the height and the other coefficients still converge.
    """
    at = np.array(np.broadcast_to(start, (len(models), start.shape[-1])))
    height, gradient, information = likelihood(models, at)
    share, open_ = np.ones(len(at)), np.arange(len(at))
    for _ in range(_MOST_STEPS):
        step = np.zeros_like(at[open_])
        step[:, fixed:] = _solve(information[open_, fixed:, fixed:], gradient[open_, fixed:])
        goes_on = share[open_] * np.sum(step * gradient[open_], axis=1) > _CONVERGED
        open_, step = open_[goes_on], step[goes_on]
        if not len(open_):
            break
        longest = np.maximum(_LONGEST_STEP, np.abs(at[open_]).max(axis=1))
        step *= (share[open_] * np.minimum(1, longest / np.abs(step).max(axis=1)))[:, None]
        found = likelihood(models[open_], at[open_] + step)
        rises = found[0] >= height[open_] - _CONVERGED / 10
        share[open_] = np.where(rises, 1, share[open_] / 2)
        at[open_[rises]] += step[rises]
        for kept, new in zip((height, gradient, information), found, strict=True):
            kept[open_[rises]] = new[rises]
    return Maximum(at, height, gradient, information)


def estimate(
    likelihood: Likelihood, best: Maximum, is_sparse: np.ndarray, prior: np.ndarray
) -> Estimates:
    """Wald's interval, or for sparse data the profile likelihood's.

    Where the maximum lies at infinity, the terms marked in `prior` get a log-F(1, 1) penalty
    (Greenland and Mansournia 2015), and the interval is that likelihood's profile.
    """
    effect, error = best.coefficients[:, 0].copy(), best.error
    bounds = effect + np.multiply.outer([-Z_95, Z_95], error)
    is_unbounded = ~(np.abs(bounds).max(axis=0) < _UNBOUNDED)
    if len(models := np.flatnonzero(is_sparse & ~is_unbounded)):
        again = maximise(likelihood, models, best.coefficients[models])
        bounds[:, models] = _profile(likelihood, models, again)
    is_unbounded |= ~((bounds[0] < effect) & (effect < bounds[1]))
    if len(models := np.flatnonzero(is_unbounded)):
        penalised = _penalised(likelihood, prior)
        finite = maximise(penalised, models, np.zeros(len(prior)))
        effect[models] = finite.coefficients[:, 0]
        bounds[:, models] = _profile(penalised, models, finite)
    interval = np.select([is_unbounded, is_sparse], ["penalised", "profile"], "wald")
    return Estimates(effect, bounds[0], bounds[1], interval)


def _penalised(likelihood: Likelihood, prior: np.ndarray) -> Likelihood:
    def derivatives(models: np.ndarray, at: np.ndarray) -> Derivatives:
        height, gradient, information = likelihood(models, at)
        chance = expit(at)
        return (
            height + (at / 2 - np.logaddexp(0, at)) @ prior,
            gradient + (0.5 - chance) * prior,
            information + (chance * (1 - chance))[:, None] * np.diag(prior),
        )

    return derivatives


def _profile(likelihood: Likelihood, models: np.ndarray, best: Maximum) -> np.ndarray:
    """(2, models): where the profile of term 0 has fallen by 1.92. It is concave, so Newton's
    method finds that from anywhere on the right side of the maximum."""
    both, at = np.tile(models, 2), np.tile(best.coefficients, (2, 1))
    target = np.tile(best.height, 2) - Z_95**2 / 2
    at[:, 0] += np.multiply.outer([-1, 1], np.minimum(Z_95 * best.error, _LONGEST_STEP)).ravel()
    open_ = np.arange(len(both))
    for _ in range(_MOST_STEPS):
        found = maximise(likelihood, both[open_], at[open_], fixed=1)
        slope = found.gradient[:, 0]
        step = (target[open_] - found.height) / np.where(slope, slope, _DAMPING)
        at[open_] = found.coefficients
        at[open_, 0] += np.clip(step, -_LONGEST_STEP, _LONGEST_STEP)
        if not len(open_ := open_[np.abs(step) > 1e-4]):
            break
    return at[:, 0].reshape(2, -1)


def _solve(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    damped = matrices + _DAMPING * np.eye(vectors.shape[1])
    return np.linalg.solve(damped, vectors[..., None])[..., 0]
