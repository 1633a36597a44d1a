"""Find the pathways that drive a cancer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mudpath.errors import MudpathError as MudpathError
from mudpath.version import __version__ as __version__

if TYPE_CHECKING:
    from mudpath.collaboration.analysis import collaborate as collaborate
    from mudpath.collaboration.analysis import enrich as enrich
    from mudpath.io.fetching.cache import fetch as fetch
    from mudpath.models.contrast import contrast as contrast
    from mudpath.models.fit import fit as fit
    from mudpath.models.predict import predict as predict
    from mudpath.scoring.score import score as score
    from mudpath.simulation import simulate as simulate
    from mudpath.study.combining import open_study as open_study
    from mudpath.study.running import run_study as run_study


# Imported on first use, so that `mudpath --help` waits for neither pandas nor numba.
_MODULE_OF = {
    "collaborate": "collaboration.analysis",
    "contrast": "models.contrast",
    "enrich": "collaboration.analysis",
    "fetch": "io.fetching.cache",
    "fit": "models.fit",
    "open_study": "study.combining",
    "predict": "models.predict",
    "run_study": "study.running",
    "score": "scoring.score",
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
