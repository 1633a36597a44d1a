"""Which features a figure shows."""

from collections.abc import Sequence

import pandas as pd

from mudpath.comparison.result import Comparison
from mudpath.errors import MudpathError
from mudpath.report.choices import require_known
from mudpath.report.comparison.wording import rises


def chosen_rows(
    result: Comparison, kind: str | None, features: Sequence[str] | str | None, most: int
) -> pd.DataFrame:
    """The rows of `features`; or else the strongest findings, from each direction in turn; or
    else the strongest rows. Without a `kind`, it is the first that has them."""
    table = result.comparison
    names = [features] if isinstance(features, str) else list(features or ())
    if kind is None and len(table):
        kind = next(iter(table.loc[table["feature"].isin(names), "kind"]), table["kind"].iloc[0])
    if table.empty:
        raise MudpathError("No feature could be tested, so there is nothing to draw.")
    require_known([str(kind)], table["kind"].unique().tolist(), "kind")
    finding = result.findings[str(kind)]
    if features is not None:
        require_known(names, finding.tested["feature"].tolist(), "feature")
        return finding.tested.set_index("feature", drop=False).loc[names].reset_index(drop=True)
    if (rows := finding.leading).empty:
        return finding.tested.head(most)
    sides = [(getattr(row, "group", ""), rises(result, row)) for row in rows.itertuples()]
    turn = rows.groupby(pd.factorize(pd.Series(sides))[0]).cumcount()
    return rows.loc[turn.nsmallest(most).index.sort_values()]
