"""The one tumour matcher. TCGA barcodes become their patient; other names match exactly."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from mudpath.data.log import InputLog
from mudpath.errors import MudpathError
from mudpath.wording import counted, examples

_BARCODE = re.compile(r"TCGA-\w\w-[A-Z0-9]{4}(?:-(\d\d)[A-Z]?(?:-\w+)*)?")
_PRIMARY, _UNSTATED, _METASTASIS, _OTHER, _NORMAL = range(5)
_KIND_OF_TYPE = {
    **dict.fromkeys(("01", "03", "09"), _PRIMARY),
    **dict.fromkeys(("06", "07"), _METASTASIS),
    **{str(code): _NORMAL for code in range(10, 21)},  # 20 is the control analyte.
    "": _UNSTATED,
}
_LEAST_SHARE = 0.1


class _Sample(NamedTuple):
    kind: int
    barcode: str
    name: str
    tumour: str


def _as_barcode(name: str) -> re.Match[str] | None:
    return _BARCODE.fullmatch(re.sub("[._ ]", "-", name.upper()))


def _parse(name: str) -> _Sample:
    match = _as_barcode(name)
    if not match:
        return _Sample(_UNSTATED, name, name, name)
    return _Sample(_KIND_OF_TYPE.get(match[1] or "", _OTHER), match[0], name, match[0][:12])


def is_barcode(name: str) -> bool:
    return _as_barcode(name) is not None


def tumour_of(name: str) -> str:
    return _parse(name).tumour


def match_tumours(
    names: Iterable[str], source: str, log: InputLog, listed: Iterable[str] = ()
) -> dict[str, str]:
    """The tumour of each name that is kept: one sample a patient, under any of its spellings.

    Where `listed` names a patient's primary or metastasis, only that kind is kept.
    """
    wanted = {sample.tumour: sample.kind for sample in map(_parse, listed)}
    by_tumour: dict[str, list[_Sample]] = defaultdict(list)
    dropped = {}
    for sample in sorted(_parse(name) for name in set(names) if name):
        if sample.kind == _NORMAL:
            dropped[sample.name] = "normal tissue"
        elif len({sample.kind, wanted.get(sample.tumour, _UNSTATED), _UNSTATED}) == 3:
            dropped[sample.name] = "another sample of this patient is listed"
        else:
            by_tumour[sample.tumour].append(sample)
    kept = {}
    for tumour, samples in by_tumour.items():
        chosen = samples[0].barcode
        for sample in samples:
            if sample.barcode.startswith(chosen) or chosen.startswith(sample.barcode):
                kept[sample.name], chosen = tumour, max(chosen, sample.barcode)
            else:
                dropped[sample.name] = f"one sample a patient: {chosen} is kept"
    renamed = {name: f"to its patient, {t}" for name, t in kept.items() if name != t}
    log.record(source, "tumour", renamed, "renamed", renamed.values())
    log.record(source, "tumour", dropped, "dropped", dropped.values())
    normal = sum(reason == "normal tissue" for reason in dropped.values())
    if normal:
        log.remark(f"Dropped {counted(normal, 'normal sample')}.")
    if further := len(dropped) - normal:
        log.remark(f"Kept one sample a patient, and dropped {counted(further, 'other')}.")
    return kept


def require_overlap(sides: Mapping[str, Collection[str]]) -> list[str]:
    """The tumours on all sides, sorted. None, or under a tenth of the smallest, is an error."""
    shared = sorted(set.intersection(*(set(names) for names in sides.values())))
    if shared and len(shared) >= _LEAST_SHARE * min(map(len, sides.values())):
        return shared
    listing = "".join(
        f"\n  {side} ({len(names):,}): {examples(sorted(names))}" for side, names in sides.items()
    )
    found = f"Only {counted(len(shared), 'tumour')}" if shared else "No tumours"
    raise MudpathError(
        f"{found} in common. Names must match exactly, apart from TCGA barcodes.{listing}"
    )


def common_tumours(sides: Mapping[str, Sequence[str] | pd.Index], log: InputLog) -> pd.Index:
    names = {side: list(tumours) for side, tumours in sides.items()}
    shared = require_overlap(names)
    sets = {side: set(tumours) for side, tumours in names.items()}
    for side, tumours in sets.items():
        lost = sorted(tumours.difference(shared))
        absent = (" or ".join(s for s in sets if tumour not in sets[s]) for tumour in lost)
        log.record(side, "tumour", lost, "dropped", (f"not in {where}" for where in absent))
    if len(sets) > 1:
        sizes = ", ".join(f"{side} {len(tumours):,}" for side, tumours in sets.items())
        log.tell(f"Tumours in common: {len(shared):,} ({sizes}).")
    return pd.Index(shared)
