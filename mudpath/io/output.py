"""Results become files: tables as TSV, and a run's files into their folder all at once."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mudpath.io.publishing import Writer, check_destination, publish

__all__ = ["Writer", "check_destination", "publish", "write_table"]

FORMULA = r"'*\s*[=+\-@]"
"""How a cell starts that gets a leading apostrophe, which the readers take off again."""

_CELLS_AT_ONCE = 4_000_000


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write TSV without the index. Floats keep every digit, and missing values are blank."""
    step = max(1, _CELLS_AT_ONCE // max(1, frame.shape[1]))
    with path.open("wb") as stream:
        header = _harmless(pa.array([str(name) for name in frame.columns], pa.string()))
        stream.write(("\t".join(header.to_pylist()) + "\n").encode())
        for start in range(0, len(frame), step):
            cells = [_cells(column) for _, column in frame.iloc[start : start + step].items()]
            rows = pc.binary_join_element_wise(*cells, "\t", null_handling="replace")
            text = pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "\n")
            stream.write(text[0].as_buffer())
            stream.write(b"\n")


def _cells(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        return pa.array(column.to_numpy(), from_pandas=True).cast(pa.string())
    if column.dtype == object:  # Factorising would take 1, 1.0 and True for one value.
        codes, values = np.arange(len(column)), column.tolist()
        absent = column.isna().to_numpy()
    else:
        codes, distinct = pd.factorize(column)
        values, absent = distinct.tolist(), codes < 0
    texts = pa.array([str(value) for value in values], pa.string())
    is_number = pa.array([isinstance(v, int | float | np.number) for v in values], pa.bool_())
    return pc.if_else(is_number, texts, _harmless(texts)).take(pa.array(codes, mask=absent))


def _harmless(texts: pa.Array) -> pa.Array:
    """Text that no spreadsheet takes for a formula, and no reader for a delimiter."""
    texts = pc.replace_substring_regex(texts, f"^({FORMULA})", r"'\1")
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, '["\t\r\n]'), quoted, texts)
