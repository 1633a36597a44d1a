"""Checked, labelled inputs: what `io` hands to the analyses. Genes carry matched names."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

Source = str | os.PathLike[str] | pd.DataFrame
"""A table, on disk or in memory."""

SILENT, MISSENSE, DISRUPTIVE = 0, 1, 2


@dataclass(frozen=True)
class Mutations:
    """A cohort's coding mutations.

    `calls` has one row per mutation, in no particular order: `gene` and `tumour` (categoricals
    over `genes` and `tumours`), `effect` (SILENT, MISSENSE or DISRUPTIVE) and `score` (the impact
    column as a number that grows with harm; NaN where there is none). Where they are given, and
    as "" or -1 where not, it also has `consequence` (silent, missense, inframe, splice, nonsense or
    frameshift), `chromosome` (1 to 22, X, Y, MT), `position`, `reference`, `allele` ("-" for none)
    and `codon`.
    """

    calls: pd.DataFrame
    tumours: pd.Index
    """The sequenced cohort, sorted, with the tumours that have no mutation."""
    genes: pd.Index
    """Every gene with a row of any class, sorted."""
    impact_column: str | None = None
    is_mutation_assessor: bool = False
    coding_lengths: pd.Series | None = None
    """Bases per gene, from the file's own position totals."""
    noncoding: pd.Series | None = None
    """For each of `genes`, its calls in introns, UTRs, flanks and the like."""
    is_matrix: bool = False
    """Read from a 0/1 matrix: each 1 is one MISSENSE call."""


@dataclass(frozen=True)
class Pathway:
    id: str
    name: str
    genes: tuple[str, ...]
    """Sorted and distinct."""
    edges: np.ndarray | None = None
    """(edges, 2) indices into `genes`, each undirected edge once; None for a plain gene set."""
    positions: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """Where the source's diagram first draws each gene, y pointing down."""
