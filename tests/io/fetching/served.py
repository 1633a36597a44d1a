"""Small files in the sources' formats."""

import gzip
import io
import tarfile
import zipfile

GMT = b"SET_A\thttp://a\tTP53\tKRAS\tEGFR\nSET_B\thttp://b\tMYC\tMAX\tMXD1\n"
HALLMARKS = (
    "data.broadinstitute.org/gsea-msigdb/msigdb/release/2026.1.Hs/h.all.v2026.1.Hs.symbols.gmt"
)
XENA = "tcga.xenahubs.net/download/"
XENA_ROUTES = {
    "expression": XENA + "TCGA.UVM.sampleMap/HiSeqV2.gz",
    "mutations": XENA + "mc3/UVM_mc3.txt.gz",
    "cnv": XENA + "TCGA.UVM.sampleMap/Gistic2_CopyNumber_Gistic2_all_data_by_genes.gz",
    "clinical": XENA + "TCGA.UVM.sampleMap/UVM_clinicalMatrix",
}
KEGG_LIST = "rest.kegg.jp/list/pathway/hsa"


def kgml(number):
    return (
        f'<?xml version="1.0"?>\n<pathway name="path:hsa{number}" org="hsa" number="{number}" '
        'title="A map"><entry id="1" name="hsa:7157" type="gene"/>'
        '<entry id="2" name="hsa:4193" type="gene"/>'
        '<relation entry1="1" entry2="2" type="PPrel"/></pathway>\n'
    ).encode()


def kegg_routes(numbers):
    listing = "".join(f"hsa{number}\tA map - Homo sapiens (human)\n" for number in numbers)
    return {KEGG_LIST: listing.encode()} | {
        f"rest.kegg.jp/get/hsa{number}/kgml": kgml(number) for number in numbers
    }


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, body in members.items():
            archive.writestr(name, body)
    return content.getvalue()


def tarred(members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


def xena_routes(simulation):
    """A simulated cohort as Xena would serve it."""
    barcodes = {
        name: f"TCGA-AB-{number:04}-01" for number, name in enumerate(simulation.expression)
    }
    calls = simulation.mutations.set_axis(["gene", "sample", "effect"], axis=1)
    tables = {
        "expression": simulation.expression.rename(columns=barcodes).reset_index(names="sample"),
        "cnv": simulation.copy_number.rename(columns=barcodes).reset_index(names="Gene Symbol"),
        "mutations": calls.replace({"sample": barcodes})[["sample", "gene", "effect"]],
        "clinical": simulation.subtypes.replace(barcodes).rename(columns={"sample": "sampleID"}),
    }
    texts = {part: table.to_csv(sep="\t", index=False).encode() for part, table in tables.items()}
    return {
        route: gzip.compress(texts[part]) if route.endswith(".gz") else texts[part]
        for part, route in XENA_ROUTES.items()
    }
