"""Logistic regression of many 0/1 responses on one design."""

import numpy as np
from scipy.special import expit

from mudpath.stats.regression.likelihood import Derivatives, Maximum, maximise

_CELLS_AT_ONCE = 2**18


class Logistic:
    """`responses` is (models, tumours). The terms are `tested`, then `basis`, then a constant."""

    def __init__(self, responses: np.ndarray, tested: np.ndarray, basis: np.ndarray) -> None:
        self._responses, self._tested = responses, tested.shape[1]
        self.design = np.column_stack([tested, basis, np.ones(len(basis))])
        self._pairs = np.triu_indices(self.design.shape[1])
        self._products = self.design[:, self._pairs[0]] * self.design[:, self._pairs[1]]

    def __call__(self, models: np.ndarray, at: np.ndarray) -> Derivatives:
        height, gradient = np.empty(len(at)), np.empty(at.shape)
        information, (first, second) = np.empty((*at.shape, at.shape[1])), self._pairs
        size = max(1, _CELLS_AT_ONCE // len(self.design))
        for part in (slice(start, start + size) for start in range(0, len(at), size)):
            responses, odds = self._responses[models[part]], at[part] @ self.design.T
            chance = expit(odds)
            height[part] = np.sum(responses * odds - np.logaddexp(0, odds), axis=1)
            gradient[part] = (responses - chance) @ self.design
            sums = (chance * (1 - chance)) @ self._products
            information[part, first, second] = information[part, second, first] = sums
        return height, gradient, information

    def null(self) -> Maximum:
        """The fit without the tested terms. Each response has both values."""
        share = self._responses.mean(axis=1)
        start = np.zeros((len(share), self.design.shape[1]))
        start[:, -1] = np.log(share / (1 - share))
        return maximise(self, np.arange(len(share)), start, fixed=self._tested)
