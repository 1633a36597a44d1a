"""The figures that `mudpath.report` offers."""

from mudpath.report.collaboration.figures.drivers import driver_oncoplot, interaction_map
from mudpath.report.collaboration.figures.enrichment import shared_pathways, top_enriched
from mudpath.report.collaboration.figures.graph import pathway_graph
from mudpath.report.collaboration.figures.groups import group_network, group_steps, pair_heat_map
from mudpath.report.collaboration.figures.oncoplots import oncoplot

__all__ = [
    "driver_oncoplot",
    "group_network",
    "group_steps",
    "interaction_map",
    "oncoplot",
    "pair_heat_map",
    "pathway_graph",
    "shared_pathways",
    "top_enriched",
]
