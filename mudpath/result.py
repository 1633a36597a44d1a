"""What every analysis returns."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from mudpath.data.log import InputLog
from mudpath.io.output import Writer, check_destination, publish, write_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(repr=False, kw_only=True)
class Result:
    """Tables as attributes, with the record of the run that made them."""

    TABLES: ClassVar[tuple[str, ...]] = ()

    run: dict[str, Any]
    log: InputLog

    @property
    def inputs(self) -> pd.DataFrame:
        """Every gene, tumour or set that was dropped, merged or renamed, and why."""
        return self.log.table

    def findings(self) -> list[str]:
        """What was found, in plain words, a line each."""
        raise NotImplementedError

    def summary(self) -> str:
        return "\n".join([*self.log.lines, "", *self.findings()])

    def files(self) -> dict[str, Writer]:
        """Each file's name, and the function that writes it to a given path."""
        tables = {
            f"{name}.tsv": partial(write_table, getattr(self, name))
            for name in (*self.TABLES, "inputs")
        }
        return {**tables, "run.json": self._write_run}

    @property
    def figures(self) -> Mapping[str, "Figure"]:
        """The report's figures by name. Each look-up draws a new matplotlib figure."""
        from mudpath.report import content, pages

        return content.Figures(pages.page_of(self))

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
        from mudpath.report import pages, rendering

        return rendering.report_files(self, pages.page_of(self))

    def _repr_html_(self) -> str:
        from mudpath.report import pages, rendering

        return rendering.notebook_html(self, pages.page_of(self))

    def _write_run(self, path: Path) -> None:
        path.write_text(json.dumps(self.run, indent=2) + "\n", encoding="utf-8")

    def __repr__(self) -> str:
        return self.summary()
