"""Cox regression with ties, strata and covariates, and shuffles within strata."""

from typing import Any

import numpy as np

from mudpath.backends.interface import Backend
from mudpath.randomness import generator
from mudpath.stats.regression.cox import Cox, Survival

TOLERANCE = 1e-9


def results(backend: Backend) -> dict[str, Any]:
    random, tumours, models = generator(0, "check"), 45, 70
    survival = Survival(
        random.integers(0, 12, tumours), random.random(tumours) < 0.6, np.arange(tumours) % 2
    )
    features, covariates = random.normal(size=(models, tumours)), random.normal(size=(tumours, 2))
    cox = Cox(features, survival, covariates, backend)
    height, gradient, information = cox(np.arange(models), random.normal(size=(models, 3)))
    stratum_start = backend.xp.asarray(np.repeat([0, 1, 20], [1, 19, 25]).astype(np.int32))
    return {
        "Cox likelihood": height,
        "Cox gradient": gradient,
        "Cox information": information,
        "shuffled tumours": backend.shuffled_tumours(stratum_start, 2**63 + 5, range(3, 73)),
    }
