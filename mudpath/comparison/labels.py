"""Which labels of a clinical column mean that an event happened."""

import re

import numpy as np
import pandas as pd

from mudpath.data.labels import plain
from mudpath.errors import MudpathError
from mudpath.wording import examples

_EVENT = re.compile(
    r"dead|deceased|died|death|expired|do[dc]|dead (with|of) (tumou?r|disease)|event|"
    r"(recurred|progressed|progression|recurrence|relapsed?)(/\w+)?"
)
_NO_EVENT = re.compile(
    r"alive|living|ned|awd|alive with(out)? disease|censor(ed)?|lost to follow up|"
    r"(disease|progression|recurrence|relapse|event) ?free|"
    r"not? (event|recurrence|recurred|progression|progressed|relapsed?)"
)
_FLAGS = dict.fromkeys(("1", "true", "t", "yes", "y"), 1) | dict.fromkeys(
    ("0", "false", "f", "no", "n"), 0
)
_MAY_BE_REVERSED = re.compile(
    r"cens|cnsr|alive|living|surviv(ed|or)|free(?!.*(event|status))", re.I
)


def events_of(labels: pd.Series, stated: list[str]) -> pd.Series:
    """Whether each label is an event. `stated` are those that the user says are."""
    name, distinct = labels.name, sorted(labels.unique())
    if stated:
        if absent := [value for value in stated if plain(value) not in map(plain, distinct)]:
            raise MudpathError(
                f"Column {name!r} has no value {examples(absent)}; it has {examples(distinct, 8)}."
            )
        return labels.map(plain).isin(list(map(plain, stated)))
    meanings = {label: _meaning(label, str(name)) for label in distinct}
    if None in meanings.values():
        likely = next((label for label in distinct if meanings[label]), distinct[-1])
        raise MudpathError(
            f"It is unclear which values of the event column {name!r} ({examples(distinct, 8)}) "
            f"mean that the event happened. Say so after its name, as in '{name}={likely}', with "
            "commas between several; all other values then count as censored."
        )
    return labels.map(meanings).astype(np.bool_)


def _meaning(label: str, column: str) -> int | None:
    """cBioPortal writes both a code and a word, as in `1:DECEASED`."""
    code, colon, word = (part.strip() for part in plain(label).replace("-", " ").rpartition(":"))
    of_word = 1 if _EVENT.fullmatch(word) else 0 if _NO_EVENT.fullmatch(word) else None
    if colon:
        return _FLAGS.get(code) if of_word in (None, _FLAGS.get(code)) else None
    if plain(label) in _FLAGS and not _MAY_BE_REVERSED.search(column):
        return _FLAGS[plain(label)]
    return of_word
