"""A subtype's drivers, as the tables that users get."""

import numpy as np
import pandas as pd

from mudpath.selection.drivers import Drivers
from mudpath.selection.genes import SIGNALS
from mudpath.selection.interactions import followed_genes, neighbours


def with_selection(genes: pd.DataFrame, drivers: Drivers) -> pd.DataFrame:
    """MUDPAC's table of genes, with the test of selection beside it."""
    columns = ["p", "q", "driver", "counted", "expected", *SIGNALS]
    tested = drivers.genes.loc[genes["gene"], columns].set_axis(genes.index)
    return pd.concat([genes, tested.astype({"counted": float})], axis="columns")


def alteration_table(drivers: Drivers) -> pd.DataFrame:
    table, about = drivers.alterations.table(), drivers.alterations.about
    passed = drivers.genes["driver"].reindex(about.index, fill_value=False)
    table.insert(1, "basis", np.select([passed, about["is_driver"]], ["test", "list"], "role"))
    followed = followed_genes(drivers.alterations, neighbours(drivers.alterations))
    return table.assign(follows=about.index[followed].where(followed >= 0))


def of_subtype(table: pd.DataFrame, subtype: str) -> pd.DataFrame:
    return table.assign(subtype=subtype)[["subtype", *table.columns]]
