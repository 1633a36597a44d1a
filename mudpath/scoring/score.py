"""Pathway activity in each tumour, from expression."""

from collections.abc import Sequence
from functools import partial
from itertools import compress, count, repeat
from typing import Any

import numpy as np
import pandas as pd

from mudpath.backends.interface import smoothing
from mudpath.backends.interface.scoring import GeneSets
from mudpath.data.log import InputLog
from mudpath.data.pathways import Pathway, members_of
from mudpath.errors import MudpathError
from mudpath.machine import Machine
from mudpath.options.scoring import ScoringOptions
from mudpath.scoring.expression import prepare
from mudpath.scoring.reference import Scored
from mudpath.scoring.result import Scores


class Scorer:
    """One expression matrix (genes x tumours), prepared once for any number of collections."""

    def __init__(self, expression: pd.DataFrame, options: ScoringOptions, log: InputLog) -> None:
        self._options, self._method, self._tumours = options, options.method, expression.columns
        self._expression = prepare(
            expression,
            log,
            method=options.method,
            kernel=options.kernel,
            transform=options.transform,
        )
        self._cdf: Any = None

    def score(
        self, pathways: Sequence[Pathway], machine: Machine, log: InputLog, freeze: bool = False
    ) -> Scores:
        """With `freeze` the result holds on to the expression, to make its `reference` from."""
        options, genes = self._options, self._expression.genes
        most = len(genes) - (self._method in ("gsva", "ssgsea"))  # A walk needs a gene outside.
        most = min(options.max_size or most, most)
        with machine.timed("score"):
            ids, sets = _sets_of(pathways, genes, options.min_size, most, log)
            values = self._values(sets, machine)
            divisor = _range_of(values) if self._method == "ssgsea" else 1.0
            values /= divisor
        # With `freeze` the table is a copy, so that changing it changes no reference.
        scores = pd.DataFrame(values, pd.Index(ids, name="pathway"), self._tumours, copy=freeze)
        scored = set(ids)
        return Scores(
            scores=scores,
            pathways={pathway.id: pathway for pathway in pathways if pathway.id in scored},
            options=options,
            decided={
                "method": self._method,
                "kernel": self._expression.preparation.kernel,
                "transform": self._expression.preparation.transform,
                "genes": len(genes),
            },
            scored=Scored(self._method, self._expression, sets, divisor, values)
            if freeze
            else None,
            log=log,
        )

    def _values(self, sets: GeneSets, machine: Machine) -> np.ndarray:
        backend, values = machine.backend, self._expression.values
        report = partial(machine.progress, "Scoring pathways")
        if self._method == "gsva":
            if self._cdf is None:
                self._cdf = self._kernel_cdf(machine)
            return backend.set_walk(self._cdf, sets, report)
        if self._method == "ssgsea":
            return backend.walk_area(values, sets, report)
        linear = backend.z_scores if self._method == "zscore" else backend.plage
        return linear(values, sets, report)

    def _kernel_cdf(self, machine: Machine) -> Any:
        values, kernel = self._expression.values, None
        if self._expression.preparation.kernel == "gaussian":
            kernel = smoothing.gaussian()
        elif self._expression.preparation.kernel == "poisson":
            kernel = smoothing.poisson(values.max())
        report = partial(machine.progress, "Comparing tumours")
        return machine.backend.kernel_cdf(values, kernel, report)


def _sets_of(
    pathways: Sequence[Pathway], genes: pd.Index, fewest: int, most: int, log: InputLog
) -> tuple[list[str], GeneSets]:
    """The ids of the pathways that have from `fewest` to `most` of `genes`, and their rows."""
    names, places = members_of(pathways)
    row_of = dict(zip(genes.tolist(), count()))
    row_of_name = np.fromiter(map(row_of.get, names, repeat(-1)), np.int32, len(names))
    rows = row_of_name[places]
    owners = np.repeat(np.arange(len(pathways)), [len(pathway.genes) for pathway in pathways])
    sizes = np.bincount(owners[rows >= 0], minlength=len(pathways))
    fits = (fewest <= sizes) & (sizes <= most)
    if not fits.any():
        raise MudpathError(
            f"No pathway has from {fewest:,} to {most:,} genes that vary in the expression matrix: "
            f"they have from {sizes.min():,} to {sizes.max():,}. See --min-size and --max-size."
        )
    ids = [pathway.id for pathway in pathways]
    absent = sorted(compress(names, (row_of_name < 0).tolist()))
    log.record("pathways", "gene", absent, "dropped", "absent from expression, or constant")
    for misfits, reason in (
        (sizes < fewest, f"fewer than {fewest:,} varying genes"),
        (sizes > most, f"more than {most:,} varying genes"),
    ):
        if dropped := list(compress(ids, misfits)):
            log.record("pathways", "pathway", dropped, "dropped", reason)
            log.tell(f"Pathways dropped for {reason}: {len(dropped):,} of {len(pathways):,}.")
    sets = GeneSets(rows[(rows >= 0) & fits[owners]], np.append(0, np.cumsum(sizes[fits])))
    return list(compress(ids, fits)), sets


def _range_of(areas: np.ndarray) -> float:
    if (spread := np.ptp(areas)) == 0:
        raise MudpathError(
            "ssGSEA divides its scores by their range, and here all are equal. "
            "Give it more pathways or more tumours."
        )
    return float(spread)
