"""Where each call lies, in the genome and in its protein, from a mutation table's text."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mudpath.io import cells

_POSITION = r"^\s*(?P<number>\d+(?:\.\d+)?(?:[eE]\+?0?\d)?)\s*$"  # R writes 100000 as 1e+05.
_LOCATION = r"^\s*(?:g\.)?\w+:(?:g\.)?(?P<number>\d+)"
_UCSC_BUILDS = {"18": "36", "19": "37"}
# p.R175H, p.Arg175His, ANNOVAR's TP53:NM_000546:exon5:c.G524A:p.R175H, R175H, or VEP's 175/393.
_CODON = r"(?:p\.\(?|^)[A-Za-z*?-]*(?P<number>\d{1,6})(?:[^:\d][^:]*)?(?:,|$)"


def sites(rows: pa.Table) -> pd.DataFrame:
    """Each row's site as `Mutations.calls` has it, with `variant` and `transcript` if unplaced."""
    reference, allele = _text(rows, "reference"), _text(rows, "allele")
    is_unchanged = pc.or_(pc.equal(allele, reference), pc.equal(allele, ""))
    allele = pc.if_else(is_unchanged, _text(rows, "other_allele"), allele)
    position, chromosome = _numbers(rows, "position", _POSITION), _text(rows, "chromosome")
    if "location" in rows.column_names and (unplaced := position < 0).any():
        position = np.where(unplaced, _numbers(rows, "location", _LOCATION), position)
        stated = pc.replace_substring_regex(_text(rows, "location"), r"^(?:G\.)?(\w+):.*|.*", r"\1")
        chromosome = pc.if_else(pc.equal(chromosome, ""), stated, chromosome)
    # Where there is no position, a mutation's ID or its protein change still tells it from others.
    variant = _text(rows, "variant" if "variant" in rows.column_names else "protein_change")
    is_specific = pc.match_substring_regex(variant, r"\d")
    codon = _numbers(rows, "protein_change", _CODON)
    return pd.DataFrame(
        {
            "chromosome": chromosomes(chromosome),
            "position": position,
            "reference": cells.categories(reference),
            "allele": cells.categories(allele),
            "codon": np.where(codon < 0, _numbers(rows, "protein", _CODON), codon).astype(np.int32),
            "build": _builds(_text(rows, "build")),
            "variant": _where_unplaced(pc.if_else(is_specific, variant, ""), position),
            "transcript": _where_unplaced(_text(rows, "transcript"), position),
        }
    )


def chromosomes(text: pa.ChunkedArray) -> pd.Categorical:
    """1 to 22, X, Y and MT, however the file spells them."""
    column = cells.categories(text)
    names = (name.upper().removeprefix("CHR").lstrip("0") for name in column.categories)
    spelling = {"23": "X", "24": "Y", "M": "MT"}
    return cells.recoded(column.codes, [spelling.get(name, name) for name in names])


def _builds(text: pa.ChunkedArray) -> pd.Categorical:
    column = cells.categories(text)
    found = (re.match(r"\D*(3[678]|1[89])", name) for name in column.categories)
    names = [f"GRCh{_UCSC_BUILDS.get(match[1], match[1])}" if match else "" for match in found]
    return cells.recoded(column.codes, names)


def _where_unplaced(text: pa.ChunkedArray, position: np.ndarray) -> pd.Categorical:
    return cells.categories(pc.if_else(position < 0, text, ""))


def _text(rows: pa.Table, role: str) -> pa.ChunkedArray:
    if role not in rows.column_names:
        return pa.chunked_array([pa.repeat("", rows.num_rows)])
    return pc.ascii_upper(pc.ascii_trim_whitespace(rows[role].fill_null("")))


def _numbers(rows: pa.Table, role: str, pattern: str) -> np.ndarray:
    """The whole number that `pattern` finds in each cell, or -1."""
    if role not in rows.column_names:
        return np.full(rows.num_rows, -1)
    text = rows[role]
    if not pc.all(pc.ascii_is_decimal(text)).as_py():
        encoded = pc.dictionary_encode(text).combine_chunks()
        found = pc.struct_field(pc.extract_regex(encoded.dictionary, pattern), "number")
        text = found.take(encoded.indices)
    numbers = np.asarray(text.cast(pa.float64()).fill_null(-1))
    return np.where(numbers < 2**31, numbers, -1).astype(np.int64)
