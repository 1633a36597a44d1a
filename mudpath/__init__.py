"""Find the pathways that drive a cancer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mudpath.errors import MudpathError as MudpathError
from mudpath.version import __version__ as __version__

if TYPE_CHECKING:
    from mudpath.api.collaboration import collaborate as collaborate
    from mudpath.api.collaboration import enrich as enrich
    from mudpath.api.comparison import compare as compare
    from mudpath.api.fit import fit as fit
    from mudpath.api.prediction import contrast as contrast
    from mudpath.api.prediction import predict as predict
    from mudpath.api.scoring import score as score
    from mudpath.io.fetching.cache import fetch as fetch
    from mudpath.simulation import simulate as simulate
    from mudpath.study.combining import open_study as open_study
    from mudpath.study.running import run_study as run_study


# Imported on first use, so that `mudpath --help` waits for neither pandas nor numba.
_MODULE_OF = {
    "collaborate": "api.collaboration",
    "compare": "api.comparison",
    "contrast": "api.prediction",
    "enrich": "api.collaboration",
    "fetch": "io.fetching.cache",
    "fit": "api.fit",
    "open_study": "study.combining",
    "predict": "api.prediction",
    "run_study": "study.running",
    "score": "api.scoring",
    "simulate": "simulation",
}
__all__ = ["MudpathError"]
__all__ += list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'mudpath' has no attribute {name!r}")
    return getattr(import_module(f"mudpath.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
