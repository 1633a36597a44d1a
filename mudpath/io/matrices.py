"""Expression, copy number, scores, coverage and 0/1 mutations: genes or pathways by tumours."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mudpath.data.copy_number import SCALES, scale_of
from mudpath.data.gaps import fill_gaps, measured_tumours
from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.io import scales
from mudpath.io.genes.labels import LANDMARKS, parse
from mudpath.io.genes.matcher import GeneMatcher
from mudpath.io.matrix_layout import RawMatrix, read_raw
from mudpath.io.table import Table
from mudpath.io.tumours.matcher import TumourMatcher, is_barcode
from mudpath.wording import counted, examples

_ROWS_AT_ONCE = 128
_TOTALS = {
    *("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous", "Total", "TOTAL", "total"),
    *("__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique"),
}


@dataclass(frozen=True)
class MatrixReader:
    genes: GeneMatcher
    tumours: TumourMatcher
    log: InputLog

    def expression(self, table: Table) -> pd.DataFrame:
        """It may share its values with the user's frame: scoring makes its own copy."""
        frame = self.by_gene(table, may_share=True)
        self.log.describe("expression", table.name, _size(frame, "gene"))
        if np.isnan(frame.to_numpy().max()):
            frame = self._without_gaps(frame, table.name)
        scales.check_expression(frame, table.name)
        return frame

    def _without_gaps(self, expression: pd.DataFrame, source: str) -> pd.DataFrame:
        measured = expression[measured_tumours(expression, source, "expression", self.log)]
        filled = fill_gaps(measured, source, "expression", self.log)
        if filled.empty:
            missing = np.isnan(expression.to_numpy()).mean()
            raise MudpathError(
                f"{source}: {missing:.0%} of the values are missing, which is too many. "
                "If blank cells mean zero, write 0."
            )
        return filled

    def copy_number(self, table: Table) -> pd.DataFrame:
        return self._as_copy_number(self.by_gene(table), table.name)

    def copy_number_of_segments(self, raw: RawMatrix, source: str) -> pd.DataFrame:
        return self._as_copy_number(_labelled(self._tidy(raw, source)), source)

    def _as_copy_number(self, frame: pd.DataFrame, source: str) -> pd.DataFrame:
        scales.check_copy_number(frame, source)
        self.genes.copy_number_source = source
        values, scale = frame.to_numpy(), scale_of(frame)
        if missing := int(np.count_nonzero(np.isnan(values))):
            self.log.remark(f"{counted(missing, 'missing value')}.")
        span = f"from {np.nanmin(values):g} to {np.nanmax(values):g}"
        span += f": {SCALES[scale.kind]}" if scale else ""
        self.log.describe("copy number", source, f"{_size(frame, 'gene')}, {span}")
        return frame

    def indicators(self, table: Table) -> pd.DataFrame:
        """Booleans. A gene with several rows is mutated where any of them is."""
        raw = self._upright(table, are_genes=True)
        is_allowed = (raw.values == 0) | (raw.values == 1)
        # Counts of mutations are mostly 0, unlike numbers of copies or of reads.
        are_counts = not is_allowed.all() and 2 * np.count_nonzero(raw.values) <= raw.values.size
        if are_counts and (several := (raw.values > 1) & (raw.values % 1 == 0)).any():
            is_allowed |= several
            self.log.remark("Counts above 1 were read as 1, for mutated.")
        _refuse_cells(
            raw,
            ~is_allowed,
            table.name,
            "but a mutation matrix holds 0 and 1, or counts that are mostly 0. For a MAF, check "
            "the Variant_Classification column; for a gene that was not assayed, remove its row",
        )
        frame = pd.DataFrame(
            raw.values > 0, self.genes.match_each(raw.rows, table.name), raw.columns
        )
        frame = frame[frame.index != ""]
        if frame.empty:
            raise MudpathError(f"{table.name} names no genes.")
        if frame.index.is_unique:
            return frame
        repeated = frame.index[frame.index.duplicated()].unique()
        self.log.record(table.name, "gene", repeated, "merged", "mutated where any of its rows is")
        return frame.groupby(level=0).any()

    def scores(self, table: Table) -> pd.DataFrame:
        raw = self._upright(table, are_genes=False)
        _refuse_cells(raw, np.isnan(raw.values), table.name, "but every score is needed")
        return self._of_named_rows(raw, table.name, "scores", "pathway")

    def features(self, table: Table) -> pd.DataFrame:
        raw = self._upright(table, are_genes=False)
        return self._of_named_rows(raw, table.name, "features", "feature")

    def _of_named_rows(self, raw: RawMatrix, source: str, role: str, row: str) -> pd.DataFrame:
        frame = _labelled(raw)
        if not frame.index.is_unique:
            repeated = frame.index[frame.index.duplicated()].unique()
            raise MudpathError(f"{source} repeats {examples(repeated)}. Keep one row of each.")
        self.log.describe(role, source, _size(frame, row))
        return frame

    def by_gene(self, table: Table, may_share: bool = False) -> pd.DataFrame:
        """One row a gene, in file order, with NaN for missing values."""
        raw, log = self._upright(table, are_genes=True), self.log
        if not (may_share or raw.values.flags.writeable):
            raw.values = raw.values.copy()
        if (symbols := self.genes.of_probes(raw.rows)) is not None:
            log.remark(f"The gene table names {sum(map(bool, symbols)):,} of its probes.")
            raw.rows = symbols
        elif not table.choices.get("gene"):
            _refuse_numbered_rows(table, raw.rows)
        names = pd.Index(np.array(self.genes.match_each(raw.rows, table.name), object))
        if raw.bands:
            self.genes.stated_bands.update(zip(names.tolist(), raw.bands, strict=True))
        self.genes.kept_rows = {}
        if names.is_unique and "" not in names:
            return pd.DataFrame(raw.values, names, pd.Index(raw.columns), copy=False)
        keep = np.asarray(names != "")
        if len(repeats := _lesser_repeats(raw, names, self.genes)):
            keep[repeats] = False
            rule = "under its own symbol, else with the largest mean absolute value"
            rule = "that the reference has" if self.genes.preferred_rows else rule
            reasons = (f"kept the row of {gene} {rule}" for gene in names[repeats])
            log.record(table.name, "gene", (raw.rows[row] for row in repeats), "merged", reasons)
            log.remark(f"Kept one row a gene, and dropped {counted(len(repeats), 'other')}.")
        if not keep.any():
            raise MudpathError(f"{table.name} names no genes. It has: {examples(raw.rows)}.")
        return pd.DataFrame(
            _only_rows(raw.values, np.flatnonzero(keep)),
            names[keep],
            pd.Index(raw.columns),
            copy=False,
        )

    def _upright(self, table: Table, are_genes: bool) -> RawMatrix:
        raw = read_raw(table, self.log, genes=are_genes)
        stated = table.choices.get("tumours") or (
            "rows" if table.choices.get("tumour") and not raw.is_long else None
        )
        if stated == "rows" or (stated is None and self._is_sideways(raw, are_genes, table)):
            self.log.remark("Its tumours are in rows, and were read so.")
            raw = raw.transposed()
        return self._tidy(raw, table.name)

    def _tidy(self, raw: RawMatrix, source: str) -> RawMatrix:
        """Tumours under their matched names, and only rows and columns with values."""
        advice = "which cannot be analysed. Add 1 before taking logarithms, or write NA"
        missing = ~np.isfinite(raw.values)
        if has_gaps := missing.any():
            _refuse_cells(raw, np.isinf(raw.values), source, advice)
        is_blank = missing.all(axis=0) if has_gaps else np.zeros(len(raw.columns), bool)
        blank = [raw.columns[column] for column in np.flatnonzero(is_blank)]
        self.log.record(source, "tumour", blank, "dropped", "it has no values")
        chosen = self._one_column_a_tumour(raw, np.flatnonzero(~is_blank), source)
        columns = np.array(list(chosen.values()), dtype=np.intp)
        is_whole = len(columns) == len(raw.columns)
        is_empty = np.full(len(raw.rows), not len(columns))
        if has_gaps:
            is_empty = (missing if is_whole else missing[:, columns]).all(axis=1)
        rows = _usable_rows(raw.rows, is_empty, source, self.log)
        if not len(rows):
            raise MudpathError(
                f"{source} has no named row with a value for a tumour; normal samples do not count."
            )
        if blank:
            self.log.remark(f"Dropped {counted(len(blank), 'tumour')} without values.")
        if not is_whole:
            raw.values = raw.values.take(columns, axis=1)
        if len(rows) < len(raw.rows):
            raw.values = _only_rows(raw.values, rows)
            raw.rows = [raw.rows[row] for row in rows.tolist()]
            raw.bands = raw.bands and [raw.bands[row] for row in rows.tolist()]
        return RawMatrix(raw.rows, list(chosen), raw.values, raw.bands)

    def _is_sideways(self, raw: RawMatrix, are_genes: bool, table: Table) -> bool:
        def is_mostly_barcodes(names: Collection[str]) -> bool:
            return 2 * sum(map(is_barcode, names)) > len(names)

        if raw.is_long or is_mostly_barcodes(raw.columns[:500]):
            return False
        if is_mostly_barcodes(raw.rows[:500]):
            return True
        if not are_genes or LANDMARKS.intersection(raw.rows):
            return False
        if len(LANDMARKS.intersection(parse(name).symbol for name in raw.columns)) > 1:
            return True
        in_columns, in_rows = map(self.genes.share_known, (raw.columns[:500], raw.rows[:500]))
        if in_columns <= 0.7 or in_rows >= 0.3:
            return False
        if all(map(str.isdigit, raw.rows)):
            raise MudpathError(
                f"{table.name} has genes in its columns ({examples(raw.columns)}) and numbers that "
                f"may be Entrez IDs in its rows. Add {table.choices.option('tumours', 'rows')} if "
                "those are the tumours."
            )
        return True

    def _one_column_a_tumour(
        self, raw: RawMatrix, columns: np.ndarray, source: str
    ) -> dict[str, int]:
        tumour_of = self.tumours.match((raw.columns[column] for column in columns), source)
        chosen: dict[str, int] = {}
        for column in columns.tolist():
            name = raw.columns[column]
            if name not in tumour_of:
                continue
            first = chosen.setdefault(tumour_of[name], column)
            if first == column:
                continue
            is_copy = np.array_equal(raw.values[:, first], raw.values[:, column], equal_nan=True)
            if not is_copy and (not is_barcode(name) or self.tumours.all_samples):
                raise MudpathError(
                    f"{source} has {name!r} twice, with different values. Rename or remove one."
                )
            reason = "it repeats an earlier column's tumour"
            self.log.record(source, "tumour", [name], "dropped", reason)
        return chosen


def _only_rows(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Rising `rows`, moved up in place so that a large matrix is not held twice."""
    if not values.flags.writeable:
        return values[rows]
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        values[start : start + len(some)] = values[some]
    return values[: len(rows)]


def _labelled(raw: RawMatrix) -> pd.DataFrame:
    return pd.DataFrame(raw.values, pd.Index(raw.rows), pd.Index(raw.columns), copy=False)


def _refuse_numbered_rows(table: Table, rows: list[str]) -> None:
    """Probes and row numbers would meet unrelated genes as Entrez IDs."""
    if not all(map(str.isdigit, rows)):
        return
    is_counting = len(rows) >= 10 and (np.diff(np.array(rows[:50], dtype=float)) == 1).all()
    if "idref" in table.keys or is_counting:
        raise MudpathError(
            f"{table.name} numbers its rows ({examples(rows)}), as a microarray does its probes. "
            "Give the platform's table of ID and Gene Symbol as --gene-table, or name the column "
            f"of genes or Entrez IDs with {table.choices.option('gene')}."
        )


def _lesser_repeats(raw: RawMatrix, genes: pd.Index, matcher: GeneMatcher) -> np.ndarray:
    """Rows whose gene has a better one. Its own symbol beats an alias, which may be mistaken."""
    rows = np.flatnonzero(genes.duplicated(keep=False) & (genes != ""))
    symbols = [parse(raw.rows[row]).symbol for row in rows]
    indirect = [own != gene.upper() for own, gene in zip(symbols, genes[rows], strict=True)]
    with np.errstate(over="ignore"):
        size = np.nanmean(np.abs(raw.values[rows]), axis=1)
    labels = pd.Series([raw.rows[row] for row in rows], dtype=str)
    own = list(zip(labels.tolist(), labels.groupby(labels).cumcount().tolist(), strict=True))
    named = genes[rows].tolist()
    unwanted = [matcher.preferred_rows.get(g) != row for g, row in zip(named, own, strict=True)]
    order = np.lexsort((-size, indirect, unwanted))
    matcher.kept_rows = {named[place]: own[place] for place in order[::-1]}
    return rows[order][genes[rows[order]].duplicated()]


def _usable_rows(names: list[str], is_empty: np.ndarray, source: str, log: InputLog) -> np.ndarray:
    if not is_empty.any() and {"", *_TOTALS}.isdisjoint(names):
        return np.arange(len(names))
    labels = np.array(names, dtype=object)
    is_total = np.fromiter(map(_TOTALS.__contains__, names), bool, len(names))
    is_unnamed = labels == ""
    log.record(source, "row", labels[is_total], "dropped", "a total")
    log.record(source, "row", labels[is_empty & ~is_total & ~is_unnamed], "dropped", "no values")
    if unnamed := int((is_unnamed & ~is_empty).sum()):
        log.record(source, "row", [counted(unnamed, "row")], "dropped", "no name")
    if lost := int((is_unnamed ^ is_empty).sum()):
        log.remark(f"Dropped {counted(lost, 'row')} without a name or without values.")
    return np.flatnonzero(~(is_empty | is_total | is_unnamed))


def _refuse_cells(raw: RawMatrix, faulty: np.ndarray, source: str, advice: str) -> None:
    if faulty.any():
        row, column = np.unravel_index(faulty.argmax(), faulty.shape)
        value = raw.values[row, column]
        raise MudpathError(
            f"{source}: {raw.rows[row]} in {raw.columns[column]} is "
            f"{'missing' if np.isnan(value) else f'{value:g}'}, {advice}."
        )


def _size(frame: pd.DataFrame, row: str) -> str:
    return f"{counted(len(frame), row)} in {counted(frame.shape[1], 'tumour')}"
