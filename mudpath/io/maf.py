"""The columns that mudpath needs from mutation tables, whatever their dialect calls them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.io import cells, columns
from mudpath.io.files import plain_name
from mudpath.io.gene_labels import gene_columns
from mudpath.io.patients import find_patients, is_default_entry
from mudpath.io.table import Table
from mudpath.io.tumours import tumour_of
from mudpath.wording import examples

MUTATION_ASSESSOR = "MA:FIS"
_COHORT_LINE = re.compile(r"#\s*(?:sequenced_samples:|tumor\.aliquots\.submitter_id\s)(.*)")
_FILE_ENDING = re.compile(
    r"(\.(\w+_multianno|wxs|aliquot_\w+|maf|txt|tsv|csv|xlsx|gz|bgz|[vb]cf|vep|ann|snpeff|somatic"
    r"|filtered|annotated|mutect2?|strelka2?|seg|cns|call|pass|hc)"
    r"|[._-](somatic_)?(snv|snp|indel)s?(_vep|_snpeff)?)+$",
    re.IGNORECASE,
)
_LIKE_TUMOUR = re.compile("sample|patient|barcode|donor|specimen|^case|^tumou?r(id|name)?$")
_GENOTYPE = re.compile(r"[\d.][/|][\d.](:.*)?")
PLACEHOLDERS = {"TUMOR", "TUMOUR", "Tumor", "tumor", "SAMPLE", "__UNKNOWN__"}
_FALLS_WITH_HARM = re.compile("provean|esm1b|fathmm(?!mkl|xf)")
_FOR_UNPLACED = ("location", "variant", "transcript")
_ONE_ROW = ("chromosome", "position", "reference", "allele", "gene0", *_FOR_UNPLACED)
_OPTIONAL = {
    "tumour": columns.TUMOUR,
    "region": columns.ANNOVAR_REGION,
    "chromosome": columns.CHROMOSOME,
    "position": columns.POSITION,
    "reference": columns.REFERENCE,
    "allele": columns.ALLELE,
    "other_allele": ["tumorseqallele1"],
    "location": columns.LOCATION,
    "build": columns.BUILD,
    "variant": columns.VARIANT,
    "transcript": columns.TRANSCRIPT,
    "status": columns.STATUS,
    "validation": ["validationstatus"],
    "filter": columns.FILTER,
    "is_default": columns.IS_DEFAULT,
    "sample_number": columns.SAMPLE_NUMBER,
    "extra": ["extra"],
    "cds": ["cdsposition"],
    "protein": ["proteinposition"],
    "protein_change": columns.PROTEIN_CHANGE,
    "impact": [columns.key(MUTATION_ASSESSOR)],
}


def read_rows(
    table: Table, impact_column: str | None, patient_column: str | None, log: InputLog
) -> pa.Table:
    """Text columns named by role. Those that make up the gene's label are `gene0`, `gene1`..."""
    found = _columns_by_role(table)
    if impact_column is not None:
        found["impact"] = table.named(impact_column)
    if (patient := find_patients(table, patient_column)) is not None:
        found["patient"] = patient
    rows = pa.table(table.read(list(found.values()))[0], names=list(found))
    # Files joined end to end repeat their header.
    is_header = pc.equal(rows["class"], table.columns[found["class"]])
    rows = rows.filter(pc.invert(is_header)) if pc.any(is_header).as_py() else rows
    rows = _with_extras(rows) if "extra" in found else rows
    if "tumour" not in rows.column_names:
        _require_one_tumour(table, rows)
        name = tumour_of_file(table.name)
        log.record(table.name, "tumour", [name], "renamed", "after its file")
        log.remark("A file without a tumour column is one tumour, called after the file.")
        rows = rows.append_column("tumour", pa.repeat(name, rows.num_rows))
    if "is_default" in found:
        rows = rows.filter(is_default_entry(rows["is_default"], table.name, log))
    if "sample_number" in found:
        rows = _by_sample_number(rows, log)
    return _without_normal(rows, log) if is_vep(table) else rows


def is_vep(table: Table) -> bool:
    return "uploadedvariation" in table.keys


def has_calls(table: Table) -> bool:
    needed = (columns.EFFECT, columns.GENE)
    return all(map(table.find_all, needed)) and (
        table.find(columns.TUMOUR) is not None or _may_be_one_tumour(table)
    )


def _may_be_one_tumour(table: Table) -> bool:
    is_annovar = table.find(columns.ANNOVAR_EXONIC) is not None
    return is_annovar or is_vep(table) or table.choices.get("tumours") == "files"


def _columns_by_role(table: Table) -> dict[str, int]:
    genes = gene_columns(table)
    if not genes:
        raise table.lacks("gene column, such as Hugo_Symbol", "gene")
    roles = dict(_OPTIONAL)
    if table.find(columns.POSITION) is not None and not is_vep(table):
        roles = {role: names for role, names in roles.items() if role not in _FOR_UNPLACED}
    if table.choices.get("tumours") == "files":
        del roles["tumour"]
    found = {role: c for role, names in roles.items() if (c := table.find(names)) is not None}
    what = "class column, such as Variant_Classification"
    found["class"] = table.require(columns.EFFECT, what, "class")
    if table.keys[found["class"]] in columns.ANNOVAR_EXONIC:
        genes = genes[:1]  # Its other gene columns are other annotations, not IDs of this one.
    else:
        found.pop("region", None)
    if "tumour" not in found and not _may_be_one_tumour(table):
        raise MudpathError(
            f"{table.lacks('tumour column, such as Tumor_Sample_Barcode', 'tumour')} If each file "
            f"is one tumour, add {table.choices.option('tumours', 'files')}."
        )
    return found | {f"gene{number}": column for number, column in enumerate(genes)}


def _with_extras(rows: pa.Table) -> pa.Table:
    """VEP's default table packs the symbol and the sample into one column of KEY=value pairs."""
    for role, name in (("gene9", "SYMBOL"), ("tumour", "IND"), ("status", "ZYG")):
        found = pc.extract_regex(rows["extra"], f"(?:^|;){name}=(?P<value>[^;]*)")
        if role not in rows.column_names and found.null_count < len(found):
            rows = rows.add_column(0, role, pc.struct_field(found, "value").fill_null(""))
    return rows


def _require_one_tumour(table: Table, rows: pa.Table) -> None:
    if table.choices.get("tumours") == "files":
        return
    samples = [
        table.columns[column]
        for column, name in enumerate(table.keys)
        if _LIKE_TUMOUR.search(name) and len(set(table.strings(column)[0])) > 1
    ]
    site = [role for role in _ONE_ROW if role in rows.column_names]
    is_placed = {"position", "location"}.intersection(site)
    if samples:
        sign = f"its column {samples[0]!r} has several values"
    elif table.sample and sum(bool(_GENOTYPE.fullmatch(cell)) for cell in table.sample[0]) > 2:
        sign = "it has the genotypes of several samples"
    elif is_placed and rows.group_by(site).aggregate([]).num_rows < rows.num_rows:
        sign = "it lists a variant more than once"
    else:
        return
    raise MudpathError(
        f"{table.name} has no tumour column, and seems not to be of one tumour: {sign}. Name the "
        f"column with {table.choices.option('tumour')}, or add "
        f"{table.choices.option('tumours', 'files')} if it is one."
    )


def _by_sample_number(rows: pa.Table, log: InputLog) -> pa.Table:
    pairs = rows.group_by(["tumour", "sample_number"]).aggregate([])
    if len(pc.unique(pairs["tumour"])) == pairs.num_rows:
        return rows
    log.remark("Different samples share a name, so all go by their COSMIC IDs.")
    return rows.drop_columns("tumour").append_column("tumour", rows["sample_number"])


def _without_normal(rows: pa.Table, log: InputLog) -> pa.Table:
    """VEP lists the normal of a pair as an individual. What it has is inherited."""
    is_normal = pc.equal(pc.utf8_upper(rows["tumour"]), "NORMAL")
    if not pc.any(is_normal).as_py():
        return rows
    status = rows["status"] if "status" in rows.column_names else pa.repeat("", rows.num_rows)
    has_it = pc.and_(is_normal, pc.not_equal(status, "HOMREF"))
    inherited = pc.is_in(rows["location"], rows["location"].filter(has_it).combine_chunks())
    rows = rows.select([role for role in rows.column_names if role != "status"])
    log.remark("Took the variants of NORMAL for germline.")
    rows = rows.append_column("status", pc.if_else(inherited, "Germline", status))
    return rows.filter(pc.invert(is_normal))


def tumour_of_file(name: str) -> str:
    """For a file of one tumour that does not name it."""
    return _FILE_ENDING.sub("", plain_name(name).name)


def ending_of_file(name: str) -> str:
    return plain_name(name).name.removeprefix(tumour_of_file(name))


def unnamed_tumours(table: Table, rows: pa.Table) -> list[str]:
    """Names that tell no tumour from another's: a caller's placeholder, or the file's own name."""
    stand_ins = {*PLACEHOLDERS, *table.stand_ins}
    if table.find(columns.TUMOUR) is None or table.choices.get("tumours"):
        stand_ins.add(tumour_of_file(table.name))
    names = {*pc.unique(rows["tumour"]).to_pylist(), *table.sequenced}
    return sorted(names & stand_ins)


def are_parts_of_one_tumour(first: str, second: str, tumour: str) -> bool:
    """Files such as `T1.snvs.vcf` and `T1.indels.vcf`, side by side."""
    return tumour not in PLACEHOLDERS and plain_name(first).parent == plain_name(second).parent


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
    return [*names, *table.sequenced]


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
