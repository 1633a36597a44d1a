"""Least squares."""

import numpy as np
from scipy.special import fdtrc, stdtrit

from mudpath.stats.regression.likelihood import Estimates

_REDUNDANT = 1e-7
"""The share of a column's spread below which it counts as a combination of other columns."""


def residuals(rows: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """What is left of `rows` (rows, tumours) beside a constant and a `basis_of` covariates."""
    centred = rows - rows.mean(axis=1, keepdims=True)
    return centred - (centred @ basis / len(basis)) @ basis.T


def basis_of(columns: np.ndarray, beside: np.ndarray | None = None) -> np.ndarray:
    """(tumours, rank): uncorrelated columns of mean 0 and SD 1 that span what `columns` add to a
    constant and to another basis."""
    beside = columns[:, :0] if beside is None else beside
    columns = columns[:, np.ptp(columns, axis=0) > 0]
    left = residuals((columns / columns.std(axis=0)).T, beside).T / np.sqrt(len(columns))
    vectors, values, _ = np.linalg.svd(left, full_matrices=False)
    return np.ascontiguousarray(vectors[:, values > _REDUNDANT]) * np.sqrt(len(columns))


def varies_beside(rows: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Whether each row is more than a constant and a combination of the basis."""
    shifted = rows - rows[:, :1]  # Exactly 0 for a constant.
    total = np.einsum("ij,ij->i", shifted, shifted)
    explained = np.sum((shifted @ np.column_stack([basis, np.ones(len(basis))])) ** 2, axis=1)
    return total - explained / len(basis) > 1e-10 * total


def slopes(responses: np.ndarray, term: np.ndarray, basis: np.ndarray) -> Estimates:
    """The coefficient of `term` (tumours,) for each of `responses` (features, tumours)."""
    left, own = residuals(responses, basis), residuals(term[None], basis)[0]
    freedom, size = len(term) - basis.shape[1] - 2, own @ own
    slope = left @ own / size
    unexplained = np.maximum(np.einsum("ij,ij->i", left, left) - slope**2 * size, 0)
    reach = stdtrit(freedom, 0.975) * np.sqrt(unexplained / freedom / size)
    return Estimates(slope, slope - reach, slope + reach, np.full(len(slope), "t"))


def f_test(responses: np.ndarray, tested: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """p that `tested`, a basis beside `basis`, explains nothing. For one column, the t test's."""
    left, (tumours, terms) = residuals(responses, basis), tested.shape
    freedom = tumours - basis.shape[1] - terms - 1
    explained, total = np.sum((left @ tested) ** 2, axis=1) / tumours, np.sum(left**2, axis=1)
    unexplained = np.maximum(total - explained, 1e-15 * total)
    return fdtrc(terms, freedom, explained / terms / (unexplained / freedom))
