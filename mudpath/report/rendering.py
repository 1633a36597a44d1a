"""A page as files, and as a notebook's output."""

import base64
import hashlib
import re
from collections.abc import Iterable
from functools import cache, partial
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import pandas as pd

from mudpath import forking
from mudpath.data.result import Result
from mudpath.io.output import Writer
from mudpath.report.content import Page, Plot, Table
from mudpath.report.figures import export
from mudpath.report.payload import encoded_table, packed
from mudpath.report.summary import pieces

_SCRIPTS = ("elements.js", "search.js", "table.js", "charts.js", "details.js", "page.js")
_LONGEST_STEM = 60
_NOTEBOOK_ROWS, _NOTEBOOK_DPI = 8, 130


class _Drawing(NamedTuple):
    stem: str
    svg: str
    png: bytes
    embedded: str
    inches: float


def report_files(result: Result, page: Page) -> dict[str, Writer]:
    """`report.html` and the figures, all drawn before any is written."""
    stems = _stems(plot.name for plot in page.plots)
    tasks = [partial(_drawn, *each) for each in zip(page.plots, stems, count(), strict=False)]
    with forking.begun(tasks, result.run["options"].get("threads")) as outputs:
        parts = _parts(result, page)
        drawings = {plot.name: drawing for plot, drawing in zip(page.plots, outputs, strict=True)}
    html = _template("report.html").render(parts, drawings=drawings)
    contents = {}
    for drawing in drawings.values():
        contents[f"figures/{drawing.stem}.svg"] = drawing.svg.encode()
        contents[f"figures/{drawing.stem}.png"] = drawing.png
    contents["report.html"] = html.encode(errors="replace")
    return {name: partial(_write, data) for name, data in contents.items()}


def _drawn(plot: Plot, stem: str, number: int) -> _Drawing:
    figure = plot.draw()
    png, (svg, inches) = export.png(figure), export.svg(figure, stem)
    return _Drawing(stem, svg, png, export.embedded(svg, f"f{number}-"), round(inches, 2))


def _write(data: bytes, path: Path) -> None:
    path.write_bytes(data)


def _stems(names: Iterable[str]) -> list[str]:
    """File names that are safe and distinct on every file system, whatever users' names hold."""
    stems: list[str] = []
    for name in names:
        stem = re.sub(r"[^a-z0-9]+", "-", name.lower())[:_LONGEST_STEM].strip("-")
        options = (stem + f"-{number}" * (number > 1) for number in count(1))
        stems.append(next(option for option in options if option not in stems))
    return stems


def _parts(result: Result, page: Page) -> dict[str, Any]:
    """All that the page's template takes but the drawings."""
    checksums = pd.DataFrame(list(result.run["inputs"].items()), columns=["file", "sha256"])
    inputs = [
        Table("Dropped, merged or renamed", result.inputs, "inputs.tsv"),
        Table("Input files", checksums, "run.json"),
    ]
    data = {
        "tables": [encoded_table(table) for table in (*page.tables, *inputs)],
        "names": [(key, name * (name != key)) for key, name in page.names.items()],
        "meanings": list(page.meanings.items()),
        **page.details(),
    }
    script = "\n".join(['"use strict";', *map(_asset, _SCRIPTS)])
    return {
        "page": page,
        "run": result.run,
        "input_lines": result.log.lines,
        "input_tables": inputs,
        "methods": page.methods(),
        "data": packed(data),
        "style": _asset("report.css"),
        "script": script,
        "script_digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }


def notebook_html(page: Page) -> str:
    """The findings, the first figure and the top of each table, with no script."""
    picture = export.png(page.plots[0].draw(), _NOTEBOOK_DPI) if page.plots else b""
    return _template("notebook.html").render(
        page=page,
        picture=base64.b64encode(picture).decode(),
        tables=[(table, _head(table.rows)) for table in page.tables if len(table.rows)],
    )


def _head(rows: pd.DataFrame) -> str:
    return rows.head(_NOTEBOOK_ROWS).to_html(
        index=False, border=0, na_rep="", float_format="{:.3g}".format, escape=True
    )


def _typeset(line: str) -> str:
    """A summary's line with proper signs, and its leading number kept beside its name."""
    return re.sub(r"(?<=\b[pq]) <= ", " ≤ ", re.sub(r"^ *([\d.]+%?)  ", "\\1\u00a0\u00a0", line))


def _asset(name: str) -> str:
    return (files("mudpath.report") / "templates" / name).read_text(encoding="utf-8")


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["typeset"] = _typeset
    environment.filters["pieces"] = pieces
    return environment.get_template(name)
