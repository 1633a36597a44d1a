"""Which file of a cBioPortal study is which part, for a folder and for a download alike."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath
from typing import TypeVar

from mudpath.data.log import InputLog
from mudpath.io.files import File, plain_name

Fields = dict[str, str]
_Name = TypeVar("_Name", bound=PurePath)

_COPY_NUMBER = "COPY_NUMBER_ALTERATION/"
KINDS = {
    "expression": ["MRNA_EXPRESSION/CONTINUOUS"],
    "mutations": ["MUTATION_EXTENDED/MAF"],
    "cnv": [
        _COPY_NUMBER + kind for kind in ("LOG2-VALUE", "CONTINUOUS", "DISCRETE", "DISCRETE_LONG")
    ],
    "clinical": ["CLINICAL/SAMPLE_ATTRIBUTES"],
    "patients": ["CLINICAL/PATIENT_ATTRIBUTES"],
    "cnv-thresholded": [_COPY_NUMBER + kind for kind in ("DISCRETE", "DISCRETE_LONG")],
    "segments": [_COPY_NUMBER + "SEG"],
    "fusions": ["STRUCTURAL_VARIANT/SV", "FUSION/FUSION"],
    "panels": ["GENE_PANEL_MATRIX/GENE_PANEL_MATRIX"],
}
"""The kinds of profile that can be each part, the best first."""
SEQUENCED = "cases_sequenced.txt"

# For a folder that has lost its meta_ files.
_USUAL_NAMES = {
    r"data_mutations(_extended)?\.txt": KINDS["mutations"][0],
    r"data_(mrna|rna_seq|expression)(?!.*z_?scores).*\.txt": KINDS["expression"][0],
    r"data_(log2|linear)_?cna\.txt": KINDS["cnv"][0],
    r"data_cna\.txt": KINDS["cnv-thresholded"][0],
    r".*data_cna.*\.seg": KINDS["segments"][0],
    r"data_clinical(_sample)?\.txt": KINDS["clinical"][0],
    r"data_clinical_patient\.txt": KINDS["patients"][0],
    r"data_sv\.txt": KINDS["fusions"][0],
    r"data_fusions\.txt": KINDS["fusions"][1],
    r"data_gene_(panel_)?matrix\.txt": KINDS["panels"][0],
}
_NOT_WANTED = re.compile("mirna|normal(?!i[sz])|uncalled|archive", re.IGNORECASE)
_MEASURES = ("tpm", "seq_v2|rsem", "[fr]pkm|cpm", "seq")


def study_parts(folder: Path) -> dict[str, Path]:
    """The file of each part of `KINDS` that the study has, and of `sequenced`, its case list.

    A folder that is no study has none.
    """
    if not folder.is_dir():
        return {}
    files = {plain_name(path.name).name: path for path in sorted(folder.iterdir())}
    profiles = {
        path: dict(zip(("genetic_alteration_type", "datatype"), kind.split("/"), strict=True))
        for name, path in files.items()
        for pattern, kind in _USUAL_NAMES.items()
        if re.fullmatch(pattern, name, re.IGNORECASE)
    }
    for name, path in files.items():
        if "meta_" in name and name.endswith(".txt") and path.is_file():
            fields = fields_of(File(str(path), path, InputLog()).lines())
            if described := files.get(fields.get("data_filename", "")):
                profiles[described] = fields
    parts = choose_parts(profiles)
    listed = sorted(folder.glob(f"case_lists/{SEQUENCED}*"))
    return parts | {"sequenced": listed[0]} if parts and listed else parts


def companions(path: Path) -> list[Path]:
    """The files of its study that are read with this one: patients, and panels."""
    parts = study_parts(path.parent) if path.name.startswith("data_") else {}
    found = {parts[part] for part in ("clinical", "patients", "panels") if part in parts}
    return sorted({*found, *path.parent.glob("data_gene_panel_*")} - {path}) if found else []


def fields_of(lines: Iterable[str]) -> Fields:
    """The `key: value` lines of a meta_ file or a case list."""
    return {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}


def choose_parts(profiles: Mapping[_Name, Fields]) -> dict[str, _Name]:
    """Of several files of one kind: normalised RNA-seq, then its raw counts, then arrays."""
    parts = {}
    for part, kinds in KINDS.items():
        ranked = []
        for path, fields in profiles.items():
            kind = f"{fields.get('genetic_alteration_type')}/{fields.get('datatype')}"
            name = f"{fields.get('stable_id', '')} {path.name}".lower()
            if kind in kinds and not _NOT_WANTED.search(name):
                measure = [not re.search(pattern, name) for pattern in _MEASURES]
                rank = (len(path.parts), kinds.index(kind), "seq" not in name, "count" in name)
                ranked.append((*rank, measure, "supp" in name, len(path.name), path))
        if ranked:
            parts[part] = min(ranked)[-1]
    return parts
