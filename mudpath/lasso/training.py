"""The training sets of a cross-validation, and how each one standardises the predictors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mudpath.randomness import generator

_COLUMNS_AT_ONCE = 256
_SAME_FINGERPRINT = 1e-10
_TILT = 1e-6
"""How much more the last column is penalised than the first.

Rare mutations can tie without being identical (two pairs of genes that cover the same four
tumours), and then many fits are optimal and predict differently. The tilt leaves one, on the
earlier columns, so that the result does not depend on the order in which a solver works.
"""


@dataclass(frozen=True)
class TrainingSets:
    """One set for each fold of each repeat, then a last one of all tumours."""

    members: np.ndarray
    """(sets, n) True for the tumours that a set trains on."""
    means: np.ndarray
    """(sets, p)"""
    scales: np.ndarray
    """(sets, p) 1 / SD, tilted; 0 for a column that is constant or repeats an earlier one."""

    @property
    def whole(self) -> int:
        """The index of the set of all tumours, which is also the number of the others."""
        return len(self.members) - 1

    @classmethod
    def of(cls, predictors: np.ndarray, folds: np.ndarray, covariates: int = 0) -> "TrainingSets":
        """The first `covariates` columns have no penalty, and so no tilt."""
        members = training_members(folds)
        probes = generator(0, "column fingerprints").standard_normal((2, len(predictors)))
        described = np.concatenate(
            [
                [_describe(block[rows], probes[:, rows]) for rows in members]
                for block in column_blocks(predictors)
            ],
            axis=2,
        )
        means, scales, fingerprints = (
            described[:, 0].copy(),
            described[:, 1].copy(),
            described[:, 2:],
        )
        for scale, fingerprint in zip(scales, fingerprints, strict=True):
            scale[_repeats_earlier(fingerprint)] = 0
        penalised = scales[:, covariates:]
        penalised /= 1 + _TILT * np.sqrt(np.linspace(0, 1, penalised.shape[1]))
        return cls(members, means, scales)


def training_members(folds: np.ndarray) -> np.ndarray:
    """(sets, n) Who trains in each fold of each repeat of `folds`, and then everyone."""
    everyone = np.ones(folds.shape[1], bool)
    return np.array([draw != fold for draw in folds for fold in np.unique(draw)] + [everyone])


def by_repeat(members: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    """Values (..., E) of each set's held-out tumours in turn, as (..., repeats, n)."""
    tumours = np.nonzero(~members)[1].reshape(-1, members.shape[1])
    order = np.argsort(tumours) + np.arange(0, tumours.size, tumours.shape[1])[:, None]
    return held_out[..., order]


def describe(columns: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(sets, k) Means and 1 / SD in each set; 0 where a column is constant."""
    described = np.array([_describe(columns[rows], np.empty((0, rows.sum()))) for rows in members])
    return described[:, 0], described[:, 1]


def column_blocks(predictors: np.ndarray) -> Iterator[np.ndarray]:
    """The matrix in slices small enough to stay in the processor's cache."""
    for start in range(0, predictors.shape[1], _COLUMNS_AT_ONCE):
        yield np.ascontiguousarray(predictors[:, start : start + _COLUMNS_AT_ONCE])


def _describe(columns: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """Rows of means, of 1 / SD and two of fingerprints. The columns are overwritten."""
    origin = columns[0].copy()
    columns -= origin  # A constant column becomes exactly zero.
    offset = columns.mean(axis=0)
    columns -= offset
    deviation = np.sqrt(np.einsum("ij,ij->j", columns, columns) / len(columns))
    scale = np.divide(1, deviation, out=np.zeros_like(deviation), where=deviation > 0)
    fingerprints = np.abs(probes @ columns) * scale / np.sqrt(len(columns))
    return np.vstack([origin + offset, scale, fingerprints])


def _repeats_earlier(fingerprints: np.ndarray) -> np.ndarray:
    """Which standardised columns equal an earlier one but for sign, by (2, p) projections."""
    groups = np.zeros(fingerprints.shape[1], np.int64)
    for values in fingerprints:
        order = np.lexsort((values, groups))
        differs = (np.diff(values[order]) > _SAME_FINGERPRINT) | (np.diff(groups[order]) > 0)
        groups[order] = np.concatenate([[0], np.cumsum(differs)])
    repeats = np.ones(len(groups), bool)
    repeats[np.unique(groups, return_index=True)[1]] = False
    return repeats
