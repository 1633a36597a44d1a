"""Driver genes and pathways, cohort beside cohort."""

from dataclasses import dataclass

import pandas as pd

GROUP = ["cohort", "subtype"]
_RECURRENCE = ["gene", "n_cohorts", "cohorts", "tumours", "least_q"]


@dataclass(frozen=True)
class DriverMap:
    """Genes or pathways x cohorts, or their subtypes where they have several."""

    altered: pd.DataFrame
    """The share of assayed tumours; NaN where it is not known."""
    selected: pd.DataFrame
    """Whether it passed its test there. Rows are in order of how often it did."""


def driver_genes(genes: pd.DataFrame) -> pd.DataFrame:
    """The rows that passed, once for each subtype of a cohort: no collection enters that test."""
    if "driver" not in genes:  # No job, or only those of release 0.1.0.
        return genes.reindex(columns=[*GROUP, "gene", "q", "mutation_rate", "assayed"])[:0]
    return genes[genes["driver"].eq(True)].drop_duplicates([*GROUP, "gene"])


def recurrence(genes: pd.DataFrame) -> pd.DataFrame:
    """A row for each driver gene, those of the most cohorts first."""
    drivers = driver_genes(genes)
    carriers = (drivers["mutation_rate"] * drivers["assayed"]).round().astype(int)
    table = (
        drivers.assign(tumours=carriers)
        .groupby("gene", as_index=False)
        .agg(
            n_cohorts=("cohort", "nunique"),
            cohorts=("cohort", lambda cohorts: ",".join(cohorts.unique())),
            tumours=("tumours", "sum"),
            least_q=("q", "min"),
        )
    )
    order = ["n_cohorts", "tumours"]
    return table[_RECURRENCE].sort_values(order, ascending=False, kind="stable", ignore_index=True)


def pathway_map(selection: pd.DataFrame) -> DriverMap:
    """Of one collection's pathways that lead in some cohort."""
    is_selected = selection["leading"] | selection["explained_by"].notna()
    rows = selection.assign(selected=is_selected)
    return _map(rows, "pathway", "altered", rows.loc[rows["leading"], "pathway"])


def gene_map(genes: pd.DataFrame) -> DriverMap:
    """Of the genes that are drivers in some cohort, by the share of tumours that are mutated."""
    rows = genes.dropna(subset="driver").drop_duplicates([*GROUP, "gene"])
    rows = rows.assign(selected=rows["driver"].astype(bool))
    return _map(rows, "gene", "mutation_rate", rows.loc[rows["selected"], "gene"])


def group_names(rows: pd.DataFrame) -> pd.Series:
    """Such as `LUAD`, or `BRCA Luminal A`."""
    return rows["cohort"].where(rows["subtype"] == "all", rows["cohort"] + " " + rows["subtype"])


def group_sizes(genes: pd.DataFrame) -> pd.Series:
    """Tumours by `group_names`: those assayed for the most widely assayed gene."""
    sizes = genes.groupby(GROUP, sort=False)["assayed"].max().dropna().reset_index()
    return pd.Series(sizes["assayed"].to_numpy(int), group_names(sizes))


def _map(rows: pd.DataFrame, item: str, share: str, wanted: pd.Series) -> DriverMap:
    rows = rows.assign(group=group_names(rows))
    groups = rows["group"].unique()
    cells = rows[rows[item].isin(wanted)].set_index([item, "group"])
    altered = cells[share].unstack().reindex(columns=groups)
    selected = cells["selected"].unstack(fill_value=False)
    selected = selected.reindex(columns=groups, fill_value=False)
    weight = pd.DataFrame({"often": selected.sum(axis=1), "much": altered[selected].sum(axis=1)})
    order = weight.sort_values(["often", "much"], ascending=False, kind="stable").index
    return DriverMap(altered.loc[order], selected.loc[order])
