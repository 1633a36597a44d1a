"""Refusing to draw what a result does not have."""

from collections.abc import Collection

from mudpath.errors import MudpathError
from mudpath.wording import examples


def require_known(names: Collection[str], known: Collection[str], what: str) -> None:
    unknown = [name for name in names if name not in known]
    if unknown or not names:
        raise MudpathError(
            f"There is no {what} {examples(unknown) if unknown else 'to draw'}. "
            f"The result has {examples(known)}."
        )
