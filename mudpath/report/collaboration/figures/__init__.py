"""The figures that `mudpath.report` offers."""

from mudpath.report.collaboration.figures.enrichment import shared_pathways, top_enriched
from mudpath.report.collaboration.figures.graph import pathway_graph
from mudpath.report.collaboration.figures.groups import group_network, group_steps, pair_heat_map
from mudpath.report.collaboration.figures.oncoplots import oncoplot

__all__ = [
    "group_network",
    "group_steps",
    "oncoplot",
    "pair_heat_map",
    "pathway_graph",
    "shared_pathways",
    "top_enriched",
]
