"""Cohorts: TCGA from UCSC Xena, and cBioPortal's studies."""

import re
import shutil
import tarfile
from functools import partial
from pathlib import Path, PurePosixPath

from mudpath.errors import MudpathError
from mudpath.io.fetching.dataset import WHOLE, Dataset, table
from mudpath.io.fetching.download import Downloads

_XENA_COHORTS = (  # noqa: SIM905
    "ACC BLCA BRCA CESC CHOL COAD COADREAD DLBC ESCA GBM GBMLGG HNSC KICH KIRC KIRP LAML LGG LIHC "
    "LUAD LUNG LUSC MESO OV PAAD PCPG PRAD READ SARC SKCM STAD TGCT THCA THYM UCEC UCS UVM"
).split()
_GISTIC = "TCGA.{0}.sampleMap/Gistic2_CopyNumber_Gistic2_all_"
_XENA_PARTS = {
    "expression": ("TCGA.{0}.sampleMap/HiSeqV2.gz", table(r"TCGA-\S+")),
    "mutations": ("mc3/{0}_mc3.txt.gz", table("sample", "gene", "effect")),
    "cnv": (_GISTIC + "data_by_genes.gz", table(r"TCGA-\S+")),
    "clinical": ("TCGA.{0}.sampleMap/{0}_clinicalMatrix", table("sampleID")),
    "cnv-thresholded": (_GISTIC + "thresholded.by_genes.gz", table(r"TCGA-\S+")),
    "mutation-matrix": ("mc3_gene_level/{0}_mc3_gene_level.txt.gz", table(r"TCGA-\S+")),
}
_USUAL_PARTS = ("expression", "mutations", "cnv", "clinical")
_XENA_TERMS = (
    "TCGA data from UCSC Xena is open access. Credit TCGA and Xena, and do not try to identify "
    "participants."
)

_PORTAL_TERMS = (
    "cBioPortal's studies are under the Open Database License (attribution, share-alike) unless "
    "they say otherwise; TCGA studies also under the Broad GDAC's terms."
)
# The kinds of profile that can be each part, the best first.
_PROFILES = {
    "expression": ["MRNA_EXPRESSION/CONTINUOUS"],
    "mutations": ["MUTATION_EXTENDED/MAF"],
    "cnv": [
        f"COPY_NUMBER_ALTERATION/{kind}"
        for kind in ("LOG2-VALUE", "CONTINUOUS", "DISCRETE", "DISCRETE_LONG")
    ],
    "clinical": ["CLINICAL/SAMPLE_ATTRIBUTES"],
    "cnv-thresholded": [f"COPY_NUMBER_ALTERATION/{kind}" for kind in ("DISCRETE", "DISCRETE_LONG")],
}
_NOT_TUMOUR_GENES = re.compile("mirna|normal(?!i[sz])", re.IGNORECASE)
_SEQUENCED = "cases_sequenced.txt"
_DESCRIPTION_BYTES = 2**24

Fields = dict[str, str]


def xena(item: str) -> list[Dataset]:
    cohort, _, part = item.partition("/")
    cohort = cohort.upper()
    if cohort not in _XENA_COHORTS:
        raise MudpathError(
            f"Xena has no TCGA cohort {cohort!r}. Write xena:COHORT/PART, with one of "
            f"{', '.join(_XENA_COHORTS)}."
        )
    parts = [p for p in _XENA_PARTS if cohort != "LAML" or not p.startswith("mutation")]
    if part and part not in parts:
        raise MudpathError(f"xena:{cohort} has no part {part!r}. It has: {', '.join(parts)}.")
    return [
        Dataset(f"xena:{cohort}/{each}", _XENA_TERMS, partial(_xena_file, cohort, each))
        for each in ([part] if part else [p for p in parts if p in _USUAL_PARTS])
    ]


def _xena_file(cohort: str, part: str, downloads: Downloads) -> dict[str, Path]:
    path, start = _XENA_PARTS[part]
    url = f"https://tcga.xenahubs.net/download/{path.format(cohort)}"
    return {WHOLE: downloads.get(url, f"{cohort}_{part}.tsv{'.gz' * url.endswith('.gz')}", start)}


def cbioportal(item: str) -> list[Dataset]:
    study, _, part = item.partition("/")
    if not study or (part and part not in _PROFILES):
        raise MudpathError(
            "Write cbioportal:STUDY/PART, with a study's ID such as brca_tcga_pub and one of "
            f"{', '.join(_PROFILES)}."
        )
    build = partial(_portal_study, study)
    return [Dataset(f"cbioportal:{study}", _PORTAL_TERMS, build, part or None)]


def _portal_study(study: str, downloads: Downloads) -> dict[str, Path]:
    url = f"https://datahub.assets.cbioportal.org/{study}.tar.gz"
    path = downloads.get(url, f"{study}.tar.gz", rb"(?s).{257}ustar")
    try:
        with tarfile.open(path) as archive:
            return _unpack(archive, downloads.folder)
    except tarfile.TarError as error:
        raise MudpathError(f"{url} cannot be unpacked: {error}.") from error


def _unpack(archive: tarfile.TarFile, folder: Path) -> dict[str, Path]:
    """File names differ between studies and over time, so they come from the `meta_` files."""
    members, profiles, sequenced = {}, {}, ""
    for member in filter(tarfile.TarInfo.isfile, archive):
        path = PurePosixPath(member.name)
        members[path] = member
        if path.name == _SEQUENCED:
            sequenced = _fields(archive, member).get("case_list_ids", "")
        elif path.name.startswith("meta_"):
            fields = _fields(archive, member)
            profiles[path.parent / fields.get("data_filename", "")] = fields
    present = {path: fields for path, fields in profiles.items() if path in members}
    chosen = {part: best for part in _PROFILES if (best := _best(present, _PROFILES[part]))}
    if not chosen:
        raise MudpathError("The study has no mutations, expression, copy number or clinical data.")
    for path in sorted(set(chosen.values()), key=lambda path: members[path].offset):
        origin = archive.extractfile(members[path])
        assert origin is not None
        with (folder / _file_name(path)).open("wb") as target:
            # The cohort is whoever was sequenced, with or without a mutation.
            if path == chosen.get("mutations") and sequenced:
                target.write(f"#sequenced_samples: {' '.join(sequenced.split())}\n".encode())
            shutil.copyfileobj(origin, target)
    return {part: folder / _file_name(path) for part, path in chosen.items()}


def _file_name(member: PurePosixPath) -> str:
    return re.sub(r"[^\w.-]", "_", member.name)


def _fields(archive: tarfile.TarFile, member: tarfile.TarInfo) -> Fields:
    stream = archive.extractfile(member)
    assert stream is not None
    lines = stream.read(_DESCRIPTION_BYTES).decode("utf-8-sig", errors="replace").splitlines()
    return {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}


def _best(profiles: dict[PurePosixPath, Fields], kinds: list[str]) -> PurePosixPath | None:
    """The first of `kinds` that the study has; of several such, sequencing before arrays."""
    ranked = []
    for path, fields in profiles.items():
        kind = f"{fields.get('genetic_alteration_type')}/{fields.get('datatype')}"
        name = f"{fields.get('stable_id', '')} {path.name}"
        if kind in kinds and not _NOT_TUMOUR_GENES.search(name):
            ranked.append((kinds.index(kind), "seq_v2" not in name, "seq" not in name, path))
    return min(ranked)[-1] if ranked else None
