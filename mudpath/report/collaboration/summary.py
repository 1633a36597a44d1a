"""What `enrich` and `collaborate` found, in plain words: the tested findings, then MUDPAC's."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from mudpath.collaboration.results import (
    DriverFindings,
    Enrichment,
    InteractionFindings,
    SubtypeFindings,
)
from mudpath.data import Pathway
from mudpath.data.kinds import AMPLIFICATION, DELETION, FUSION, KINDS
from mudpath.report.collaboration.driver_methods import conditions
from mudpath.report.collaboration.mudpac_summary import mudpac_card
from mudpath.report.summary import Card, Line, Link, Listing, Summary, Text, first_few, joined
from mudpath.selection.genes import FEWEST_TUMOURS
from mudpath.selection.interactions import INTERACTION_Q
from mudpath.stats.significance import DRIVER_Q
from mudpath.wording import chance, counted, percent

Items = list[str | Line | Listing]

_ROWS, _ROWS_IF_MANY, _MANY_SUBTYPES, _MOST_NAMED = 10, 5, 6, 40
_GENES_IN_PATHWAY, _IN_HEADLINE = 5, 3
_GENES_LEFT_OUT = 2
_SMALL_COHORT, _CLUSTERED_P = 40, 0.001
_TELLING_SHARE, _HOTSPOT_SHARE, _LEAST_SHARE, _MOSTLY, _NEARLY_ALL = 0.3, 0.2, 0.02, 0.5, 0.9


def collaboration_summary(result: Enrichment) -> Summary:
    findings = result.findings
    cards = [_joined_card(found, _parts(found, result)) for found in findings]
    return [*cards, mudpac_card(findings, result.decided.get("group_permutations", 0))]


def page_summary(result: Enrichment) -> Summary:
    """Without MUDPAC, which has a section. A lone subtype's parts stand side by side."""
    first, *others = findings = result.findings
    if others or first.tumours < FEWEST_TUMOURS:
        return [_joined_card(found, _parts(found, result)) for found in findings]
    return [Card(title, items) for title, items in _parts(first, result).items()]


def driver_headline(result: Enrichment) -> str:
    drivers = [result.drivers_of(subtype) for subtype in result.altered]
    if not any(found.is_tested for found in drivers):
        return f"There are too few tumours to test for drivers: {FEWEST_TUMOURS} are needed."
    genes = pd.concat(found.genes for found in drivers)
    leading = pd.concat(found.leading for found in drivers)
    if genes.empty and leading.empty:
        return "No gene or pathway is altered more than chance explains."
    carriers = (genes["mutation_rate"] * genes["assayed"]).groupby(genes["gene"]).sum()
    tumours = leading.groupby("name")["altered"].sum()
    parts = [
        f"{counted(len(sizes), noun)} ({', '.join(sizes.nlargest(_IN_HEADLINE).index)}"
        f"{' and others' * (len(sizes) > _IN_HEADLINE)})"
        for sizes, noun in ((carriers, "driver gene"), (tumours, "leading pathway"))
        if len(sizes)
    ]
    verb = "is" if len(carriers) + len(tumours) == 1 else "are"
    where = " in one subtype or more" * (len(drivers) > 1)
    return f"{' and '.join(parts)} {verb} under selection{where}."


def _joined_card(found: SubtypeFindings, parts: Mapping[str, Items]) -> Card:
    title = f"{found.subtype}: {counted(found.tumours, 'tumour')}"
    return Card(title, [item for items in parts.values() for item in items])


def _parts(found: SubtypeFindings, result: Enrichment) -> dict[str, Items]:
    if found.tumours < FEWEST_TUMOURS:
        return {"Genes": [f"Too small to test for drivers, which takes {FEWEST_TUMOURS} tumours."]}
    rows = _ROWS_IF_MANY if len(result.altered) > _MANY_SUBTYPES else _ROWS
    parts = {
        "Genes": _genes(found.drivers, found.tumours, rows),
        "Pathways": _pathways(found.drivers, result.pathways, rows),
    }
    if found.interactions:
        parts["Pairs"] = _interactions(found.interactions, result, rows)
    return parts


def _genes(drivers: DriverFindings, tumours: int, rows: int) -> Items:
    genes, listed = drivers.genes, drivers.alterations.query("basis == 'list'")
    items: Items = []
    if genes.empty:
        weak = " So few tumours can show only the commonest ones." * (tumours < _SMALL_COHORT)
        items.append(f"Driver genes: none is mutated more than chance explains.{weak}")
    else:
        names = first_few([Link("gene", gene) for gene in genes["gene"]], _MOST_NAMED)
        test = f"mutated more than chance explains, at q <= {DRIVER_Q}"
        items.append(Line([f"Driver genes ({len(genes):,}, {test}): ", *names, "."]))
        table: list[list[Text]] = [
            [
                Link("gene", row["gene"]),
                _rate(row["mutation_rate"], row["assayed"]),
                chance(row["q"]),
                _pattern(row, drivers.alterations),
            ]
            for row in genes.head(rows).to_dict("records")
        ]
        items.append(Listing(["Gene", "Mutated in", "q", "Mutations"], table))
    if len(listed):
        names = first_few([Link("gene", gene) for gene in listed.index], _MOST_NAMED)
        items.append(Line(["Also counted, from --driver-genes: ", *names, "."]))
    return items


def _pattern(gene: Mapping[Any, Any], alterations: pd.DataFrame) -> str:
    counts, carriers = alterations.loc[gene["gene"]], gene["mutation_rate"] * gene["assayed"]
    mutated = max(counts[["missense", "inframe", "truncating"]].sum(), 1)
    parts = [
        f"{percent(counts[change] / mutated)} {name}"
        for change, name in (("truncating", "truncating"), ("inframe", "in-frame"))
        if counts[change] >= _TELLING_SHARE * mutated
    ]
    if pd.notna(counts["codon"]) and counts["at_codon"] >= max(_HOTSPOT_SHARE * carriers, 3):
        parts.append(f"codon {counts['codon']} in {percent(counts['at_codon'] / carriers)}")
    elif pd.isna(counts["codon"]) and gene["p_clustered"] <= min(
        _CLUSTERED_P, gene["p_truncating"]
    ):
        parts.append("hotspots")
    return ", ".join(parts) or "mostly missense" * bool(pd.notna(gene["p_truncating"]))


def _pathways(drivers: DriverFindings, pathways: Mapping[str, Pathway], rows: int) -> Items:
    leading = drivers.leading
    if leading.empty:
        return [f"Pathways under selection: none of {len(pathways):,}."]
    others = f", and {drivers.explained:,} more through the same genes" * bool(drivers.explained)
    table = [
        [
            Link("pathway", row["pathway"], row["name"]),
            _rate(row["altered"], row["assayed"]),
            chance(row["q"]),
            _through(row, drivers.alterations),
        ]
        for row in leading.head(rows).to_dict("records")
    ]
    items: Items = [
        f"Pathways under selection: {len(leading):,} of {len(pathways):,}{others}.",
        Listing(["Pathway", "Altered in", "q", "Through"], table),
    ]
    if len(leading) > rows:
        rest = zip(leading["pathway"].iloc[rows:], leading["name"].iloc[rows:], strict=True)
        items.append(
            Line(
                [
                    "Also: ",
                    *first_few([Link("pathway", *one) for one in rest], _MOST_NAMED, "; "),
                    ".",
                ]
            )
        )
    return items


def _through(pathway: Mapping[Any, Any], alterations: pd.DataFrame) -> Text:
    """Its driver genes, and the genes that it is often altered in for another reason."""
    altered, drivers = (_listed(pathway[column]) for column in ("altered_genes", "drivers"))
    genes = alterations.loc[
        [gene for gene in dict.fromkeys(altered + drivers) if gene in alterations.index]
    ]
    is_common = (genes["altered"] >= max(genes["altered"].max() / 10, _LEAST_SHARE)) & (
        genes["tumours"] > 2
    )
    genes = genes[(genes["basis"] != "role") | is_common]
    is_follower = genes["follows"].isin(genes.index)
    followers, genes = genes.loc[is_follower, "follows"], genes[~is_follower]
    texts: list[Text] = []
    for gene, row in genes.head(_GENES_IN_PATHWAY).iterrows():
        locus = [Link("gene", str(one)) for one in (gene, *followers.index[followers == gene])]
        texts.append([*joined(locus, "/"), f" {percent(row['altered'])}{_change(row)}"])
    if not drivers and not pathway["p_mutations"] > pathway["p"]:
        signs = joined([Link("gene", gene) for gene in _listed(pathway["other_genes"])[:3]])
        weak = ["weaker signs in ", *signs] if signs else ["rare mutations of several genes"]
        return joined([*[joined(texts)] * bool(texts), ["no driver gene, but ", *weak]], "; ")
    return joined(texts + [f"{len(genes) - len(texts)} more"] * (len(genes) > len(texts)))


def _listed(cell: object) -> list[str]:
    return cell.split(",") if isinstance(cell, str) else []


def _change(gene: pd.Series) -> str:
    """How it is mostly altered, unless that is by a driver gene's mutations."""
    for kind in (AMPLIFICATION, DELETION, FUSION):
        if gene[kind] > _MOSTLY * gene["tumours"]:
            mostly = "mostly " * (gene[kind] < _NEARLY_ALL * gene["tumours"])
            return f" ({mostly}{KINDS[kind].participle})"
    return " (truncated)" * (gene["basis"] == "role" and gene["truncating"] == gene["tumours"])


def _interactions(found: InteractionFindings, result: Enrichment, rows: int) -> Items:
    if not found.tested:
        return ["Interactions: no two drivers are common enough to test."]
    pairs, tested = found.pairs, counted(found.tested, "pair")
    allowing = f"allowing for {', '.join(conditions(result))}; q <= {INTERACTION_Q}"
    items: Items = [f"Interactions ({allowing}): {len(pairs) or 'none'} of {tested}."]
    if len(pairs):
        of_pathways = pairs[pairs["level"] == "pathway"].head(rows // 3)
        shown = pd.concat(
            [pairs[pairs["level"] == "gene"].head(rows - len(of_pathways)), of_pathways]
        )
        table = [
            [
                _pair(row, result),
                "together" if row["together"] else "exclusive",
                f"{row['observed']:,} of {row['assayed']:,}",
                f"{row['expected']:,.1f}",
                chance(row["q"]),
            ]
            for row in shown.to_dict("records")
        ]
        items.append(Listing(["Pair", "Found", "Both altered", "By chance", "q"], table))
    if len(found.group) > 1:
        last = found.group.iloc[-1]
        names = [Link("pathway", *one) for one in found.group[["pathway", "name"]].to_numpy()]
        genes = result.altered[last["subtype"]].genes
        homes = sum(genes.isin(result.pathways[p].genes) for p in found.group["pathway"])
        shared = genes[homes > 1].tolist()
        reach = f", in {last['tumours']:,} of {counted(last['assayed'], 'tumour')}"
        reach += (
            f". That count includes {_few(shared, 'genes')}, which they share." if shared else "."
        )
        items.append(
            Line(["Pathways altered together beyond chance: ", *joined(names, "; "), reach])
        )
    return items


def _pair(row: Mapping[Any, Any], result: Enrichment) -> Text:
    if row["level"] == "gene":
        return joined([Link("gene", row[side]) for side in "ab"], " and ")
    first, second = (result.pathways[row[side]] for side in "ab")
    shared, neighbours = _listed(row["shared"]), _listed(row["neighbours"])
    parts = [_few(shared, "shared genes")] * bool(shared)
    parts += [f"the copy number of {_few(neighbours, 'neighbours')}"] * bool(neighbours)
    without = f", without {' and '.join(parts)}" * bool(parts)
    links = [Link("pathway", pathway.id, pathway.name) for pathway in (first, second)]
    return [*joined(links, " and "), f" (pathways{without})"]


def _few(genes: list[str], several: str) -> str:
    return "/".join(genes) if len(genes) <= _GENES_LEFT_OUT else f"{len(genes)} {several}"


def _rate(share: float, assayed: int) -> str:
    return f"{percent(share)} of {assayed:,}" if assayed else "no panel has all its genes"
