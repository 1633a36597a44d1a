"""The test of alterations against pathway activity, with covariates, strata and weights."""

import numpy as np

from mudpath.backends.interface import Backend
from mudpath.randomness import generator
from mudpath.stats.association import Association

TOLERANCE = 1e-8


def results(backend: Backend) -> dict[str, np.ndarray]:
    random = generator(0, "association check")
    variables = random.random((6, 48)) < 0.3
    responses = random.standard_normal((20, 48)) + 2 * variables[0]
    test = Association(responses, random.standard_normal((48, 2)), backend, [np.arange(48) % 3])
    weights = random.uniform(0.5, 1, 48)
    correlation, p, _ = test.effects(variables, weights)
    return {"log p": test.log_p(variables, weights), "correlation": correlation, "single p": p}
