"""The reports of `enrich` and `collaborate`."""

from functools import partial

import pandas as pd

from mudpath.collaboration.results import Collaboration, Enrichment
from mudpath.report.collaboration import choices
from mudpath.report.collaboration.details import mutation_details
from mudpath.report.collaboration.figures.enrichment import (
    MOST_OVERLAPS,
    shared_pathways,
    top_enriched,
)
from mudpath.report.collaboration.figures.graph import MOST_BOXES, pathway_graph
from mudpath.report.collaboration.figures.groups import (
    MOST_PANELS,
    PARTNERS,
    group_network,
    group_steps,
    pair_heat_map,
)
from mudpath.report.collaboration.figures.oncoplots import oncoplot
from mudpath.report.collaboration.glossary import MEANINGS
from mudpath.report.collaboration.methods import collaboration_methods
from mudpath.report.collaboration.summary import (
    collaboration_summary,
    enrichment_headline,
    group_headline,
)
from mudpath.report.content import Page, Plot, Section, Table
from mudpath.stats.significance import SIGNIFICANT

_GRAPHS = 2
_ONCOPLOT = (
    "Each column is a tumour, with its number of non-synonymous mutations above (a triangle marks "
    "a bar that is cut short). Top-scoring genes are listed under the first pathway that has them. "
    "Pale cells rest only on genes that a pathway above has too."
)


def collaboration_page(result: Enrichment) -> Page:
    sections = [_enrichment(result), _oncoplots(result), _genes(result)]
    title, headline = "Enriched pathways", enrichment_headline(result)
    if isinstance(result, Collaboration):
        sections = [_groups(result), sections[1], sections[0], _pairs(result), sections[2]]
        title, headline = "Pathways mutated together", group_headline(result)
    ranked = result.enrichment.sort_values("rank", kind="stable")["pathway"].unique()
    pathways = [result.pathways[pathway] for pathway in ranked]
    return Page(
        title,
        headline,
        collaboration_summary(result),
        sections,
        partial(collaboration_methods, result),
        MEANINGS,
        {pathway.id: pathway.name for pathway in pathways},
        partial(
            mutation_details, result.calls, result.subtypes, pathways, choices.hit_names(result)
        ),
    )


def _groups(result: Collaboration) -> Section:
    steps = Plot(
        "steps",
        partial(group_steps, result),
        "Coverage as each group grows. The published search asks whether a pathway joins the group "
        "more often than randomly placed mutations would; the adjusted search also allows for "
        "shared genes and mutation burden. Filled points pass the adjusted test. The first step "
        "is not tested."
        + f" The {MOST_PANELS} largest subtypes are drawn."
        * (result.subtypes.nunique() > MOST_PANELS),
    )
    found = not result.groups.empty
    return Section(
        "Groups",
        ""
        if found
        else "No group was found: no pathway covers clearly more than one of its genes.",
        [steps] * found,
        [Table("Steps of each search", result.groups, "groups.tsv")],
    )


def _oncoplots(result: Enrichment) -> Section:
    plots = []
    for subtype in choices.main_subtypes(result):
        group = choices.group_of(result, subtype)
        what = "The published search's group" if group else "The most enriched pathways"
        if isinstance(result, Collaboration) and len(group) < len(result.steps(subtype)):
            what = f"The first {len(group)} of the published search's pathways"
        draw = partial(oncoplot, result, subtype)
        plots.append(Plot(f"oncoplot {subtype}", draw, f"{what}. {_ONCOPLOT}", subtype))
        adjusted = choices.group_of(result, subtype, "adjusted")
        if len(adjusted) > 1 and set(adjusted) != set(group):
            caption = f"The adjusted search's group, which is beyond chance. {_ONCOPLOT}"
            plots.append(
                Plot(f"adjusted oncoplot {subtype}", partial(draw, adjusted), caption, subtype)
            )
    return Section("Tumours", _subtypes_left_out(result), plots)


def _subtypes_left_out(result: Enrichment) -> str:
    count = result.subtypes.nunique()
    return (
        f"Figures by subtype show the {choices.MOST_SUBTYPES} largest of {count}; the tables have "
        "all."
    ) * (count > choices.MOST_SUBTYPES)


def _enrichment(result: Enrichment) -> Section:
    caption = (
        "The top-ranked pathways. A filled point is the pathway's p, an open one its p without its "
        f"highest-scoring gene; where that falls left of the dashed line (p = {SIGNIFICANT}), the "
        "enrichment rests on that one gene. The number of permutations sets the least possible p."
    )
    if result.enrichment["p"].isna().all():
        caption = "The pathways with the highest statistic. Without silent mutations there is no p."
    plots = [Plot("enrichment", partial(top_enriched, result), caption)]
    tables = [Table("Enrichment of every pathway", result.enrichment, "enrichment.tsv")]
    if kinds := choices.memberships(result):
        caption = (
            "Pathways shared between subtypes. Each bar counts those found in exactly the subtypes "
            f"marked below it; at most {MOST_OVERLAPS} combinations are drawn."
        )
        plots.append(Plot("shared", partial(shared_pathways, result), caption))
        tables.append(Table("Pathways shared between subtypes", _shared(kinds)))
    return Section("Enrichment", _subtypes_left_out(result), plots, tables)


def _shared(kinds: dict[str, pd.DataFrame]) -> pd.DataFrame:
    rows = [
        (kind, pathway, int(found.sum()), ", ".join(member.columns[found]))
        for kind, member in kinds.items()
        for pathway, found in zip(member.index, member.to_numpy(), strict=True)
    ]
    table = pd.DataFrame(rows, columns=["among", "pathway", "n_subtypes", "subtypes"])
    return table.sort_values("n_subtypes", ascending=False, kind="stable")


def _pairs(result: Collaboration) -> Section:
    network = (
        "The published search's group, numbered by step, with the share of tumours that each "
        "pathway covers. Lines are as thick as the share mutated in both; a large group shows each "
        f"pathway's {PARTNERS} strongest links, and all that are beyond chance."
    )
    heat_map = (
        "Co-occurrence and mutual exclusivity against shuffles that keep gene frequencies and "
        "burden, for the group (bold), the most significant pairs and the top candidates. Each "
        "name labels the row to its left and the column below it."
    )
    plots, paired = [], set(result.pairs["subtype"])
    for subtype in choices.main_subtypes(result):
        if len(result.steps(subtype)) > 1:
            draw = partial(group_network, result, subtype)
            plots.append(Plot(f"network {subtype}", draw, network, subtype))
        if subtype in paired:
            draw = partial(pair_heat_map, result, subtype)
            plots.append(Plot(f"pairs {subtype}", draw, heat_map, subtype))
    best = result.pairs[["p_together", "p_exclusive"]].min(axis="columns")
    pairs = result.pairs.loc[best.sort_values(kind="stable").index]
    return Section("Pairs", "", plots, [Table("Pairs of candidate pathways", pairs, "pairs.tsv")])


def _genes(result: Enrichment) -> Section:
    caption = (
        "Genes coloured by score, on one scale for all subtypes and pathways. A box marked +n "
        "stands for a family and shows its highest scores; lines are the pathway's interactions, "
        f"where it has any. At most {MOST_BOXES} boxes are drawn, the highest-scoring."
    )
    leading = [choices.leading_pathways(result, s) for s in choices.main_subtypes(result)]
    by_step = sorted((step, p) for group in leading for step, p in enumerate(group))
    votes = pd.Series([pathway for step, pathway in by_step if step < _GRAPHS])
    plots = [
        Plot(f"graph {p}", partial(pathway_graph, result, p), caption, result.pathways[p].name)
        for p in votes.value_counts(sort=False).nlargest(_GRAPHS).index
    ]
    members = result.members.sort_values("log_score", ascending=False, kind="stable")
    tables = [
        Table("Mutated genes", result.genes, "genes.tsv"),
        Table("Gene scores within pathways", members, "members.tsv"),
    ]
    return Section("Genes", "", plots, tables)
