"""Reference data: pathways, gene names, coding lengths, positions and cancer genes."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.io.fetching.dataset import GENE_SETS, WHOLE, Dataset, table
from mudpath.io.fetching.download import ZIP, Downloads, NotServed
from mudpath.io.files import File
from mudpath.io.output import write_table

CURRENT = "current"
"""The version of what a source serves today. The cache keeps it until it is refreshed."""
_REFGENE_HEADER = [
    *("bin", "name", "chromosome", "strand", "start", "end", "cdsStart", "cdsEnd", "exonCount"),
    *("exonStarts", "exonEnds", "score", "gene", "cdsStartStat", "cdsEndStat", "exonFrames"),
]
_KEGG_PAUSE = 0.35  # KEGG allows three requests a second.


def kegg(version: str, downloads: Downloads) -> Path:
    downloads.pause = _KEGG_PAUSE
    listing = downloads.get(
        "https://rest.kegg.jp/list/pathway/hsa", "maps.txt", rb"(path:)?hsa\d{5}\t", quietly=True
    )
    maps = re.findall(r"(?m)^(?:path:)?(hsa\d{5})\t", listing.read_text("utf-8", "replace"))
    absent = []
    for done, name in enumerate(maps):
        downloads.progress("Downloading KEGG's maps", done, len(maps))
        url = f"https://rest.kegg.jp/get/{name}/kgml"
        try:
            downloads.get(url, f"kegg/{name}.xml", rb"(?s).*<pathway .*</pathway>", quietly=True)
        except NotServed:
            absent.append(name)
            downloads.records.append({"url": url, "absent": True})
    # KEGG lists the odd map that has no KGML. Many such mean that the service is failing.
    if len(absent) > len(maps) / 10:
        raise MudpathError(f"KEGG served no KGML for {len(absent)} of its {len(maps)} human maps.")
    return downloads.folder / "kegg"


def wikipathways(kind: str, version: str, downloads: Downloads) -> Path:
    if version == CURRENT:
        pattern = rb"wikipathways-(\d{8})-gmt-Homo_sapiens\.gmt"
        url = "https://data.wikipathways.org/current/gmt/"
        index = downloads.get(url, "index.html", rb"(?s).*" + pattern)
        version = re.findall(pattern, index.read_bytes())[0].decode()
    suffix, start = ("gmt", GENE_SETS) if kind == "gmt" else ("zip", ZIP)
    name = f"wikipathways-{version}-{kind}-Homo_sapiens.{suffix}"
    return downloads.get(f"https://data.wikipathways.org/{version}/{kind}/{name}", name, start)


def reactome_pathways(version: str, downloads: Downloads) -> Path:
    url = f"https://download.reactome.org/{version}/ReactomePathways.gmt.zip"
    return downloads.unzip(url, ".gmt")


def reactome_network(version: str, downloads: Downloads) -> Path:
    """The functional interactions that were curated, not predicted."""
    name = f"FIsInGene_{version}_with_annotations.txt"
    path = downloads.unzip(f"https://reactome.org/download/tools/ReactomeFIs/{name}.zip", ".txt")
    edges = _columns(path, ["Gene1", "Gene2", "Annotation"])
    curated = edges.loc[edges["Annotation"] != "predicted", ["Gene1", "Gene2"]]
    return _written(curated, downloads.folder / "reactome_network.tsv")


def msigdb(collection: str, version: str, downloads: Downloads) -> Path:
    name = f"{collection}.v{version}.symbols.gmt"
    url = f"https://data.broadinstitute.org/gsea-msigdb/msigdb/release/{version}/{name}"
    return downloads.get(url, name, GENE_SETS)


def hgnc(version: str, downloads: Downloads) -> Path:
    path = f"archive/archive/monthly/tsv/hgnc_complete_set_{version}.txt"
    if version == CURRENT:
        path = "tsv/tsv/hgnc_complete_set.txt"
    url = f"https://storage.googleapis.com/public-download-files/hgnc/{path}"
    return downloads.get(url, Path(path).name, table("hgnc_id", "symbol"))


def mane(version: str, downloads: Downloads) -> Path:
    """The coding bases of each gene's MANE Select transcript, stop codon included."""
    release = f"https://ftp.ncbi.nlm.nih.gov/refseq/MANE/MANE_human/release_{version}"
    stem, wanted = f"{release}/MANE.GRCh38.v{version}", ["symbol", "RefSeq_prot", "MANE_status"]
    summary = downloads.get(f"{stem}.summary.txt.gz", "summary.txt.gz", table(*wanted))
    proteins = downloads.get(f"{stem}.refseq_protein.faa.gz", "proteins.faa.gz", rb">\S")
    residues: Counter[str] = Counter()
    for line in File(proteins.name, proteins, InputLog()).lines():
        if line.startswith(">"):
            protein = line.split()[0][1:]
        else:
            residues[protein] += len(line.strip())
    genes = _columns(summary, wanted)
    genes = genes[(genes["MANE_status"] == "MANE Select") & genes["RefSeq_prot"].isin(residues)]
    if genes.empty:
        raise MudpathError(f"The summary and the proteins of {release} have nothing in common.")
    lengths = {"gene": genes["symbol"], "length": 3 * (genes["RefSeq_prot"].map(residues) + 1)}
    return _written(pd.DataFrame(lengths), downloads.folder / "mane_lengths.tsv")


def intogen(version: str, downloads: Downloads) -> Path:
    url = f"https://www.intogen.org/download?file=IntOGen-Drivers-{version}.zip"
    return downloads.unzip(url, "Compendium_Cancer_Genes.tsv")


def ucsc(build: str, version: str, downloads: Downloads) -> Path:
    """Each coding RefSeq transcript's span, counted from 1. The reader keeps a gene's longest."""
    url = f"https://hgdownload.soe.ucsc.edu/goldenPath/{build}/database/refGene.txt.gz"
    path = downloads.get(url, "refGene.txt.gz", rb"\d+\t[NX][MR]_\d+\S*\tchr")
    spans = _columns(path, ["name", "chromosome", "start", "end", "gene"], _REFGENE_HEADER)
    spans = spans[spans["name"].str.startswith("NM_")]
    spans = spans.assign(start=pd.to_numeric(spans["start"], errors="coerce") + 1)
    positions = spans[["gene", "chromosome", "start", "end"]].drop_duplicates()
    return _written(positions, downloads.folder / f"positions_{build}.tsv")


def _columns(path: Path, names: list[str], header: list[str] | None = None) -> pd.DataFrame:
    """`header` is for a file that has none."""
    try:
        with File(path.name, path, InputLog()).open() as stream:
            return pd.read_csv(
                stream, sep="\t", names=header, usecols=names, dtype=str, na_filter=False
            )
    except ValueError as error:
        raise MudpathError(f"{path.name} is not laid out as it used to be: {error}") from error


def _written(frame: pd.DataFrame, path: Path) -> Path:
    write_table(frame, path)
    return path


_KEGG_TERMS = (
    "KEGG's API is for academic users at academic institutions only; others need a licence from "
    "Pathway Solutions. Do not redistribute the maps."
)
_NETWORK_TERMS = "Reactome's functional interactions hold KEGG content. Do not redistribute them."
_MSIGDB_TERMS = (
    "MSigDB is under CC BY 4.0, except its KEGG_MEDICUS sets (CC BY-SA 4.0) and its older KEGG and "
    "BioCarta sets, which their owners restrict."
)
_UCSC_TERMS = "RefSeq genes come from NCBI, through the UCSC Genome Browser. Cite both."
_MANE_TERMS = "MANE comes from NCBI and EMBL-EBI; see their data policies, and cite MANE."

# By item, the default one first: its default version, its terms and its download.
_Items = dict[str, tuple[str, str, Callable[[str, Downloads], Path]]]
_ITEMS: dict[str, _Items] = {
    "kegg": {"hsa": (CURRENT, _KEGG_TERMS, kegg)},
    "wikipathways": {
        kind: (CURRENT, "WikiPathways is under CC0.", partial(wikipathways, kind))
        for kind in ("gpml", "gmt")
    },
    "reactome": {
        "pathways": ("97", "Reactome's pathways are under CC0.", reactome_pathways),
        "network": ("04142025", _NETWORK_TERMS, reactome_network),
    },
    "hgnc": {"genes": (CURRENT, "HGNC's data is under CC0.", hgnc)},
    "mane": {"lengths": ("1.5", _MANE_TERMS, mane)},
    "ucsc": {build: (CURRENT, _UCSC_TERMS, partial(ucsc, build)) for build in ("hg38", "hg19")},
    "intogen": {"drivers": ("20240920", "IntOGen's drivers are under CC0.", intogen)},
}


def reference(source: str, item: str, version: str) -> Dataset:
    if source == "msigdb":
        item = item.lower() + ".all" * ("." not in item)
        if not re.fullmatch(r"(h|c\d)(\.\w+)+", item):
            raise MudpathError("Name a collection of MSigDB, as in msigdb:c2.cp or msigdb:c6.")
        items: _Items = {item: ("2026.1.Hs", _MSIGDB_TERMS, partial(msigdb, item))}
    else:
        items = _ITEMS[source]
    if source == "ucsc" and not item:
        raise MudpathError("Name the segments' genome build: ucsc:hg19 or ucsc:hg38.")
    item = item or next(iter(items))
    if item not in items:
        raise MudpathError(f"{source} has no {item!r}. It has: {', '.join(items)}.")
    usual, terms, download = items[item]
    version = version or usual
    name = f"{source}:{item}" + f"@{version}" * (version != CURRENT)
    return Dataset(name, terms, lambda downloads: {WHOLE: download(version, downloads)})
