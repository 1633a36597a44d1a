"""What a result can do beyond holding its tables: be summarised, drawn and saved."""

import json
import os
import platform
from collections.abc import Mapping
from dataclasses import fields
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Self

from mudpath.data.result import Provenance, Result
from mudpath.io.output import Writer, check_destination, publish, write_table
from mudpath.machine import Machine
from mudpath.options.declaration import Options
from mudpath.report.content import Figures, Page
from mudpath.report.summary import Summary, as_text
from mudpath.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Presented(Result):
    """A public result is this and an analysis's result. It gives `_summary` and `_page`."""

    @classmethod
    def of(cls, result: Result, options: Options, machine: Machine) -> Self:
        """`result`, with the record of the run that made it."""
        parts = {field.name: getattr(result, field.name) for field in fields(result)}
        parts.update(options=options.without_data(), run=_provenance(result, options, machine))
        return cls(**parts)

    def _summary(self) -> Summary:
        raise NotImplementedError

    def _page(self) -> Page:
        """Its module is imported only here, since matplotlib takes half a second."""
        raise NotImplementedError

    def summary(self, inputs: bool = True) -> str:
        """What was found, in plain words; first, with `inputs`, what was read."""
        return "\n".join([*[*self.log.lines, ""] * inputs, as_text(self._summary())])

    def files(self) -> dict[str, Writer]:
        """Each file's name, and the function that writes it to a given path."""
        tables = {
            f"{name}.tsv": partial(write_table, table)
            for name in (*self.TABLES, "inputs")
            if (table := getattr(self, name)) is not None
        }
        return {**tables, "run.json": self._write_run}

    @property
    def figures(self) -> Mapping[str, "Figure"]:
        """The report's figures by name. Each look-up draws a new matplotlib figure."""
        return Figures(self._page())

    def save(self, directory: str | os.PathLike[str], report: bool = True) -> None:
        """Write all files or none, replacing an earlier run of this command in `directory`.

        With `report`, these include `report.html` and `figures/`.
        """
        command = self.run["command"]
        check_destination(directory, command, self.log.paths)
        files = self.files()
        try:
            files |= self._report_files() if report else {}
        except Exception as error:  # A fault in a figure must not cost an hour's analysis.
            publish(directory, command, files, self.log.paths)
            error.add_note(f"The report could not be made, but the tables are in {directory}.")
            raise
        publish(directory, command, files, self.log.paths)

    def _report_files(self) -> dict[str, Writer]:
        from mudpath.report import rendering

        return rendering.report_files(self, self._page())

    def _repr_html_(self) -> str:
        from mudpath.report import rendering

        return rendering.notebook_html(self._page())

    def _write_run(self, path: Path) -> None:
        path.write_text(json.dumps(self.run, indent=2) + "\n", encoding="utf-8")

    def __repr__(self) -> str:
        return self.summary()


@cache
def _library_versions() -> dict[str, str]:
    return {name: version(name) for name in ("numpy", "scipy", "pandas", "numba")}


def _provenance(result: Result, options: Options, machine: Machine) -> Provenance:
    return {
        "command": options.COMMAND,
        "versions": {
            "mudpath": __version__,
            "python": platform.python_version(),
            **_library_versions(),
        },
        "options": options.record(),
        "settled": dict(result.decided),
        "seed": options.seed,
        "backend": machine.used.name if machine.used else "numpy",
        "device": machine.used.description if machine.used else "CPU",
        "inputs": result.log.checksums,
        "timings": {stage: round(seconds, 3) for stage, seconds in machine.timings.items()},
    }
