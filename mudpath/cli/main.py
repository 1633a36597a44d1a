"""The `mudpath` command."""

import os
import sys
from contextlib import suppress
from typing import Annotated, NoReturn

import typer

import mudpath
from mudpath.cli import analyses, doctor, examples, fetch, study  # noqa: F401
from mudpath.cli.app import app
from mudpath.cli.interrupts import certain_interrupts
from mudpath.cli.process import tuned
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


def program() -> None:
    """`main`, in a process of its own."""
    with tuned(), certain_interrupts():
        main()


def main() -> None:
    try:
        app()
    except mudpath.MudpathError as error:
        _fail(str(error), error)
    except MemoryError as error:
        _fail(f"out of memory. Try fewer --threads or a larger machine. {error}", error)
    except OSError as error:
        _fail(f"{error}.", error)


def _fail(message: str, error: BaseException) -> NoReturn:
    try:
        sys.stdout.flush()
    except OSError as full:
        message = f"Could not print to standard output: {full.strerror}."
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it again.
    with suppress(OSError):
        say("\n".join([f"Error: {message}".strip(), *getattr(error, "__notes__", [])]), err=True)
    sys.exit(1)
