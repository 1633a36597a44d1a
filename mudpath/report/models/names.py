"""What alterations, regions and the baseline are called in a sentence."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from mudpath.data import COPY_NUMBER
from mudpath.data.kinds import alteration_name
from mudpath.models.regions import points_to_gene, region_name
from mudpath.wording import counted


def driver_names(drivers: pd.DataFrame) -> list[str]:
    """Such as `TP53 mutation`, `loss of chromosome 3` or `gain of 7p11.2 (EGFR)`."""
    return [_driver_name(row) for row in drivers.to_dict("records")]


def _driver_name(row: Mapping[Any, Any]) -> str:
    gene, region, direction = row["gene"], row["region"], row["direction"]
    if row["alteration"] != COPY_NUMBER or not direction:
        return alteration_name(gene, row["alteration"])
    if not region:
        others = counted(row["n_genes"] - 1, "other gene")
        return f"{direction} of {gene}{f' and {others}' * (row['n_genes'] > 1)}"
    if points_to_gene(row):
        return f"{direction} of {region} ({gene})"
    return f"{direction} of {region_name(region)}"
