"""A stand-in for the `cupy` module that runs the real kernel files on the CPU."""

import ctypes
from types import SimpleNamespace

import numpy as np

from tests.emulator import build
from tests.emulator.arrays import ArrayModule, DeviceArray, Memory

DEFAULT_SHARED_BYTES = 48 * 1024
MOST_SHARED_BYTES = 227 * 1024  # An H100's.
MOST_BLOCKS = (2**31 - 1, 65535, 65535)


class LaunchError(RuntimeError):
    pass


class Kernel:
    shared_size_bytes = 0

    def __init__(self, library, name, reverse):
        self.max_dynamic_shared_size_bytes = DEFAULT_SHARED_BYTES
        self._library, self._name, self._reverse = library, name, reverse

    def __call__(self, grid, block, arguments, *, shared_mem=0):
        grid = (*grid, 1, 1)[:3]
        (threads,) = block
        if not (
            1 <= threads <= 1024
            and all(1 <= size <= most for size, most in zip(grid, MOST_BLOCKS, strict=True))
            and 0 <= shared_mem <= self.max_dynamic_shared_size_bytes <= MOST_SHARED_BYTES
        ):
            raise LaunchError(f"{self._name}<<<{grid}, {threads}, {shared_mem}>>> is invalid")
        cells = [_cell(argument) for argument in arguments]
        error = build.runtime().launch(
            self._library[f"run_{self._name}"],
            (ctypes.c_void_p * len(cells))(*(cell.ctypes.data for cell in cells)),
            ctypes.c_void_p(self._library.shared_anchor()),
            (ctypes.c_uint * 3)(*grid),
            threads,
            ctypes.c_size_t(shared_mem),
            self._reverse,
        )
        if error:
            raise LaunchError(f"{self._name}: {error.decode()}")


def _cell(argument):
    """The bytes that a kernel receives for an argument."""
    if isinstance(argument, DeviceArray):
        return np.array(argument.values.ctypes.data, np.uintp)
    return np.array(np.uintp(0) if argument is None else argument)


class Emulator(ArrayModule):
    """`reverse` runs blocks, warps and lanes from last to first."""

    __version__ = "emulated"

    def __init__(self, reverse=False):
        memory = Memory(capacity=2**30)
        super().__init__(memory)
        self._reverse = reverse
        attributes = {"MultiProcessorCount": 2, "MaxSharedMemoryPerBlockOptin": MOST_SHARED_BYTES}
        properties = {"name": b"Emulated GPU", "totalGlobalMem": memory.capacity}
        properties |= {"major": 9, "minor": 0, "multiProcessorCount": 132}
        self.properties = properties
        self.cuda = SimpleNamespace(
            Device=lambda: SimpleNamespace(id=0, attributes=attributes),
            runtime=SimpleNamespace(
                getDevice=lambda: 0,
                getDeviceCount=lambda: 1,
                getDeviceProperties=lambda device: properties,
                memGetInfo=lambda: (memory.capacity - memory.used, memory.capacity),
                driverGetVersion=lambda: 0,
                runtimeGetVersion=lambda: 0,
            ),
        )

    def get_default_memory_pool(self):
        return SimpleNamespace(free_bytes=lambda: 0)

    def RawModule(self, *, code, options):
        library = build.kernels(code, options)
        return SimpleNamespace(get_function=lambda name: Kernel(library, name, self._reverse))
