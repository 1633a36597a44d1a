"""A methods paragraph: what a run did, with its own numbers, for a manuscript."""

from collections.abc import Mapping
from dataclasses import dataclass

from mudpath.data.result import Provenance

_SHARED = {
    "Benjamini and Hochberg 1995": "Benjamini Y, Hochberg Y (1995). Controlling the false "
    "discovery rate: a practical and powerful approach to multiple testing. J R Stat Soc B "
    "57:289-300. doi:10.1111/j.2517-6161.1995.tb02031.x",
}
FALSE_DISCOVERY = "q-values control the false discovery rate (Benjamini and Hochberg 1995)."

_PACKAGES = {"python": "Python", "numpy": "NumPy", "scipy": "SciPy", "numba": "Numba"}


@dataclass(frozen=True)
class Methods:
    sentences: list[str]
    works: dict[str, str]
    """Those that the sentences cite."""
    software: str = ""

    @property
    def text(self) -> str:
        return " ".join([*self.sentences, self.software]).strip()

    @property
    def references(self) -> list[str]:
        return list(self.works.values())


def paragraph(run: Provenance, works: Mapping[str, str], *sentences: str) -> Methods:
    """The sentences that are not empty, one on the software, and those `works` that they cite.

    `works` has each reference under its authors and year, as the sentences give them.
    """
    versions = dict(run["versions"])
    own = versions.pop("mudpath")
    others = ", ".join(f"{_PACKAGES.get(name, name)} {v}" for name, v in versions.items())
    software = f"The analysis used mudpath {own} ({others}) with seed {run['seed']}."
    text, known = " ".join(sentences).replace("(", ""), sorted({**_SHARED, **works}.items())
    cited = {key: work for key, work in known if key in text}
    return Methods(list(filter(None, sentences)), cited, software)
