"""Choosing a backend."""

from typing import Any

from mudpath.backends.interface import Backend
from mudpath.errors import MudpathError, require_whole

_INSTALL = (
    'in the mudpath folder, pip install ".[cuda13]" (or ".[cuda12]" with a driver older than 580)'
)


class GpuUnavailable(MudpathError):
    """No GPU can be used. The message says why, and what to do."""


def get_backend(choice: str | Backend = "auto", threads: int | None = None) -> Backend:
    """The backend of that name. `auto` is `cuda` where a GPU works, else `numpy`.

    A GPU that works but disagrees with the CPU is an error under either name.
    """
    if not isinstance(choice, str):
        return choice
    if choice not in ("auto", "numpy", "cuda"):
        raise MudpathError(f"backend must be auto, numpy or cuda, not {choice!r}.")
    if threads is not None:
        require_whole("--threads", threads, 1)
    from mudpath.backends.cpu import NumpyBackend

    cpu = NumpyBackend(threads)
    if choice == "numpy":
        return cpu
    try:
        cupy = working_cupy()
    except GpuUnavailable:
        if choice == "cuda":
            raise
        return cpu
    from mudpath.backends.checks import require_agreement
    from mudpath.backends.cuda import CudaBackend

    gpu = CudaBackend(cupy, threads)
    require_agreement(gpu, cpu)
    return gpu


def working_cupy() -> Any:
    """The `cupy` module, once it has compiled and run something on a GPU."""
    try:
        import cupy

        cupy.arange(2).get()
    except Exception as error:  # The driver, the loader and the compiler each have their own kinds.
        if isinstance(error, ModuleNotFoundError) and error.name == "cupy":
            raise GpuUnavailable(f"The cuda backend needs CuPy: {_INSTALL}.") from None
        cause = error.__cause__ or error
        raise GpuUnavailable(
            f"CuPy cannot use a GPU here ({type(cause).__name__}: {str(cause).strip()}). Check "
            f"that nvidia-smi lists one and that CuPy matches its driver: {_INSTALL}."
        ) from error
    return cupy
