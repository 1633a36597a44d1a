"""Reports, and their figures as functions of a result. Each returns a matplotlib figure.

`result.figures` has those of the report; these draw them for any subtype, pathway or tumour.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mudpath.report.collaboration.figures import *  # noqa: F403
    from mudpath.report.comparison.figures import *  # noqa: F403
    from mudpath.report.models.figures import *  # noqa: F403
    from mudpath.report.scoring.figures import *  # noqa: F403
    from mudpath.report.study.figures import *  # noqa: F403

_ANALYSES = ("collaboration", "comparison", "models", "scoring", "study")


def _figures() -> dict[str, Any]:
    """Imported on first use, so that a summary does not wait for matplotlib."""
    modules = [import_module(f"{__name__}.{analysis}.figures") for analysis in _ANALYSES]
    return {name: getattr(module, name) for module in modules for name in module.__all__}


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    is_module = name.startswith("_") or find_spec(f"{__name__}.{name}")
    if is_module or name not in _figures():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _figures()[name]


def __dir__() -> list[str]:
    return sorted(_figures())
