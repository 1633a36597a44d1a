"""What a cohort's pathways are regressed on, made once for any number of collections."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mudpath.backends.interface import Backend
from mudpath.data import Cohort
from mudpath.data.cohort import GeneNames
from mudpath.data.copy_number import Scale
from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.lasso import CrossValidatedLasso
from mudpath.models.predictors import Predictors, build_predictors
from mudpath.options.models import FitOptions
from mudpath.wording import examples


@dataclass
class Design:
    predictors: Predictors
    folds: np.ndarray
    """(repeats, tumours)"""
    scale: Scale | None
    """Of the copy number."""
    listed: dict[str, np.ndarray]
    """Whether each predictor is a `cancer_gene`, and a `known_driver`, where a list says so."""
    gene_names: GeneNames
    _lasso: CrossValidatedLasso | None = field(default=None, init=False)

    def lasso(self, options: FitOptions, backend: Backend) -> CrossValidatedLasso:
        """Made on first use: its fold matrices are large."""
        self._lasso = self._lasso or CrossValidatedLasso(
            self.predictors.values.T,
            self.folds,
            backend,
            solver=options.solver,
            full_path=options.full_path,
            unmerged_width=len(self.predictors.members),
        )
        return self._lasso

    @staticmethod
    def try_solver(solver: str, folds: np.ndarray, backend: Backend) -> None:
        """Any predictor shows whether it can run here."""
        CrossValidatedLasso(folds[:1].T, folds, backend, solver=solver)


def build_design(
    cohort: Cohort,
    folds: np.ndarray,
    cancer_genes: pd.Index | None,
    known_drivers: pd.Index | None,
    options: FitOptions,
    log: InputLog,
) -> Design:
    used, marked = (None, cancer_genes) if options.all_genes else (cancer_genes, None)
    predictors = build_predictors(cohort.alterations, used, log)
    listed = {
        column: _is_listed(predictors, genes, column.replace("_", " ") + "s", log)
        for column, genes in (("cancer_gene", marked), ("known_driver", known_drivers))
        if genes is not None
    }
    scale = cohort.alterations.copy_number_scale
    return Design(predictors, folds, scale, listed, cohort.gene_names)


def _is_listed(predictors: Predictors, listed: pd.Index, what: str, log: InputLog) -> np.ndarray:
    absent = listed[~listed.isin(predictors.members["gene"])]
    if len(absent) == len(listed):
        raise MudpathError(
            f"None of the {what} ({examples(listed)}) is among the predictors "
            f"({examples(predictors.table['gene'])}). Check the list; if genes are "
            "named differently, give --gene-table."
        )
    log.record(what, "gene", absent, "dropped", "is not among the predictors")
    return predictors.involving(listed)
