"""Expression, copy number, scores, coverage and 0/1 mutations: genes or pathways by tumours."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.io.genes import GeneMatcher
from mudpath.io.matrix_layout import RawMatrix, read_raw
from mudpath.io.table import Table
from mudpath.io.tumours import is_barcode, match_tumours
from mudpath.wording import counted, examples

MOST_MISSING_IN_TUMOUR = 0.5
MOST_MISSING_IN_GENE = 0.2

_TOTALS = {
    *("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous", "Total", "TOTAL", "total"),
    *("__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique"),
}
_LANDMARKS = {
    *("TP53", "KRAS", "PIK3CA", "PTEN", "EGFR", "BRAF", "MYC", "ERBB2", "CDKN2A", "APC", "RB1"),
    *("ACTB", "GAPDH", "A1BG", "A2M"),
}
_THRESHOLDS = (-2, -1.5, -1, 0, 1, 2)


def read_expression(table: Table, genes: GeneMatcher, log: InputLog) -> pd.DataFrame:
    frame = _filled(read_by_gene(table, genes, log), table.name, log)
    log.describe("expression", table.name, _size(frame, "gene"))
    return frame


def read_copy_number(table: Table, genes: GeneMatcher, log: InputLog) -> pd.DataFrame:
    frame = read_by_gene(table, genes, log)
    values = frame.to_numpy()
    missing = int(np.isnan(values).sum())
    is_thresholded = all(np.isin(row[~np.isnan(row)], _THRESHOLDS).all() for row in values)
    if missing:
        log.remark(f"{counted(missing, 'missing value')}.")
    scale = "thresholded" if is_thresholded else "continuous"
    span = f"from {np.nanmin(values):g} to {np.nanmax(values):g}"
    log.describe("copy number", table.name, f"{_size(frame, 'gene')}, {scale} values {span}")
    return frame


def read_indicators(table: Table, genes: GeneMatcher, log: InputLog) -> pd.DataFrame:
    """Booleans. A gene with several rows is mutated where any of them is."""
    raw = _upright(table, genes, log)
    _refuse_cells(
        raw,
        (raw.values != 0) & (raw.values != 1),
        table.name,
        "but a mutation matrix holds only 0 and 1. For a MAF, check the Variant_Classification "
        "column; for a gene that was not assayed, remove its row",
    )
    gene_of = genes.match(raw.rows, table.name)
    frame = pd.DataFrame(raw.values > 0, [gene_of[row] for row in raw.rows], raw.columns)
    frame = frame[frame.index != ""]
    if frame.empty:
        raise MudpathError(f"{table.name} names no genes.")
    if frame.index.is_unique:
        return frame
    repeated = frame.index[frame.index.duplicated()].unique()
    log.record(table.name, "gene", repeated, "merged", "mutated where any of its rows is")
    return frame.groupby(level=0).any()


def read_scores(table: Table, log: InputLog) -> pd.DataFrame:
    raw = _upright(table, None, log)
    _refuse_cells(raw, np.isnan(raw.values), table.name, "but every score is needed")
    frame = pd.DataFrame(raw.values, pd.Index(raw.rows), pd.Index(raw.columns), copy=False)
    if not frame.index.is_unique:
        repeated = frame.index[frame.index.duplicated()].unique()
        raise MudpathError(f"{table.name} repeats {examples(repeated)}. Keep one row of each.")
    log.describe("scores", table.name, _size(frame, "pathway"))
    return frame


def read_by_gene(table: Table, genes: GeneMatcher, log: InputLog) -> pd.DataFrame:
    """One row a gene, in file order, with NaN for missing values."""
    raw = _upright(table, genes, log)
    gene_of = genes.match(raw.rows, table.name)
    names = pd.Index([gene_of[label] for label in raw.rows])
    keep = np.asarray(names != "")
    if len(repeats := _lesser_repeats(raw, names)):
        keep[repeats] = False
        rule = "under its own symbol, else with the largest mean absolute value"
        reasons = (f"kept the row of {gene} {rule}" for gene in names[repeats])
        log.record(table.name, "gene", (raw.rows[row] for row in repeats), "merged", reasons)
        log.remark(f"Kept one row a gene, and dropped {counted(len(repeats), 'other')}.")
    if not keep.any():
        raise MudpathError(f"{table.name} names no genes. It has: {examples(raw.rows)}.")
    values = raw.values if keep.all() else raw.values[keep]
    return pd.DataFrame(values, names[keep], pd.Index(raw.columns), copy=False)


def _lesser_repeats(raw: RawMatrix, genes: pd.Index) -> np.ndarray:
    """Rows whose gene has a better one. Its own symbol beats an alias, which may be mistaken."""
    rows = np.flatnonzero(genes.duplicated(keep=False) & (genes != ""))
    symbols = [raw.rows[row].partition("|")[0].upper() for row in rows]
    indirect = [own != gene.upper() for own, gene in zip(symbols, genes[rows], strict=True)]
    with np.errstate(over="ignore"):
        size = np.nanmean(np.abs(raw.values[rows]), axis=1)
    ranked = rows[np.lexsort((-size, indirect))]
    return ranked[genes[ranked].duplicated()]


def _upright(table: Table, genes: GeneMatcher | None, log: InputLog) -> RawMatrix:
    """Tumours in columns under their matched names, and only rows and columns with values."""
    raw = read_raw(table, log, genes=genes is not None)
    if _is_sideways(raw, genes, table.name):
        log.remark("Its tumours are in rows, and were read so.")
        raw = raw.transposed()
    advice = "which cannot be analysed. Add 1 before taking logarithms, or write NA"
    _refuse_cells(raw, np.isinf(raw.values), table.name, advice)
    missing = np.isnan(raw.values)
    is_blank = missing.all(axis=0)
    blank = [raw.columns[column] for column in np.flatnonzero(is_blank)]
    log.record(table.name, "tumour", blank, "dropped", "it has no values")
    chosen = _one_column_a_tumour(raw, np.flatnonzero(~is_blank), table.name, log)
    columns = np.array(list(chosen.values()), dtype=np.intp)
    is_whole = len(columns) == len(raw.columns)
    is_empty = (missing if is_whole else missing[:, columns]).all(axis=1)
    rows = _usable_rows(raw.rows, is_empty, table.name, log)
    if not len(rows):
        raise MudpathError(
            f"{table.name} has no named row with a value for a tumour; normal samples do not count."
        )
    if blank:
        log.remark(f"Dropped {counted(len(blank), 'tumour')} without values.")
    if not is_whole or len(rows) < len(raw.rows):
        raw.values = raw.values[np.ix_(rows, columns)]
    return RawMatrix([raw.rows[row] for row in rows], list(chosen), raw.values)


def _usable_rows(names: list[str], is_empty: np.ndarray, source: str, log: InputLog) -> np.ndarray:
    labels = np.array(names, dtype=object)
    is_total = np.array([name in _TOTALS for name in names], dtype=bool)
    is_unnamed = labels == ""
    log.record(source, "row", labels[is_total], "dropped", "a total")
    log.record(source, "row", labels[is_empty & ~is_total & ~is_unnamed], "dropped", "no values")
    if unnamed := int((is_unnamed & ~is_empty).sum()):
        log.record(source, "row", [counted(unnamed, "row")], "dropped", "no name")
    if lost := int((is_unnamed ^ is_empty).sum()):
        log.remark(f"Dropped {counted(lost, 'row')} without a name or without values.")
    return np.flatnonzero(~(is_empty | is_total | is_unnamed))


def _is_sideways(raw: RawMatrix, genes: GeneMatcher | None, source: str) -> bool:
    def is_mostly_barcodes(names: Collection[str]) -> bool:
        return 2 * sum(map(is_barcode, names)) > len(names)

    if is_mostly_barcodes(raw.columns[:500]):
        return False
    if is_mostly_barcodes(raw.rows[:500]):
        return True
    if genes is None or _LANDMARKS.intersection(raw.rows):
        return False
    if len(_LANDMARKS.intersection(name.partition("|")[0].upper() for name in raw.columns)) > 1:
        return True
    in_columns, in_rows = genes.share_known(raw.columns[:500]), genes.share_known(raw.rows[:500])
    if in_columns <= 0.7 or in_rows >= 0.3:
        return False
    if all(map(str.isdigit, raw.rows)):
        raise MudpathError(
            f"{source} has genes in its columns ({examples(raw.columns)}) and numbers that may be "
            "Entrez IDs in its rows. Put genes in rows, and give the tumours other names."
        )
    return True


def _one_column_a_tumour(
    raw: RawMatrix, columns: np.ndarray, source: str, log: InputLog
) -> dict[str, int]:
    tumour_of = match_tumours((raw.columns[column] for column in columns), source, log)
    chosen: dict[str, int] = {}
    for column in columns.tolist():
        name = raw.columns[column]
        if name not in tumour_of:
            continue
        first = chosen.setdefault(tumour_of[name], column)
        if first == column:
            continue
        is_copy = np.array_equal(raw.values[:, first], raw.values[:, column], equal_nan=True)
        if not is_barcode(name) and not is_copy:
            raise MudpathError(
                f"{source} has {name!r} twice, with different values. Rename or remove one."
            )
        log.record(source, "tumour", [name], "dropped", "it repeats an earlier column's tumour")
    return chosen


def _filled(frame: pd.DataFrame, source: str, log: InputLog) -> pd.DataFrame:
    """Drop tumours, then genes, that miss too much; other gaps get the gene's median.

    It is the lower median, an observed value, so that counts stay counts.
    """
    missing = np.isnan(frame.to_numpy())
    if not missing.any():
        return frame
    tumours = missing.mean(axis=0) <= MOST_MISSING_IN_TUMOUR
    genes = missing[:, tumours].sum(axis=1) <= MOST_MISSING_IN_GENE * tumours.sum()
    if not tumours.any() or not genes.any():
        raise MudpathError(
            f"{source}: {missing.mean():.0%} of the values are missing, which is too many. "
            "If blank cells mean zero, write 0."
        )
    for kind, lost, share in (
        ("tumour", frame.columns[~tumours], MOST_MISSING_IN_TUMOUR),
        ("gene", frame.index[~genes], MOST_MISSING_IN_GENE),
    ):
        log.record(source, kind, lost, "dropped", f"over {share:.0%} of its values are missing")
    values = frame.to_numpy()[np.ix_(genes, tumours)]
    gaps = np.isnan(values).sum(axis=1)
    for row in np.flatnonzero(gaps):
        is_gap = np.isnan(values[row])
        values[row, is_gap] = np.quantile(values[row, ~is_gap], 0.5, method="lower")
    reasons = (f"{counted(n, 'missing value')} set to its median" for n in gaps[gaps > 0])
    log.record(source, "gene", frame.index[genes][gaps > 0], "filled", reasons)
    log.remark(
        f"{counted(missing.sum(), 'missing value')}. Dropped "
        f"{counted((~tumours).sum(), 'tumour')} and {counted((~genes).sum(), 'gene')} with too "
        f"many; set {gaps.sum():,} to their gene's median."
    )
    return pd.DataFrame(values, frame.index[genes], frame.columns[tumours], copy=False)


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
