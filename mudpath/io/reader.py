"""The one door for inputs. Every method takes a path or data in memory."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any

import pandas as pd

from mudpath.data import Mutations, Pathway, Source
from mudpath.data.log import InputLog
from mudpath.io import annotations, matrices
from mudpath.io.fetching import locate
from mudpath.io.genes import GeneMatcher, read_gene_table
from mudpath.io.mutations import MutationReader, recurrent_genes
from mudpath.io.pathways import read_pathways, require_shared_genes, with_network
from mudpath.io.table import Table, open_table
from mudpath.io.tumours import common_tumours
from mudpath.progress import Progress, no_progress
from mudpath.wording import counted


class Reader:
    """One run's inputs, with genes and tumours under one naming, and the `log` of how.

    Without a gene table, IDs are matched through the symbols beside them in files read earlier.
    """

    def __init__(self, gene_table: Source | None = None, progress: Progress = no_progress) -> None:
        self.log, self._progress = InputLog(), progress
        known = None
        if gene_table is not None:
            table = self._table(gene_table, "gene")
            known = read_gene_table(table)
            size = len(set(known.by_name.values()) - {""})
            self.log.describe("gene table", table.name, counted(size, "gene"))
        self.genes, self._known = GeneMatcher(self.log, known), known
        self._recurrent: list[str] = []

    def _locate(self, source: Any) -> Any:
        return locate(source, self.log, self._progress)

    def _table(self, source: Any, role: str) -> Table:
        return open_table(self._locate(source), self.log, role)

    def branch(self) -> "Reader":
        """A reader that goes on from here, with an empty log, and leaves this one as it is."""
        shared = {id(part): part for part in (self._known, self._progress)}
        return deepcopy(self, {id(self.log): InputLog(), **shared})

    def mutations(
        self,
        source: Source | Sequence[Source],
        *,
        samples: Source | Iterable[str] | None = None,
        impact_column: str | None = None,
        pass_only: bool = False,
    ) -> Mutations:
        """MAF dialects in any number of files, folders or archives, or one 0/1 matrix."""
        listed = None
        if samples is not None:
            table = annotations.open_list(self._locate(samples), self.log, "sample")
            listed = annotations.read_samples(table)
        sources = list(map(self._locate, source if isinstance(source, list | tuple) else [source]))
        found = MutationReader(self.genes, self.log, listed, impact_column, pass_only).read(sources)
        self._recurrent = recurrent_genes(found)
        return found

    def pathways(
        self,
        source: Source | Mapping[str, Iterable[str]],
        *,
        network: Source | None = None,
        all_maps: bool = False,
    ) -> list[Pathway]:
        """Sorted by ID. `network` gives edges to the pathways that have no graph."""
        found = read_pathways(self._locate(source), all_maps, self.genes, self.log)
        if network is None:
            return found
        return with_network(found, self._locate(network), self.genes, self.log)

    def subtypes(
        self, source: Source | pd.Series, tumours: pd.Index, column: str | None = None
    ) -> pd.Series:
        """Labels of those of `tumours` that have one."""
        table = self._table(source, "subtype")
        return annotations.read_subtypes(table, tumours, column, self.log)

    def folds(self, source: Source | pd.Series, tumours: pd.Index) -> pd.Series:
        """Each tumour's fold, counted from 0."""
        return annotations.read_folds(self._table(source, "fold"), tumours, self.log)

    def lengths(self, source: Source | pd.Series) -> pd.Series:
        """Coding bases by gene."""
        table = self._table(source, "length")
        return annotations.read_lengths(table, self.genes, self.log)

    def coverage(self, source: Source, tumours: pd.Index) -> pd.DataFrame:
        """Covered bases, genes by `tumours`; NaN where none are given."""
        return annotations.read_coverage(self._locate(source), tumours, self.genes, self.log)

    def gene_list(
        self, source: Source | Iterable[str], *, role: str, cancer_type: str | None = None
    ) -> pd.Index:
        """Sorted genes. `role` is what the summary calls them."""
        table = annotations.open_list(self._locate(source), self.log, role)
        return annotations.read_gene_list(table, role, cancer_type, self.genes, self.log)

    def expression(self, source: Source) -> pd.DataFrame:
        """Genes by tumours, untransformed, with no missing value."""
        table = self._table(source, "expression")
        return matrices.read_expression(table, self.genes, self.log)

    def copy_number(self, source: Source) -> pd.DataFrame:
        """Genes by tumours; NaN where missing."""
        table = self._table(source, "copy number")
        return matrices.read_copy_number(table, self.genes, self.log)

    def scores(self, source: Source) -> pd.DataFrame:
        """Pathways by tumours."""
        return matrices.read_scores(self._table(source, "score"), self.log)

    def match_genes(self, genes: Iterable[str]) -> list[str]:
        """This run's name for each gene of an earlier run, in order. Nothing is logged."""
        return self.genes.names_of(genes)

    def synonyms(self, genes: Iterable[str]) -> dict[str, str]:
        """The gene table's other names and IDs for `genes`, spelt as they are without a table."""
        return self.genes.synonyms(genes)

    def common_tumours(self, sides: Mapping[str, pd.Index]) -> pd.Index:
        """The tumours that all sides have, sorted. None, or very few, is an error."""
        return common_tumours(sides, self.log)

    def require_shared_genes(self, pathways: Sequence[Pathway], genes: pd.Index, what: str) -> None:
        """Refuse data, called `what`, that holds few of the pathways' genes."""
        share = require_shared_genes(pathways, genes.tolist(), what, self.genes, self._recurrent)
        self.log.tell(f"Pathway genes in {what}: {share}.")
