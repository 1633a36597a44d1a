"""The two backends, and whether a GPU is there to be used."""

from typing import Any

from mudpath.backends.interface import Backend
from mudpath.errors import MudpathError

_INSTALL = (
    'in the mudpath folder, pip install ".[cuda13]" (or ".[cuda12]" for a V100, or with a driver '
    "older than 580)"
)
_OLDEST, _OLDEST_FOR_CUDA_13 = (7, 0), (7, 5)


class GpuUnavailable(MudpathError):
    """No GPU can be used. The message says why, and what to do."""


def get_backend(name: str, threads: int | None = None) -> Backend:
    """`numpy` or `cuda`. An analysis asks its `Machine`, which also checks a GPU's answers."""
    if name == "numpy":
        from mudpath.backends.cpu import NumpyBackend

        return NumpyBackend(threads)
    from mudpath.backends.cuda import CudaBackend

    return CudaBackend(working_cupy(), threads)


def find_gpu() -> tuple[Any, dict[str, Any]]:
    """The `cupy` module and its current device's properties. This starts no context there."""
    try:
        import cupy

        runtime = cupy.cuda.runtime
        properties = runtime.getDeviceProperties(runtime.getDevice())
    except Exception as error:  # The driver and the loader each have their own kinds.
        if isinstance(error, ModuleNotFoundError) and error.name == "cupy":
            raise GpuUnavailable(f"The cuda backend needs CuPy: {_INSTALL}.") from None
        raise _unusable(error) from error
    capability = properties["major"], properties["minor"]
    card = (
        f"The {properties['name'].decode()} has compute capability {capability[0]}.{capability[1]}"
    )
    if capability < _OLDEST:
        raise GpuUnavailable(f"{card}, and the kernels need 7.0 (a V100) or later.")
    if capability < _OLDEST_FOR_CUDA_13 and runtime.runtimeGetVersion() >= 13000:
        raise GpuUnavailable(
            f"{card}, for which CUDA 13 cannot compile: pip uninstall cupy-cuda13x, and then in "
            'the mudpath folder, pip install ".[cuda12]".'
        )
    return cupy, properties


def working_cupy() -> Any:
    """The `cupy` module, once it has compiled and run something on a GPU."""
    cupy, _ = find_gpu()
    try:
        cupy.arange(2).get()
    except Exception as error:  # So has the compiler.
        raise _unusable(error) from error
    return cupy


def _unusable(error: Exception) -> GpuUnavailable:
    cause = error.__cause__ or error
    return GpuUnavailable(
        f"CuPy cannot use a GPU here ({type(cause).__name__}: {str(cause).strip()}). Check "
        f"that nvidia-smi lists one and that CuPy matches its driver: {_INSTALL}."
    )
