"""Small problems that a GPU must solve as the CPU does before it is trusted.

Each module here covers one family of operations. It has `results(backend)`, which gives named
arrays, and `TOLERANCE`, the absolute and relative difference allowed between floating-point ones.
"""

import hashlib
import os
import pkgutil
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from mudpath.backends.cuda.sources import KERNELS, digest
from mudpath.backends.interface import Backend
from mudpath.errors import MudpathError
from mudpath.version import __version__


@dataclass(frozen=True)
class Comparison:
    name: str
    difference: float
    agrees: bool


def compare(gpu: Backend, cpu: Backend) -> list[Comparison]:
    comparisons = []
    for title, family in _families().items():
        try:
            found = {name: gpu.to_host(array) for name, array in family.results(gpu).items()}
        except MudpathError:
            raise
        except Exception as error:  # The compiler, the driver and each library have their own.
            raise MudpathError(
                f"The GPU ({gpu.description}) could not run the {title} kernels "
                f"({type(error).__name__}: {error}). Use --backend numpy."
            ) from error
        for name, expected in family.results(cpu).items():
            pair = found[name], cpu.to_host(expected)
            comparisons.append(_comparison(f"{title}: {name}", *pair, family.TOLERANCE))
    return comparisons


def _families() -> dict[str, ModuleType]:
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    return {name: import_module(f"{__name__}.{name}") for name in names}


def _comparison(name: str, found: np.ndarray, expected: np.ndarray, tolerance: float) -> Comparison:
    if found.shape != expected.shape:
        return Comparison(name, np.inf, False)
    same = (found == expected) | (np.isnan(found) & np.isnan(expected))
    found, expected, exact = found[~same], expected[~same], expected.dtype.kind != "f"
    difference = np.abs(found.astype(float) - expected).max(initial=0)
    close = not exact and np.allclose(found, expected, rtol=tolerance, atol=tolerance)
    return Comparison(name, float(difference), bool(same.all() or close))


def has_passed(cupy: Any) -> bool:
    """Whether the current device has agreed with the CPU before, with this software."""
    return _certificate(cupy).exists()


def certify(gpu: Backend, comparisons: list[Comparison]) -> None:
    """Remember that the device passed, or forget that it ever did and stop."""
    certificate = _certificate(gpu.xp)
    failed = [comparison.name for comparison in comparisons if not comparison.agrees]
    with suppress(OSError):  # With a read-only cache every run compares again.
        if failed:
            certificate.unlink(missing_ok=True)
        else:
            certificate.parent.mkdir(parents=True, exist_ok=True)
            certificate.touch()
    if failed:
        raise MudpathError(
            f"The GPU ({gpu.description}) disagrees with the CPU on {', '.join(failed)}. "
            "Use --backend numpy, and please report this with the output of `mudpath doctor`."
        )


def _certificate(cupy: Any) -> Path:
    runtime = cupy.cuda.runtime
    properties = runtime.getDeviceProperties(runtime.getDevice())
    # By model, not by card: a cluster gives each job another one.
    build = (
        properties["name"],
        runtime.driverGetVersion(),
        runtime.runtimeGetVersion(),
        cupy.__version__,
        __version__,
        digest(KERNELS, "*.cu*"),
    )
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser())
    return cache / "mudpath" / "checked-gpus" / hashlib.sha256(repr(build).encode()).hexdigest()
