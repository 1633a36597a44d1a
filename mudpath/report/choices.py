"""What a figure shows when the caller does not say, and refusals of what is not there."""

from collections.abc import Collection

import pandas as pd

from mudpath.collaboration.groups import plateau
from mudpath.collaboration.results import Collaboration, Enrichment
from mudpath.errors import MudpathError
from mudpath.models.contrast import ContrastResult
from mudpath.models.fit_result import FitResult
from mudpath.models.predict import PredictResult
from mudpath.stats.significance import SIGNIFICANT
from mudpath.wording import examples

MOST_SUBTYPES, MOST_IN_GROUP = 12, 30
_ENRICHED_IN_PLACE_OF_GROUP = 5


def require_known(names: Collection[str], known: Collection[str], what: str) -> None:
    unknown = [name for name in names if name not in known]
    if unknown or not names:
        raise MudpathError(
            f"There is no {what} {examples(unknown) if unknown else 'to draw'}. "
            f"The result has {examples(known)}."
        )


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


def leading_pathways(result: Enrichment, subtype: str) -> list[str]:
    ranked = result.enrichment[result.enrichment["subtype"] == subtype]
    return group_of(result, subtype) or list(ranked["pathway"].head(_ENRICHED_IN_PLACE_OF_GROUP))


def hit_names(result: Enrichment) -> list[str]:
    """Of a missense mutation, a disruptive one, and several. A 0/1 matrix does not tell them."""
    if result.run["settled"]["impacts"] == "matrix":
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


def predictive_models(result: FitResult) -> pd.DataFrame:
    """Those that explain something, and beyond chance if that was tested."""
    return result.models[(result.models["r2_pred"] > 0) & ~(result.models["q"] > SIGNIFICANT)]


def standardised_deviations(result: PredictResult) -> pd.DataFrame:
    """The deviations, with their interval on the scale of `z` as `z_lower` and `z_upper`."""
    rows = result.deviations
    spread = result.assay.model.pathways.set_index("pathway")["sd"][rows["pathway"]].to_numpy()
    return rows.assign(
        z_lower=(rows["lower"] - rows["training_mean"]) / spread,
        z_upper=(rows["upper"] - rows["training_mean"]) / spread,
    )


def trusted_differences(result: ContrastResult) -> pd.DataFrame:
    """The well-predicted pathways that differ, the largest difference first."""
    table = result.contrast
    table = table[(table["q"] <= SIGNIFICANT) & table["well_predicted"]]
    return table.sort_values("effect", key=abs, ascending=False, kind="stable")
