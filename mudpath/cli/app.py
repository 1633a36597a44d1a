"""The typer application, and the options that its commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from mudpath.options.declaration import Options, options_of

app = typer.Typer(
    name="mudpath",
    help="Find the pathways that drive a cancer.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _shared(name: str) -> typer.models.OptionInfo:
    about = options_of(Options)[name].about
    return typer.Option(metavar=about.metavar, help=about.help)


Out = Annotated[Path, typer.Option(metavar="DIR", help="Folder for the results.")]
Seed = Annotated[int, _shared("seed")]
BackendOption = Annotated[Literal["auto", "numpy", "cuda"], _shared("backend")]
Threads = Annotated[int | None, _shared("threads")]
GeneTable = Annotated[Path | None, _shared("gene_table")]
Quiet = Annotated[bool, typer.Option("--quiet", help="Print errors only.")]
NoReport = Annotated[
    bool, typer.Option("--no-report", help="Write the tables only: no report.html, no figures.")
]
