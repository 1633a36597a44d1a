"""What the labels of a clinical column mean: one spelling each, stages in order, and events."""

import re
import unicodedata
from collections import Counter

import numpy as np
import pandas as pd

from mudpath.errors import MudpathError
from mudpath.wording import examples

_ROMAN = ("0", "I", "II", "III", "IV")
_STEP = re.compile(
    r"(?:ajcc |figo |who )?(?P<word>stage|grade|[ycp]{0,2}[tnm]|g)? ?"
    r"(?P<step>iv|i{1,3}|[0-4])(?: ?[a-es]\d?i{0,2}|mi|is)?(?: ?\(.*\))?"
)
_OF_STAGES = re.compile(r"stag|grad|patholog|clinical|ajcc|figo|tnm|node|^[cp]?[tnm]$", re.I)
_AMOUNTS = {"low": 0, "intermediate": 1, "medium": 1, "moderate": 1, "high": 2}
_INDEFINITE = re.compile(r"(stage |grade |[ycp]{0,2}[tnmg])?x|.* nos")
_STAGED_SHARE = 0.9
"""Of the definite labels. With more that are no stage, the column is plain groups."""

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


def plain(label: object) -> str:
    """As labels are compared: without case, spacing or the `.0` of a spreadsheet."""
    text = unicodedata.normalize("NFKC", str(label)).strip().casefold()
    return " ".join(re.split(r"[\s_]+", text)).removesuffix(".0").rstrip(".")


def one_spelling(column: pd.Series) -> pd.Series:
    """The known values as text. Those that are alike but for case get the commonest spelling."""
    known = column.dropna()
    sizes = Counter(known.tolist())
    text = {value: str(value).strip().removesuffix(".0") for value in sizes}
    commonest: dict[str, str] = {}
    for value in sorted(sizes, key=lambda value: (-sizes[value], text[value])):
        commonest.setdefault(plain(text[value]), text[value])
    spelling = {value: commonest[plain(label)] for value, label in text.items()}
    return pd.Series(list(map(spelling.get, known.tolist())), known.index, str, known.name)


def step_of(label: str) -> int | None:
    """3 for `Stage IIIB`, `pT3a` or `G3`."""
    if match := _STEP.fullmatch(plain(label)):
        step = match["step"].upper()
        return _ROMAN.index(step) if step in _ROMAN else int(step)
    return _AMOUNTS.get(plain(label).removesuffix(" grade").removesuffix(" risk"))


def main_stages(labels: pd.Series) -> pd.Series | None:
    """Stages, grades or low to high as an ordered categorical, with IIA and IIB as II and no value
    for `Stage X`. None for other labels: clusters may be called I, II and III too."""
    distinct = labels.unique().tolist()
    steps = {label: step for label in distinct if (step := step_of(label)) is not None}
    says_so = any(re.match("stage|grade|low|high", plain(label)) for label in steps)
    if not (says_so or _OF_STAGES.search(str(labels.name))) or len(set(steps.values())) < 2:
        return None
    definite = labels[
        labels.isin([one for one in distinct if not _INDEFINITE.fullmatch(plain(one))])
    ]
    if definite.isin(steps).mean() < _STAGED_SHARE or all(map(str.isdigit, distinct)):
        return None
    matches = {label: _STEP.fullmatch(plain(label)) for label in steps}
    if any(matches.values()) and not all(matches.values()):  # G1 to G3 beside `High Grade`.
        steps = {label: step for label, step in steps.items() if matches[label]}
    words = [match["word"] for match in matches.values() if match and match["word"]]
    word = max(words, key=words.count, default="stage" * ("stag" in plain(labels.name)))
    names = {
        step: _step_name(word, step) if matches[label] else label
        for label, step in sorted(steps.items(), key=lambda item: item[1])
    }
    order = pd.CategoricalDtype(list(names.values()), ordered=True)
    return labels.map(steps).map(names).astype(order).dropna()


def _step_name(word: str, step: int) -> str:
    if word in ("", "stage"):
        return f"{word.title()} {_ROMAN[step]}".strip()
    return f"Grade {step}" if word == "grade" else f"{word[-1].upper()}{step}"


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
