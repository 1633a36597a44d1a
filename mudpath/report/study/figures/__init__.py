"""The figures that `mudpath.report` offers."""

from mudpath.report.study.figures.clinical import comparison_map
from mudpath.report.study.figures.drivers import cohort_groups, gene_map, pathway_map
from mudpath.report.study.figures.fits import (
    against_size,
    cohort_heat_map,
    novel_candidates,
    predictability,
)

__all__ = [
    "against_size",
    "cohort_groups",
    "cohort_heat_map",
    "comparison_map",
    "gene_map",
    "novel_candidates",
    "pathway_map",
    "predictability",
]
