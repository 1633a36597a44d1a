"""All that mudpath shows on a terminal, and the steps that every analysis command shares."""

import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import Any

import typer

import mudpath
from mudpath.progress import Progress, no_progress

_CONTROL_CHARACTERS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Names from users' files must not move the cursor or recolour the terminal."""
    return _CONTROL_CHARACTERS.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str, *, err: bool = False) -> None:
    typer.echo(printable(text), err=err)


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


def analyse(function: str, arguments: Mapping[str, Any]) -> None:
    """Call a public function with a command's arguments, save its result and summarise it."""
    from mudpath.io.output import check_destination

    options = {name: v.value if isinstance(v, Enum) else v for name, v in arguments.items()}
    out, quiet = options.pop("out"), options.pop("quiet")
    report = not options.pop("no_report")
    given = (item for v in options.values() for item in (v if isinstance(v, list) else [v]))
    check_destination(out, function, [item for item in given if isinstance(item, Path)])
    with progress_bars(quiet) as progress:
        result = getattr(mudpath, function)(**options, progress=progress)
        progress("Writing the results", 0, 1)
        result.save(out, report)
    if not quiet:
        say(f"{result.summary()}\n\nResults are in {out}{'; open report.html there' * report}")
