"""The clinical column that features are compared with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from mudpath.comparison.labels import events_of
from mudpath.data.labels import main_stages, one_spelling, plain, step_of
from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.stats.covariates import (
    AS_CATEGORIES,
    FEWEST_PER_LEVEL,
    column_named,
)
from mudpath.wording import counted, examples

Shape = Literal["two groups", "groups", "ordered", "number", "survival"]
REST = "rest"
_MOST_GROUPS = 60
_MANY_NUMBERS = 10


@dataclass(frozen=True)
class Outcome:
    shape: Shape
    column: str
    values: pd.Series
    """Of the tumours that have one: the number, the time, or the place in `labels`."""
    labels: tuple[str, ...] = ()
    """Of groups. Effects are of the first of two against the second, or of a step to the next."""
    events: pd.Series | None = None
    strata: pd.Series | None = None
    """Labels of the tumours that are compared with each other alone."""

    def of_tumours(self, tumours: pd.Index) -> "Outcome":
        events, strata = (None if s is None else s.loc[tumours] for s in (self.events, self.strata))
        return replace(self, values=self.values.loc[tumours], events=events, strata=strata)

    def against_rest(self, label: str) -> "Outcome":
        values = (self.values != self.labels.index(label)).astype(int)
        return replace(self, shape="two groups", values=values, labels=(label, REST))

    @property
    def sizes(self) -> dict[str, int]:
        return {label: int((self.values == n).sum()) for n, label in enumerate(self.labels)}

    @property
    def stratum_numbers(self) -> np.ndarray:
        if self.strata is None:
            return np.zeros(len(self.values), int)
        return pd.factorize(self.strata, sort=True)[0]

    @property
    def terms(self) -> np.ndarray:
        """(tumours, terms) for a regression on groups or a number."""
        values = self.values.to_numpy(float)[:, None]
        if self.shape in ("two groups", "groups"):
            return 1.0 * (values == np.arange(len(self.labels) - 1))
        return values


def outcome_by(clinical: pd.DataFrame, by: str, between: Sequence[str], log: InputLog) -> Outcome:
    """Groups, ordered stages or a number, as the column's values and `between` have it."""
    column = known_values(clinical, by.removesuffix(AS_CATEGORIES), "--by", log)
    name, labels, as_given = str(column.name), one_spelling(column), by.endswith(AS_CATEGORIES)
    stages = None if as_given else main_stages(labels)
    if between:
        return _between(labels, stages, between, log)
    numbers = pd.to_numeric(labels, errors="coerce")
    is_number = numbers.nunique() > (2 if numbers.notna().all() else _MANY_NUMBERS)
    if is_number and not as_given and stages is None:
        return Outcome("number", name, _numbers(column))
    if stages is not None:
        odd = labels.drop(stages.index)
        leave_out(odd.index, f"no definite {name} ({examples(odd.unique())})", log)
        if len(order := stages.cat.categories) > 2:
            return Outcome("ordered", name, stages.cat.codes.astype(int), tuple(order))
        return _groups(stages.astype(str), list(order), log)
    by_number = numbers.notna().all()
    return _groups(labels, sorted(labels.unique(), key=float if by_number else plain), log)


def _groups(labels: pd.Series, order: list[str], log: InputLog) -> Outcome:
    name, sizes = str(labels.name), labels.value_counts()
    kept = [label for label in order if sizes[label] >= FEWEST_PER_LEVEL]
    if not 2 <= len(kept) <= _MOST_GROUPS or sizes[kept].sum() < len(labels) / 2:
        found = examples((f"{label} {size:,}" for label, size in sizes.items()), 8)
        raise MudpathError(
            f"--by needs a number, or from 2 to {_MOST_GROUPS} groups of {FEWEST_PER_LEVEL} or "
            f"more tumours, but here {name!r} has {counted(len(sizes), 'value')}: {found}."
        )
    rare = labels[~labels.isin(kept)]
    leave_out(rare.index, f"a group of under {FEWEST_PER_LEVEL} ({examples(rare.unique())})", log)
    if len(kept) == 2:  # As in R, the later against the earlier: yes against no, 1 against 0.
        kept.reverse()
    values = labels.drop(rare.index).map(kept.index)
    return Outcome("two groups" if len(kept) == 2 else "groups", name, values, tuple(kept))


def _between(
    labels: pd.Series, stages: pd.Series | None, between: Sequence[str], log: InputLog
) -> Outcome:
    name, keys = str(labels.name), labels.map(plain)
    staged = labels[:0] if stages is None else stages.astype(str)

    def members(given: str) -> tuple[str, pd.Index]:
        found = labels[keys == plain(given)]
        is_main = plain(given).split(" ")[-1] in (plain(s).split(" ")[-1] for s in staged.unique())
        if len(staged) and step_of(given) is not None and (is_main or given.strip().isdigit()):
            found = staged[staged.map(step_of) == step_of(given)]
        if len(found):
            return found.iloc[0], found.index
        if "," in given:
            names, tumours = zip(*map(members, given.split(",")), strict=True)
            return " or ".join(names), labels.index.intersection(list(np.concatenate(tumours)))
        raise MudpathError(
            f"--between names {given!r}, but among these tumours {name!r} has only "
            f"{examples(sorted(labels.unique()), 20)}."
        )

    first, inside = members(between[0])
    if plain(between[1]) == REST and not (keys == REST).any():
        second, outside = REST, (labels if stages is None else stages).index.difference(inside)
    else:
        second, outside = members(between[1])
    if len(inside.intersection(outside)):
        raise MudpathError(
            f"--between needs two different groups, but {first} and {second} overlap."
        )
    leave_out(labels.index.difference(inside.union(outside)), f"another {name}", log)
    chosen = pd.concat([pd.Series(first, inside), pd.Series(second, outside)]).rename(name)
    return _groups(chosen, [second, first] if len(outside) else [first], log)


def survival(clinical: pd.DataFrame, time: str, event: str, log: InputLog) -> Outcome:
    """`event` is a column's name, or NAME=VALUE,VALUE with the values that are events."""
    name, _, stated = (event, "", "") if column_named(clinical, event) else event.partition("=")
    timed = known_values(clinical, time, "--survival", log)
    labels = one_spelling(known_values(clinical.loc[timed.index], name, "--survival", log))
    if timed.nunique() <= 2 < labels.nunique():
        raise MudpathError(
            f"--survival takes the time and then the event, but {timed.name!r} has only "
            f"{examples(one_spelling(timed).unique())}. Give them the other way round."
        )
    times = _numbers(timed)
    if len(negative := times[times < 0]):
        found = (f"{tumour} has {value:g}" for tumour, value in negative.items())
        raise MudpathError(
            f"The time {timed.name!r} is negative for {counted(len(negative), 'tumour')}: "
            f"{examples(found)}. Correct those cells, or empty them to leave the tumours out."
        )
    # Tumours without a time count too: that is how a time of the dead alone shows.
    everyone = one_spelling(clinical[str(labels.name)])
    events = events_of(everyone, list(filter(None, stated.split(","))))
    _require_times_of_both(events, times)
    outcome = Outcome("survival", str(timed.name), times, events=events)
    return outcome.of_tumours(labels.index)


def _require_times_of_both(events: pd.Series, times: pd.Series) -> None:
    has_time = pd.Series(events.index.isin(times.index), events.index).groupby(events)
    share, sizes = has_time.mean(), has_time.size()
    if len(share) == 2 and share.min() < 0.5 * share.max() and sizes.iloc[share.argmin()] >= 10:
        which = "with" if share.idxmin() else "without"
        raise MudpathError(
            f"{times.name!r} is missing for {1 - share.min():.0%} of the tumours {which} an "
            f"event in {events.name!r}, which would bias every hazard ratio. Give a column that "
            "has the time to the event or else to the last contact."
        )


def leave_out(tumours: pd.Index, having: str, log: InputLog) -> None:
    if len(tumours):
        log.record("clinical", "tumour", tumours, "dropped", f"it has {having}")
        log.tell(f"Left out {counted(len(tumours), 'tumour')} with {having}.")


def known_values(clinical: pd.DataFrame, given: str, option: str, log: InputLog) -> pd.Series:
    if (name := column_named(clinical, given)) is None:
        raise MudpathError(
            f"{option} names {given!r}, which is not a column of --clinical. Its columns are "
            f"{examples(clinical.columns, 40)}."
        )
    known = clinical[name].dropna()
    if known.empty:
        raise MudpathError(f"{name!r} is missing for all {counted(len(clinical), 'tumour')}.")
    leave_out(clinical.index.difference(known.index), f"no {name}", log)
    return known


def _numbers(column: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    if len(stray := column[~np.isfinite(numbers)]):
        raise MudpathError(
            f"{column.name!r} must be a number, but has {examples(stray.unique())} for "
            f"{examples(stray.index)}. Write a plain number there, or leave the cell empty."
        )
    return numbers
