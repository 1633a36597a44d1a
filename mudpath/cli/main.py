"""The `mudpath` command."""

import sys
from typing import Annotated

import typer

import mudpath
from mudpath.cli import analyses, doctor, examples, fetch, study  # noqa: F401
from mudpath.cli.app import app
from mudpath.cli.terminal import say


def _show_version(asked: bool) -> None:
    if asked:
        say(f"mudpath {mudpath.__version__}")
        raise typer.Exit


@app.callback()
def _global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None: ...


def main() -> None:
    try:
        app()
    except mudpath.MudpathError as error:
        say(f"Error: {error}", err=True)
        sys.exit(1)
    except MemoryError as error:
        say(f"Error: out of memory. Try fewer --threads or a larger machine. {error}", err=True)
        sys.exit(1)
