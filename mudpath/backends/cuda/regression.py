"""Cox's risk sets and shuffles on the GPU."""

from typing import Any

import numpy as np

from mudpath.backends.cuda.device import Device


class CudaRegression(Device):
    def risk_sets(
        self, weights: Any, features: Any, covariates: Any, tied: Any, stratum: Any
    ) -> tuple[Any, Any, Any]:
        (tumours, models), terms = weights.shape, covariates.shape[1] + 1
        sums = [self.xp.empty((*[terms] * order, models)) for order in range(3)]
        given = (weights, features, covariates, tied, stratum, tumours, models)
        self.launch_over("regression.risk_sets", models, *given, terms, *sums, rows=terms**2)
        return sums[0], sums[1], sums[2]

    def shuffled_tumours(self, stratum_start: Any, key: int, permutations: range) -> Any:
        tumours, count = len(stratum_start), len(permutations)
        source = self.xp.empty((tumours, count), np.int32)
        given = (stratum_start, tumours, key, permutations.start, count)
        self.launch_over("regression.shuffle", count, *given, source)
        return source
