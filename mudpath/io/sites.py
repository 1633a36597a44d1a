"""Where each call lies, in the genome and in its protein, from a mutation table's text."""

import re
import string
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mudpath.io import cells

_POSITION = r"^\s*(?P<number>\d+(?:\.\d+)?(?:[eE]\+?0?\d)?)\s*$"  # R writes 100000 as 1e+05.
_LOCATION = r"^\s*(?:g\.)?\w+:(?:g\.)?(?P<number>\d+)"
# p.R175H, p.Arg175His, ANNOVAR's TP53:NM_000546:exon5:c.G524A:p.R175H, R175H, or VEP's 175/393.
_CODON = r"(?:p\.\(?|^)[A-Za-z*?-]*(?P<number>\d{1,6})(?:[^:\d][^:]*)?(?:,|$)"
_AROUND_CODON = string.ascii_letters + ".*="
_UCSC_BUILDS = {"18": "36", "19": "37"}


def sites(rows: pa.Table) -> pd.DataFrame:
    """Each row's site as `Mutations.calls` has it, with `variant` and `transcript` if unplaced."""
    position = _numbers(rows, "position", _POSITION)
    if "location" in rows.column_names and (position < 0).any():
        position = np.where(position < 0, _numbers(rows, "location", _LOCATION), position)
        stated = pc.replace_substring_regex(rows["location"], r"^(?:g\.)?(\w+):.*|.*", r"\1")
        rows = _with_gaps_filled(rows, "chromosome", stated)
    if {"allele", "other_allele", "reference"} <= {*rows.column_names}:
        # A MAF gives both of the tumour's alleles, in either order.
        is_unchanged = pc.equal(pc.ascii_upper(rows["allele"]), pc.ascii_upper(rows["reference"]))
        alleles = pc.if_else(is_unchanged, "", rows["allele"])
        rows = rows.drop_columns("allele").append_column("allele", alleles)
    if "other_allele" in rows.column_names:
        rows = _with_gaps_filled(rows, "allele", rows["other_allele"])
    codon = _numbers(rows, "protein_change", _CODON, _AROUND_CODON)
    if (codon < 0).any():
        codon = np.where(codon < 0, _numbers(rows, "protein", _CODON), codon)
    # Where there is no position, a mutation's ID or its protein change still tells it from others.
    unplaced = rows if (position < 0).any() else rows.select([])
    variant = "variant" if "variant" in rows.column_names else "protein_change"
    return pd.DataFrame(
        {
            "chromosome": _names(rows, "chromosome", chromosome_name),
            "position": position,
            "reference": _names(rows, "reference", str.upper),
            "allele": _names(rows, "allele", str.upper),
            "codon": codon.astype(np.int32),
            "build": _names(rows, "build", _build_name),
            "variant": _names(unplaced, variant, lambda name: name * bool(re.search(r"\d", name))),
            "transcript": _names(unplaced, "transcript", str),
        },
        copy=False,
    )


def chromosome_name(name: str) -> str:
    """1 to 22, X, Y or MT, however the file spells it."""
    name = name.upper().removeprefix("CHR").removesuffix(".0").lstrip("0")
    return {"23": "X", "24": "Y", "M": "MT"}.get(name, name)


def _build_name(name: str) -> str:
    match = re.match(r"\D*(3[678]|1[89])", name)
    return f"GRCh{_UCSC_BUILDS.get(match[1], match[1])}" if match else ""


def _with_gaps_filled(rows: pa.Table, role: str, others: pa.ChunkedArray) -> pa.Table:
    if role in rows.column_names:
        others = pc.if_else(pc.equal(rows[role].fill_null(""), ""), others, rows[role])
        rows = rows.drop_columns(role)
    return rows.append_column(role, others)


def _names(rows: pa.Table, role: str, spelling: Callable[[str], str]) -> pd.Categorical:
    if role not in rows.column_names:
        return cells.recoded(np.zeros(rows.num_rows, np.int8), [""])
    column = cells.categories(rows[role])
    return cells.recoded(column.codes, list(map(spelling, column.categories.tolist())))


def _numbers(rows: pa.Table, role: str, pattern: str, padding: str = " ") -> np.ndarray:
    """The whole number that `pattern` finds in each cell, or -1. Most are one within `padding`."""
    numbers = np.full(rows.num_rows, -1.0)
    if role in rows.column_names:
        text = rows[role].fill_null("")
        trimmed = pc.ascii_trim(text, padding)
        is_plain = np.asarray(pc.ascii_is_decimal(trimmed), dtype=bool)
        numbers[is_plain] = trimmed.filter(is_plain).cast(pa.float64())
        others = pc.dictionary_encode(text.filter(~is_plain)).combine_chunks()
        ungrouped = pc.replace_substring_regex(others.dictionary, r"[,\x{a0}](\d\d\d)", r"\1")
        found = pc.struct_field(pc.extract_regex(ungrouped, pattern), "number")
        numbers[~is_plain] = found.cast(pa.float64()).fill_null(-1).take(others.indices)
    return np.where(numbers < 2**31, numbers, -1).astype(np.int64)
