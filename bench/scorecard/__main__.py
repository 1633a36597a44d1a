"""`python -m bench.scorecard DATA`: every analysis on the real cohorts, with default settings."""

import pkgutil
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from bench.tables import markdown

PARTS = [m.name for m in pkgutil.iter_modules([str(Path(__file__).parent)]) if m.name != "__main__"]


def main(
    data: Annotated[Path, typer.Argument(exists=True, help="The folder of real data.")],
    parts: Annotated[list[str] | None, typer.Argument(help=", ".join(PARTS))] = None,
) -> None:
    for part in parts or PARTS:
        for title, table in import_module(f"bench.scorecard.{part}").tables(data):
            print(f"## {title}\n\n{markdown(table.astype(str))}", flush=True)


if __name__ == "__main__":
    typer.run(main)
