"""Pathway activity in each tumour, from expression."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mudpath.backends.interface import smoothing
from mudpath.backends.interface.scoring import GeneSets
from mudpath.data.log import InputLog
from mudpath.data.pathways import Pathways
from mudpath.errors import MudpathError
from mudpath.machine import Machine
from mudpath.options.scoring import ScoringOptions
from mudpath.ragged import offsets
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
        self.listed = expression.index
        """The matrix's genes, constant ones included."""
        self._cdf: Any = None

    def start(self, machine: Machine, meanwhile: Callable[[], object] = lambda: None) -> None:
        """Do what needs no pathways, so that `meanwhile` can read them."""
        if self._method != "gsva" or self._cdf is not None:
            meanwhile()
            return
        values, kernel = self._expression.values, None
        with machine.timed("score"):
            if self._expression.preparation.kernel == "gaussian":
                kernel = smoothing.gaussian()
            elif self._expression.preparation.kernel == "poisson":
                kernel = smoothing.poisson(values.max())
            report = partial(machine.progress, "Comparing tumours")
            self._cdf = machine.backend.kernel_cdf(values, kernel, report, meanwhile=meanwhile)

    def score(
        self, pathways: Pathways, machine: Machine, log: InputLog, freeze: bool = False
    ) -> Scores:
        """With `freeze` the result holds on to the expression, to make its `reference` from."""
        options, genes = self._options, self._expression.genes
        most = len(genes) - (self._method in ("gsva", "ssgsea"))  # A walk needs a gene outside.
        most = min(options.max_size or most, most)
        with machine.timed("score"):
            fits, sets = _sets_of(pathways, self._rows(pathways.genes), options.min_size, most, log)
            values = self._values(sets, machine)
            divisor = _range_of(values) if self._method == "ssgsea" else 1.0
            values /= divisor
        kept = pathways if fits.all() else pathways.take(np.flatnonzero(fits))
        # With `freeze` the table is a copy, so that changing it changes no reference.
        scores = pd.DataFrame(
            values, pd.Index(kept.ids.copy(), name="pathway"), self._tumours, copy=freeze
        )
        scored = Scored(self._method, self._expression, kept, sets, divisor, values)
        return Scores(
            scores=scores,
            pathways=kept,
            options=options,
            decided={
                "method": self._method,
                "kernel": self._expression.preparation.kernel,
                "transform": self._expression.preparation.transform,
                "genes": len(genes),
            },
            scored=scored if freeze else None,
            log=log,
        )

    def _rows(self, genes: pd.Index) -> np.ndarray:
        """Among those that vary, or -1. The matrix's own index has been searched before."""
        varies = self._expression.varies
        rows = np.where(varies, np.cumsum(varies, dtype=np.int32) - 1, -1)
        return np.append(rows, np.int32(-1))[self.listed.get_indexer(genes)]

    def _values(self, sets: GeneSets, machine: Machine) -> np.ndarray:
        backend, values = machine.backend, self._expression.values
        report = partial(machine.progress, "Scoring pathways")
        if self._method == "gsva":
            self.start(machine)
            return backend.set_walk(self._cdf, sets, report)
        if self._method == "ssgsea":
            return backend.walk_area(values, sets, report)
        linear = backend.z_scores if self._method == "zscore" else backend.plage
        return linear(values, sets, report)


def _sets_of(
    pathways: Pathways, row_of_gene: np.ndarray, fewest: int, most: int, log: InputLog
) -> tuple[np.ndarray, GeneSets]:
    """Which pathways have from `fewest` to `most` genes with a row, and their rows."""
    rows = row_of_gene[pathways.members]
    is_kept = rows >= 0
    sizes = np.add.reduceat(is_kept, pathways.starts[:-1], dtype=int)
    fits = (fewest <= sizes) & (sizes <= most)
    if not fits.any():
        raise MudpathError(
            f"No pathway has from {fewest:,} to {most:,} genes that vary in the expression matrix: "
            f"they have from {sizes.min():,} to {sizes.max():,}. See --min-size and --max-size."
        )
    absent = pathways.genes[row_of_gene < 0].tolist()
    log.record("pathways", "gene", absent, "dropped", "absent from expression, or constant")
    for misfits, reason in (
        (sizes < fewest, f"fewer than {fewest:,} varying genes"),
        (sizes > most, f"more than {most:,} varying genes"),
    ):
        if len(dropped := pathways.ids[misfits]):
            log.record("pathways", "pathway", dropped, "dropped", reason)
            log.tell(f"Pathways dropped for {reason}: {len(dropped):,} of {len(pathways):,}.")
    is_kept &= np.repeat(fits, pathways.sizes)
    return fits, GeneSets(rows[is_kept], offsets(sizes[fits]))


def _range_of(areas: np.ndarray) -> float:
    if (spread := np.ptp(areas)) == 0:
        raise MudpathError(
            "ssGSEA divides its scores by their range, and here all are equal. "
            "Give it more pathways or more tumours."
        )
    return float(spread)
