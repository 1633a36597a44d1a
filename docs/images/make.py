"""Draw the walk-through's images from the demo's cohort: `python docs/images/make.py`."""

from pathlib import Path

import mudpath
from mudpath.report import top_enriched, top_models, tumour_profile
from mudpath.report.figures.export import png

DPI = 130


def main() -> None:
    cohort = mudpath.simulate()
    shared = {"mutations": cohort.mutations, "samples": cohort.subtypes}
    groups = mudpath.collaborate(
        pathways=cohort.gene_sets,
        subtypes=cohort.subtypes,
        lengths=cohort.lengths,
        network=cohort.network,
        **shared,
    )
    shared["cnv"] = cohort.copy_number
    models = mudpath.fit(
        cohort.expression, pathways=cohort.gene_sets, cancer_genes=cohort.cancer_genes, **shared
    )
    predictions = mudpath.predict(models, **shared)
    contrast = mudpath.contrast(models, subtypes=cohort.subtypes, between=["A", "B"], **shared)
    figures = {
        "steps": groups.figures["steps"],
        "oncoplot": groups.figures["oncoplot A"],
        "enrichment": top_enriched(groups, top=6),
        "graph": groups.figures["graph PATHWAY_07"],
        "models": top_models(models, top=8),
        "model": models.figures["model PATHWAY_51"],
        "tumour": tumour_profile(predictions, "T003"),
        "volcano": contrast.figures["volcano"],
    }
    for name, figure in figures.items():
        Path(__file__).with_name(f"{name}.png").write_bytes(png(figure, DPI))


if __name__ == "__main__":
    main()
