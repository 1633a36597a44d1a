"""The input files of each size: real where there is a data folder, else simulated."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import mudpath
from bench.harness import Setting

GENES = 19_875
# Tumours, pathways and median burden. `paper` is BRCA with KEGG, and LUAD with C2.CP.
_MUTATION_SIZES = {"small": (36, 197, 48), "paper": (248, 197, 48), "large": (2480, 197, 48)}
_ACTIVITY_SIZES = {"small": (36, 1329, 50), "paper": (427, 1329, 240), "large": (4270, 1329, 240)}


@dataclass(frozen=True)
class Cohort:
    label: str
    files: dict[str, Path]
    """By the name of the keyword that takes each."""

    def only(self, *names: str) -> dict[str, Path]:
        return {name: self.files[name] for name in names if name in self.files}


@cache
def mutation_cohort(setting: Setting) -> Cohort:
    """For `collaborate`. A simulation has two subtypes, each of BRCA's average size at `paper`."""
    data = setting.data
    if data is None or setting.size == "large":
        cohort = _simulated(setting, "mutations", *_MUTATION_SIZES[setting.size])
        return Cohort(
            cohort.label, cohort.only("mutations", "pathways", "subtypes", "lengths", "network")
        )
    files = {
        "pathways": data / "pathways/kegg",
        "lengths": data / "genes/cds_lengths.tsv.gz",
        "gene_table": data / "genes/hgnc_complete_set.txt.gz",
    }
    if setting.size == "small":
        return Cohort(
            "CHOL, 36 tumours", {"mutations": data / "tcga/CHOL/mutations.maf.gz", **files}
        )
    brca = {"mutations": data / "brca/mutations.maf.gz", "subtypes": data / "brca/subtypes.tsv"}
    return Cohort("BRCA, 498 tumours", brca | files)


@cache
def activity_cohort(setting: Setting) -> Cohort:
    """For `fit`."""
    data, sizes = setting.data, _ACTIVITY_SIZES[setting.size]
    if data is None or setting.size == "large":
        cohort = _simulated(setting, "activity", *sizes)
        return Cohort(
            cohort.label, cohort.only("expression", "mutations", "cnv", "pathways", "cancer_genes")
        )
    name = "CHOL" if setting.size == "small" else "LUAD"
    files = {
        kind: data / f"tcga/{name}/{kind}.tsv.gz" for kind in ("expression", "mutations", "cnv")
    }
    files["pathways"] = data / "pathways/c2.cp.v6.2.symbols.gmt"
    files["cancer_genes"] = data / "genes/intogen_2020.tsv"
    return Cohort(f"{name}, {sizes[0]} tumours", files)


def _simulated(setting: Setting, job: str, tumours: int, pathways: int, burden: int) -> Cohort:
    folder = setting.scratch / f"{job}-{setting.size}"
    folder.mkdir()
    simulation = mudpath.simulate(tumours=tumours, genes=GENES, pathways=pathways, burden=burden)
    files = {}
    for name, write in simulation.files().items():
        files[Path(name).stem] = folder / name
        if job == "activity" or Path(name).stem not in ("expression", "cnv"):
            write(folder / name)
    return Cohort(f"simulated, {tumours:,} tumours", files)
