"""Public data by name, such as `xena:LUAD/expression`, from a cache that fills itself.

Every analysis imports this module. The rest of the package is loaded only once a name is given.
"""

from typing import Any

from mudpath.data.log import InputLog
from mudpath.io.fetching.names import is_name
from mudpath.progress import Progress, no_progress

__all__ = ["is_name", "locate"]


def locate(source: Any, log: InputLog, progress: Progress = no_progress) -> Any:
    """The path of public data, fetched if need be, with its terms told. All else is unchanged."""
    if not is_name(source):
        return source
    from mudpath.io.fetching.cache import fetch_one

    fetched = fetch_one(source, progress)
    log.tell(fetched.origin)
    log.tell(fetched.terms)
    return fetched.path
