"""Pathway activity in each tumour, from expression."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from mudpath.backends.cpu.scoring import NumpyScoring
from mudpath.backends.interface import Backend, smoothing
from mudpath.backends.interface.scoring import GeneSets
from mudpath.data import Pathway, Source
from mudpath.data.log import InputLog
from mudpath.errors import MudpathError, require_range
from mudpath.io.output import Writer, write_table
from mudpath.progress import Progress
from mudpath.result import Result
from mudpath.run import Run
from mudpath.scoring.expression import prepare
from mudpath.scoring.linear_scores import plage, z_scores
from mudpath.wording import counted

METHODS = {"gsva": "GSVA", "ssgsea": "ssGSEA", "zscore": "z-score", "plage": "PLAGE"}
KERNELS = ("auto", "gaussian", "poisson", "none")
TRANSFORMS = ("auto", "log2", "none")


@dataclass(repr=False, kw_only=True)
class ScoreResult(Result):
    scores: pd.DataFrame
    """Pathways x tumours."""
    pathways: dict[str, Pathway]
    """Those that were scored, by id."""

    def findings(self) -> list[str]:
        pathways, tumours = self.scores.shape
        settled = self.run["settled"]
        kernel = f", kernel: {settled['kernel']}" if settled["kernel"] else ""
        lines = [
            f"{METHODS[settled['method']]} scores of {counted(pathways, 'pathway')} in "
            f"{counted(tumours, 'tumour')} ({counted(settled['genes'], 'gene')}{kernel})."
        ]
        if settled["method"] != "plage" and tumours > 1:  # PLAGE gives every pathway one spread.
            lines.append("Most variable between tumours (SD):")
            spreads = self.scores.std(axis=1).nlargest(5)
            lines += [f"  {sd:.3f}  {self.pathways[str(key)].name}" for key, sd in spreads.items()]
        return lines

    def files(self) -> dict[str, Writer]:
        table = self.scores.reset_index(allow_duplicates=True)
        return {"scores.tsv": partial(write_table, table), **super().files()}


def score(
    expression: Source,
    pathways: Source | Mapping[str, Iterable[str]],
    *,
    method: str = "gsva",
    kernel: str = "auto",
    transform: str = "auto",
    min_size: int = 3,
    max_size: int | None = None,
    all_maps: bool = False,
    seed: int = 0,
    backend: str | Backend = "auto",
    threads: int | None = None,
    gene_table: Source | None = None,
    progress: Progress | None = None,
) -> ScoreResult:
    """Score each pathway's activity in each tumour of `expression` (genes x tumours).

    `method` is gsva, ssgsea, zscore or plage. GSVA's `kernel` is gaussian, poisson or none; `auto`
    takes poisson for counts and gaussian otherwise. `transform` is log2, for log2(x + 1), or none;
    `auto` logs values such as TPM for the Gaussian kernel. A pathway is scored when from `min_size`
    to `max_size` of its genes vary in the data. No score depends on `seed`.
    """
    check_options(method, kernel, transform, min_size, max_size)
    run = Run("score", locals())
    with run.timed("read"):
        matrix = run.reader.expression(expression)
        sets = run.reader.pathways(pathways, all_maps=all_maps)
    scores = score_pathways(
        run,
        matrix,
        sets,
        method=method,
        kernel=kernel,
        transform=transform,
        min_size=min_size,
        max_size=max_size,
    )
    return ScoreResult(
        scores=scores,
        pathways={pathway.id: pathway for pathway in sets if pathway.id in scores.index},
        run=run.record(**scores.attrs["settled"]),
        log=run.reader.log,
    )


def check_options(
    method: str, kernel: str, transform: str, min_size: int, max_size: int | None
) -> None:
    for name, value, allowed in (
        ("method", method, METHODS),
        ("kernel", kernel, KERNELS),
        ("transform", transform, TRANSFORMS),
    ):
        if value not in allowed:
            raise MudpathError(f"{name} must be one of {', '.join(allowed)}, not {value!r}.")
    if method != "gsva" and kernel not in ("auto", "none"):
        raise MudpathError(f"--method {method} has no kernel: --kernel {kernel} is for gsva.")
    require_range("min_size", min_size, 2)
    if max_size is not None:
        require_range("max_size", max_size, min_size)


def score_pathways(
    run: Run,
    expression: pd.DataFrame,
    pathways: Sequence[Pathway],
    *,
    method: str,
    kernel: str,
    transform: str,
    min_size: int,
    max_size: int | None,
) -> pd.DataFrame:
    """`Scorer.scores` of one collection."""
    check_options(method, kernel, transform, min_size, max_size)
    scorer = Scorer(run, expression, method=method, kernel=kernel, transform=transform)
    return scorer.scores(pathways, min_size=min_size, max_size=max_size)


class Scorer:
    """One expression matrix, prepared once for any number of collections.

    Its options must have passed `check_options`.
    """

    def __init__(
        self, run: Run, expression: pd.DataFrame, *, method: str, kernel: str, transform: str
    ) -> None:
        self._run, self._method = run, method
        self._all_genes, self._tumours = expression.index, expression.columns
        with run.timed("score"):
            self._expression = prepare(
                expression, run.reader.log, method=method, kernel=kernel, transform=transform
            )

    def scores(
        self, pathways: Sequence[Pathway], *, min_size: int, max_size: int | None
    ) -> pd.DataFrame:
        """Pathways x tumours. What `auto` came to is in `.attrs["settled"]`."""
        reader, genes = self._run.reader, self._expression.genes
        most = len(genes) - (self._method in ("gsva", "ssgsea"))  # A walk needs a gene outside.
        with self._run.timed("score"):
            reader.require_shared_genes(pathways, self._all_genes, "expression")
            ids, sets = _sets_of(pathways, genes, min_size, min(max_size or most, most), reader.log)
            values = self._values(sets)
        scores = pd.DataFrame(values, pd.Index(ids, name="pathway"), self._tumours, copy=False)
        scores.attrs["settled"] = {
            "method": self._method,
            "kernel": self._expression.kernel,
            "transform": self._expression.transform,
            "genes": len(genes),
        }
        return scores

    def _values(self, sets: GeneSets) -> np.ndarray:
        backend, values = self._run.backend, self._expression.values
        report = partial(self._run.progress, "Scoring pathways")
        if self._method == "gsva":
            return backend.set_walk(self._levels, sets, report)
        if self._method == "ssgsea":
            return _over_range(backend.walk_area(values, sets, report))
        linear = z_scores if self._method == "zscore" else plage
        return linear(values, sets, NumpyScoring(backend.threads), report)

    @cached_property
    def _levels(self) -> Any:
        values, kernel = self._expression.values, None
        if self._expression.kernel == "gaussian":
            kernel = smoothing.gaussian()
        elif self._expression.kernel == "poisson":
            kernel = smoothing.poisson(values.max())
        report = partial(self._run.progress, "Comparing tumours")
        return self._run.backend.kernel_cdf(values, kernel, report)


def _sets_of(
    pathways: Sequence[Pathway], genes: pd.Index, fewest: int, most: int, log: InputLog
) -> tuple[list[str], GeneSets]:
    """The ids of the pathways that have from `fewest` to `most` of `genes`, and their rows."""
    row_of = {gene: row for row, gene in enumerate(genes.tolist())}
    names = [gene for pathway in pathways for gene in pathway.genes]
    rows = np.array([row_of.get(name, -1) for name in names], np.int32)
    owners = np.repeat(np.arange(len(pathways)), [len(pathway.genes) for pathway in pathways])
    sizes = np.bincount(owners[rows >= 0], minlength=len(pathways))
    fits = (fewest <= sizes) & (sizes <= most)
    if not fits.any():
        raise MudpathError(
            f"No pathway has from {fewest:,} to {most:,} genes that vary in the expression matrix: "
            f"they have from {sizes.min():,} to {sizes.max():,}. See --min-size and --max-size."
        )
    ids = [pathway.id for pathway in pathways]
    absent = sorted({names[member] for member in np.flatnonzero(rows < 0)})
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


def _over_range(areas: np.ndarray) -> np.ndarray:
    if (spread := np.ptp(areas)) == 0:
        raise MudpathError(
            "ssGSEA divides its scores by their range, and here all are equal. "
            "Give it more pathways or more tumours."
        )
    areas /= spread
    return areas
