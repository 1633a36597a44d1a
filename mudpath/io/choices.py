"""What `--columns` says of an input, which then needs no guess."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from mudpath.errors import MudpathError
from mudpath.io.columns import ROLES

INPUTS = (
    *("mutations", "samples", "expression", "cnv", "gene-positions", "scores", "features"),
    *("fusions", "clinical", "subtypes", "fold-file", "pathways", "network", "gene-table"),
    *("lengths", "coverage", "cancer-genes", "known-drivers", "driver-genes", "panel"),
)
_LAYOUTS = {"tumours": ("rows", "columns", "files"), "sets": ("rows", "columns")}
_SETTINGS = (*ROLES, *_LAYOUTS, "skip", "normal")
_ASSIGNMENT = re.compile(r"\s*(?:--)?([\w-]+)\.(\w+)\s*=\s*(.+?)\s*")


@dataclass(frozen=True)
class Choices:
    input: str = ""
    """As its option is called."""
    values: Mapping[str, list[str]] = field(default_factory=dict)

    def get(self, setting: str) -> str | None:
        return self.values[setting][-1] if setting in self.values else None

    def option(self, setting: str, value: str = "NAME") -> str:
        """What a message tells the user to add."""
        return f"--columns {self.input or 'INPUT'}.{setting}={value}"


def parse_choices(texts: Iterable[str]) -> dict[str, Choices]:
    """Each input's choices, from texts like `mutations.tumour=Case`."""
    values: dict[str, dict[str, list[str]]] = {name: defaultdict(list) for name in INPUTS}
    for text in texts:
        if not (match := _ASSIGNMENT.fullmatch(text)):
            raise MudpathError(
                f"--columns takes INPUT.ROLE=NAME, as in mutations.tumour=Case, not {text!r}."
            )
        name, value = match[1].replace("_", "-"), match[3]
        setting = match[2].lower().replace("tumor", "tumour")
        for word, allowed in ((name, INPUTS), (setting, _SETTINGS), (value, _LAYOUTS.get(setting))):
            if allowed and word not in allowed:
                raise MudpathError(f"--columns {text}: {word!r} is none of {', '.join(allowed)}.")
        values[name][setting].append(value)
    return {name: Choices(name, dict(settings)) for name, settings in values.items()}
