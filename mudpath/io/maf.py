"""The columns that mudpath needs from mutation tables, whatever their dialect calls them."""

import re
from pathlib import PurePath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mudpath.errors import MudpathError
from mudpath.io import cells, columns
from mudpath.io.genes import gene_columns
from mudpath.io.table import Table
from mudpath.io.tumours import tumour_of
from mudpath.wording import examples

MUTATION_ASSESSOR = "MA:FIS"
_COHORT_LINE = re.compile(r"#\s*(?:sequenced_samples:|tumor\.aliquots\.submitter_id\s)(.*)")
_FILE_ENDING = re.compile(r"(\.(\w+_multianno|wxs|aliquot_\w+|maf|txt|tsv|csv|xlsx|gz))+$", re.I)
_PLACEHOLDERS = {"TUMOR", "TUMOUR", "Tumor", "tumor", "SAMPLE", "__UNKNOWN__"}
_FALLS_WITH_HARM = re.compile("provean|esm1b|fathmm(?!mkl|xf)")
_OPTIONAL = {
    "tumour": columns.TUMOUR,
    "region": columns.ANNOVAR_REGION,
    "chromosome": columns.CHROMOSOME,
    "position": columns.POSITION,
    "reference": columns.REFERENCE,
    "allele": columns.ALLELE,
    "other_allele": ["tumorseqallele1"],
    "filter": ["filter"],
    "cds": ["cdsposition"],
    "protein": ["proteinposition"],
    "protein_change": columns.PROTEIN_CHANGE,
    "impact": [columns.key(MUTATION_ASSESSOR)],
}


def read_rows(table: Table, impact_column: str | None) -> pa.Table:
    """Text columns named by role. Those that make up the gene's label are `gene0`, `gene1`..."""
    found = _columns_by_role(table)
    if impact_column is not None:
        found["impact"] = table.named(impact_column)
    rows = pa.table(table.read(list(found.values()))[0], names=list(found))
    if "tumour" not in found:
        rows = rows.append_column("tumour", pa.repeat(tumour_of_file(table.name), rows.num_rows))
    # Files joined end to end repeat their header.
    is_header = pc.equal(rows["class"], table.columns[found["class"]])
    return rows.filter(pc.invert(is_header)) if pc.any(is_header).as_py() else rows


def _columns_by_role(table: Table) -> dict[str, int]:
    if table.preamble and table.preamble[0][0].startswith("##fileformat=VCF"):
        raise MudpathError(f"{table.name} is a VCF. Annotate it first, with vcf2maf or ANNOVAR.")
    genes = gene_columns(table)
    if not genes:
        raise table.lacks("gene column, such as Hugo_Symbol")
    found = {role: c for role, names in _OPTIONAL.items() if (c := table.find(names)) is not None}
    found["class"] = table.require(columns.EFFECT, "class column, such as Variant_Classification")
    if table.keys[found["class"]] in columns.ANNOVAR_EXONIC:
        genes = genes[:1]  # Its other gene columns are other annotations, not IDs of this one.
    elif "tumour" not in found:
        raise table.lacks("tumour column, such as Tumor_Sample_Barcode")
    else:
        found.pop("region", None)
    return found | {f"gene{number}": column for number, column in enumerate(genes)}


def tumour_of_file(name: str) -> str:
    """For a file of one tumour that does not name it."""
    return _FILE_ENDING.sub("", PurePath(name).name)


def unnamed_tumours(table: Table, rows: pa.Table) -> list[str]:
    """Names that tell no tumour from another's: a caller's placeholder, or the file's own name."""
    if table.find(columns.TUMOUR) is None:
        return [tumour_of_file(table.name)]
    return [name for name in pc.unique(rows["tumour"]).to_pylist() if name in _PLACEHOLDERS]


def own_cohort(table: Table, rows: pa.Table) -> list[str]:
    """The sequenced tumours that cBioPortal and the GDC list above the header."""
    lists = (_COHORT_LINE.match("\t".join(row).strip()) for row in table.preamble)
    texts = (found[1].strip() for found in lists if found)
    parts = (re.split("\t" if "\t" in text else r"[\s,]+", text) for text in texts)
    names = [name for part in parts for name in map(str.strip, part) if name]
    found = cells.categories(rows["tumour"]).categories.tolist() if names else []
    if any(found) and not {*map(tumour_of, names)} & {*map(tumour_of, found)}:
        raise MudpathError(
            f"{table.name} lists {examples(names)} as sequenced above its header, but its rows "
            f"have {examples(found)}. Correct or remove that line; put tabs between names that "
            "hold spaces."
        )
    return names


def impact_scores(text: pa.ChunkedArray, column: str, source: str) -> np.ndarray:
    """Numbers that grow with harm, from numbers or text like `possibly_damaging(0.543)`."""
    encoded = pc.dictionary_encode(text.fill_null("")).combine_chunks()
    distinct = pc.replace_substring_regex(encoded.dictionary, r"^[^(]*\((.*)\)\s*$", r"\1")
    distinct = pc.replace_substring_regex(distinct, r"^(?i:unknown)$", "")
    lists = pc.split_pattern(distinct, ";")  # dbNSFP gives one score for each transcript.
    values = cells.numbers(lists.flatten(), lambda _: f"{source}, column {column!r}")
    if np.isinf(values).any():
        raise MudpathError(f"{source}, column {column!r}: a score is infinite. Write NA for it.")
    name = columns.key(column)
    if "rank" not in name:  # dbNSFP's rank scores all grow with harm.
        if _FALLS_WITH_HARM.search(name):
            raise MudpathError(
                f"{source}, column {column!r}: on this scale harmful mutations are negative. "
                "Name its rank score, or another column that grows with harm."
            )
        if "sift" in name:
            values = 1 - values
    worst = np.full(len(distinct), np.nan)
    np.fmax.at(worst, pc.list_parent_indices(lists).to_numpy(), values)
    return worst[encoded.indices.to_numpy()]


def coding_totals(rows: pa.Table) -> np.ndarray:
    """Each row's coding length in bases, from a position like `123/4500`; 0 where it has none."""
    totals = np.zeros(rows.num_rows)
    for role, bases in (("protein", 3), ("cds", 1)):
        if role in rows.column_names:
            text = cells.categories(pc.ascii_ltrim(rows[role], "0123456789-? "))
            found = (re.fullmatch("/([0-9]{1,9})", cell) for cell in text.categories.tolist())
            lengths = np.array([bases * int(m[1]) if m else 0 for m in found])[text.codes]
            totals = np.where(lengths > 0, lengths, totals)
    return totals
