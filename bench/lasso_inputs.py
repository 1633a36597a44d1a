"""The arrays that `mudpath fit` would make of a cohort's files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import mudpath
from mudpath.backends.interface import Backend
from mudpath.data import COPY_NUMBER, Alterations
from mudpath.io.reader import Reader
from mudpath.lasso import CrossValidatedLasso
from mudpath.models.folds import draw_folds
from mudpath.models.predictors import Predictors, build_predictors


@dataclass(frozen=True)
class Problem:
    predictors: Predictors
    responses: np.ndarray
    """(tumours, pathways)"""
    folds: np.ndarray

    def lasso(self, backend: Backend, **options: Any) -> CrossValidatedLasso:
        return CrossValidatedLasso(
            self.predictors.values.T,
            self.folds,
            backend,
            unmerged_width=len(self.predictors.members),
            **options,
        )

    def sample(self, count: int) -> np.ndarray:
        """The responses of evenly spaced pathways."""
        pathways = self.responses.shape[1]
        count = min(count, pathways)
        return self.responses[:, (2 * np.arange(count) + 1) * pathways // (2 * count)]


def problems(files: dict[str, Path]) -> dict[str, Problem]:
    """GSVA scores on `cancer` genes and on `all` genes."""
    reader = Reader(None)
    scores = mudpath.score(files["expression"], files["pathways"]).scores.sort_index(axis=1)
    mutations, copy_number = reader.mutations(files["mutations"]), reader.copy_number(files["cnv"])
    tumours = scores.columns
    alterations = Alterations(tumours, mutations, {COPY_NUMBER: copy_number[tumours]})
    listed = reader.gene_list(files["cancer_genes"], role="cancer genes")
    lists = {"cancer": dict.fromkeys(alterations.kinds, listed), "all": {}}
    return {
        name: Problem(
            build_predictors(alterations, allowed, 1, reader.log),
            scores.to_numpy().T,
            draw_folds(len(tumours), 10, 1, seed=0),
        )
        for name, allowed in lists.items()
    }
