"""Clinical columns as numbers for a regression, coded so that new tumours can be coded alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mudpath.data.labels import main_stages, one_spelling, step_of
from mudpath.errors import MudpathError
from mudpath.wording import examples

AS_CATEGORIES = ":categories"
"""After a column's name, makes its numbers categories, as for batches numbered 1, 2 and 3."""
FEWEST_PER_LEVEL = 3
"""A level of fewer tumours would get a coefficient that merely restates their own values."""


@dataclass(frozen=True)
class Covariate:
    """A clinical column: one number, or an indicator for each level but the reference."""

    name: str
    levels: tuple[str, ...] = ()
    """The commonest first, which is the reference. Empty for a number."""
    is_stage: bool = False
    """Its levels are main stages or grades, so `IIA` counts as `Stage II`."""

    @property
    def terms(self) -> list[str]:
        """The names of its columns in a design: `purity`, or `stage=II` and `stage=III`."""
        return [f"{self.name}={level}" for level in self.levels[1:]] if self.levels else [self.name]

    def level_of(self, column: pd.Series) -> np.ndarray:
        """(tumours,) each value's place in `levels`; -1 if it is missing or not among them."""
        if self.is_stage:
            places = {step_of(level): place for place, level in enumerate(self.levels)}
            steps = _text(column).map(step_of, na_action="ignore")
            return np.array([places.get(step, -1) for step in steps], int)
        return pd.Index([level.casefold() for level in self.levels]).get_indexer(
            pd.Index(_text(column).map(str.casefold, na_action="ignore"))
        )

    def values(self, column: pd.Series) -> np.ndarray:
        """(tumours, terms); NaN for a tumour whose value is missing or is no known level."""
        if not self.levels:
            return _require_numbers(self.name, _text(column))[:, None]
        level = self.level_of(column)[:, None]
        return np.where(level < 0, np.nan, level == np.arange(1, len(self.levels)))


def code_covariates(clinical: pd.DataFrame, names: Iterable[str]) -> list[Covariate]:
    """How to code the columns `names` of `clinical`, which is tumours x columns.

    A column of numbers is numeric, unless its name is followed by `:categories`. Levels that
    differ only in case are one, as are the parts of a stage, and a level of under three tumours
    counts as missing.
    """
    covariates = {}
    for given in names:
        name = column_named(clinical, given.removesuffix(AS_CATEGORIES))
        if name is None:
            raise MudpathError(
                f"--covariates names {given!r}, which is not a column of --clinical. Its columns "
                f"are {examples(clinical.columns, 30)}."
            )
        covariates[name] = _coded(name, _text(clinical[name]), given.endswith(AS_CATEGORIES))
    return list(covariates.values())


def design(covariates: Sequence[Covariate], clinical: pd.DataFrame) -> pd.DataFrame:
    """Tumours x terms, without an intercept. NaN is a missing value, level or column."""
    absent = pd.Series(np.nan, clinical.index)
    found = [column_named(clinical, covariate.name) for covariate in covariates]
    blocks = [
        covariate.values(absent if name is None else clinical[name])
        for covariate, name in zip(covariates, found, strict=True)
    ]
    values = np.hstack([np.empty((len(clinical), 0)), *blocks])
    return pd.DataFrame(values, clinical.index, [term for c in covariates for term in c.terms])


def column_named(clinical: pd.DataFrame, name: str) -> str | None:
    """The column of this name, or the only one that differs from it in case alone."""
    alike = [column for column in clinical.columns if column.casefold() == name.casefold()]
    return name if name in alike else alike[0] if len(alike) == 1 else None


def _coded(name: str, column: pd.Series, as_categories: bool) -> Covariate:
    known = column.dropna()
    is_number = np.isfinite(_numbers(known))
    # A few stray words among many different numbers, such as an age of ">89", make no categories.
    if not as_categories and (is_number.all() or known[is_number].nunique() > 10):
        covariate, distinct = Covariate(name), len(np.unique(_require_numbers(name, known)))
    else:
        stages = None if as_categories else main_stages(one_spelling(known.rename(name)))
        known = known if stages is None else stages.astype(str)
        spellings = known.sort_values().groupby(known.map(str.casefold))
        sizes = spellings.size().sort_values(ascending=False, kind="stable")
        levels = tuple(spellings.first()[sizes.index[sizes >= FEWEST_PER_LEVEL]])
        if sizes[sizes >= FEWEST_PER_LEVEL].sum() < len(known) / 2:
            raise MudpathError(
                f"Covariate {name!r} has {len(sizes):,} different values in {len(known):,} "
                f"tumours ({examples(known.unique())}), too many for categories. Group them, or "
                "write them as plain numbers."
            )
        covariate, distinct = Covariate(name, levels, stages is not None), len(levels)
    if distinct < 2:
        state = "does not vary among" if len(known) else "is missing in all of"
        raise MudpathError(
            f"Covariate {name!r} {state} the {len(column):,} tumours; leave it out of --covariates."
        )
    return covariate


def _require_numbers(name: str, column: pd.Series) -> np.ndarray:
    numbers = _numbers(column)
    stray = column[column.notna().to_numpy() & ~np.isfinite(numbers)]
    if len(stray):
        raise MudpathError(
            f"Covariate {name!r} is a number, but has {examples(stray.unique())} for "
            f"{examples(stray.index)}. Write a plain number there, or leave the cell empty."
        )
    return numbers


def _numbers(column: pd.Series) -> np.ndarray:
    return pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)


def _text(column: pd.Series) -> pd.Series:
    """A spreadsheet may have turned batch 2 into 2.0."""
    text = column.astype(object).map(lambda v: str(v).strip().removesuffix(".0"), "ignore")
    return text.where(text != "").astype(object)
