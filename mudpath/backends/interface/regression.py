"""The operations behind `compare`: Cox's partial likelihood, and shuffles within strata."""

from typing import Any, Protocol


class RegressionOperations(Protocol):
    """All arrays are C-ordered and of the backend's own module; whole numbers are int32."""

    def risk_sets(
        self, weights: Any, features: Any, covariates: Any, tied: Any, stratum: Any
    ) -> tuple[Any, Any, Any]:
        """Sums over all events, with Efron's ties, for one Cox model of each feature.

        `weights` (each tumour's relative hazard) and `features` are (tumours, models), and
        `covariates` (tumours, terms - 1). Term 0 is the feature. Tumours go by `stratum`, then from
        the latest time to the earliest, and at one time the censored come first. `tied` (tumours,)
        is 0 for those, and for an event the number of its stratum's events at its time.

        Returns the sums of the log of the weight at risk (models,), and of the terms' weighted
        means (terms, models) and covariances (terms, terms, models) among the tumours at risk.
        """
        ...

    def shuffled_tumours(self, stratum_start: Any, key: int, permutations: range) -> Any:
        """(tumours, permutations): the tumour of the same stratum that takes each one's place.

        `stratum_start` (tumours,) is the first tumour of each one's stratum. The shuffle is inside
        out, with the random words of `interface.permutations`: tumour i trades with the one that
        word i % 4 of block i // 4 picks from the stratum's start up to i.
        """
        ...
