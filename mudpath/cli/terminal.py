"""All that mudpath shows on a terminal."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from mudpath.progress import Progress, no_progress

_CONTROL_CHARACTERS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Names from users' files must not move the cursor or recolour the terminal."""
    return _CONTROL_CHARACTERS.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str, *, err: bool = False) -> None:
    typer.echo(printable(text), err=err)


def conclude(summary: str, where: str) -> None:
    """`where` the results are is told even if the summary cannot be."""
    try:
        say(f"{summary}\n\n{where}")
    except OSError as error:
        error.add_note(where)
        raise


@contextmanager
def passing_note(text: str, quiet: bool) -> Iterator[None]:
    """Unlike a progress bar it needs no thread, which would keep figures to one core."""
    is_shown = not quiet and sys.stderr.isatty()
    typer.echo(f"{text}\r" * is_shown, nl=False, err=True)
    try:
        yield
    finally:
        typer.echo(f"{' ' * len(text)}\r" * is_shown, nl=False, err=True)


@contextmanager
def progress_bars(quiet: bool) -> Iterator[Progress]:
    if quiet or not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
        rich.TimeRemainingColumn(),
    )
    with rich.Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        bar = bars.add_task("Reading", total=None)
        current = ""

        def report(task: str, done: int, total: int) -> None:
            nonlocal current
            if task != current:
                current = task
                bars.reset(bar, description=printable(task))
            bars.update(bar, completed=done, total=total)

        yield report
