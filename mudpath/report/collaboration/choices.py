"""What a figure shows when the caller does not say."""

import pandas as pd

from mudpath.collaboration.groups import plateau
from mudpath.collaboration.results import Collaboration, Enrichment
from mudpath.errors import MudpathError
from mudpath.report.choices import require_known
from mudpath.stats.significance import SIGNIFICANT
from mudpath.wording import examples

MOST_SUBTYPES, MOST_IN_GROUP = 12, 30
_ENRICHED_IN_PLACE_OF_GROUP = 5


def subtype_sizes(result: Enrichment) -> pd.Series:
    return result.subtypes.astype(str).value_counts().sort_index()


def main_subtypes(result: Enrichment) -> list[str]:
    """As many of the largest as a figure has room for, in order of name."""
    return sorted(subtype_sizes(result).nlargest(MOST_SUBTYPES).index)


def chosen_subtype(result: Enrichment, subtype: str | None) -> str:
    subtypes = list(subtype_sizes(result).index)
    if subtype is None and len(subtypes) > 1:
        raise MudpathError(f"Name one of the subtypes: {examples(subtypes, 20)}.")
    subtype = subtypes[0] if subtype is None else subtype
    require_known([subtype], subtypes, "subtype")
    return subtype


def group_of(result: Enrichment, subtype: str, search: str = "paper") -> list[str]:
    """A search's pathways up to its plateau."""
    if not isinstance(result, Collaboration):
        return []
    return list(plateau(result.steps(subtype, search))["pathway"].head(MOST_IN_GROUP))


def mudpac_pathways(result: Enrichment, subtype: str) -> list[str]:
    ranked = result.enrichment[result.enrichment["subtype"] == subtype]
    return group_of(result, subtype) or list(ranked["pathway"].head(_ENRICHED_IN_PLACE_OF_GROUP))


def hit_names(result: Enrichment) -> list[str]:
    """Of a missense mutation, a disruptive one, and several. A 0/1 matrix does not tell them."""
    if result.decided["impacts"] == "matrix":
        return ["Mutated"]
    return ["Missense", "Nonsense, indel or splice", "More than one hit"]


def memberships(result: Enrichment) -> dict[str, pd.DataFrame]:
    """Pathways x subtypes, true or false, for each kind of finding that several subtypes have."""
    kinds = {"Enriched pathways": result.enrichment[result.enrichment["q"] <= SIGNIFICANT]}
    if isinstance(result, Collaboration):
        kinds["Pathways of the groups"] = result.groups[result.groups["search"] == "paper"]
    subtypes, main = subtype_sizes(result).index, set(main_subtypes(result))
    return {
        title: pd.crosstab(rows["pathway"], rows["subtype"]).reindex(columns=subtypes) > 0
        for title, rows in kinds.items()
        if len(main.intersection(rows["subtype"])) > 1
    }
