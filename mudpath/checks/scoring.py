"""GSVA with each kernel, and ssGSEA, on counts with many ties."""

import numpy as np

from mudpath.backends.interface import Backend, smoothing
from mudpath.backends.interface.scoring import GeneSets
from mudpath.randomness import generator

TOLERANCE = 1e-9


def results(backend: Backend) -> dict[str, np.ndarray]:
    random = generator(0, "check")
    counts = np.floor(random.lognormal(np.linspace(0, 7, 70)[:, None], 1, (70, 35)))
    sets = GeneSets.of([random.permutation(70)[:size] for size in (2, 9, 40)])
    kernels = {
        "Gaussian": smoothing.gaussian(),
        "Poisson": smoothing.poisson(counts.max()),
        "no": None,
    }
    found = {"ssGSEA": backend.walk_area(counts, sets, _ignore)}
    for name, kernel in kernels.items():
        levels = backend.kernel_cdf(counts, kernel, _ignore)
        found[f"GSVA, {name} kernel"] = backend.set_walk(levels, sets, _ignore)
        levels = backend.kernel_cdf(counts[:, 5:], kernel, _ignore, counts[:, :9])
        found[f"GSVA of new samples, {name} kernel"] = backend.set_walk(levels, sets, _ignore)
    return found


def _ignore(done: int, total: int) -> None:
    """Too short for a progress bar."""
