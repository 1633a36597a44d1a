"""A GPU as a backend sees it: CuPy, checked kernel launches and batches that fit its memory."""

import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from mudpath.backends.cuda.sources import (
    KERNELS,
    Parameter,
    block_sizes,
    compiler_options,
    signatures,
)
from mudpath.errors import MudpathError
from mudpath.parallel import Item, Output, available_cores

WARP = 32

# The rest is for CuPy's temporaries, its libraries' workspaces and a fragmented pool.
_BATCH_SHARE_OF_FREE_MEMORY = 0.5


class Device:
    """CuPy's current device. `xp` is the `cupy` module, or a stand-in for it."""

    name = "cuda"
    kernel_folder = KERNELS

    def __init__(self, xp: Any, threads: int | None = None) -> None:
        self.xp = xp
        self.threads = threads or available_cores()
        device = xp.cuda.Device()
        properties = xp.cuda.runtime.getDeviceProperties(device.id)
        self.description = (
            f"{properties['name'].decode()}, {properties['totalGlobalMem'] / 2**30:.0f} GiB"
        )
        self.batch_bytes: int = min(256 << 20, properties["totalGlobalMem"] // 128)
        self.multiprocessors: int = device.attributes["MultiProcessorCount"]
        self.shared_limit: int = device.attributes["MaxSharedMemoryPerBlockOptin"]
        """Bytes of shared memory that one block may have, static and dynamic together."""
        self._kernels: dict[str, tuple[Any, tuple[Parameter, ...]]] = {}
        self._block_sizes: dict[str, int] = {}

    def to_host(self, array: Any) -> np.ndarray:
        return self.xp.asnumpy(array)

    def spare_bytes(self) -> int:
        return self.free_memory() // 4

    def map(self, function: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
        return map(function, items)

    def to_device(self, array: Any, dtype: Any = None) -> Any:
        """A host or device array as a kernel takes it, copied only when it must be."""
        return self.xp.ascontiguousarray(self.xp.asarray(array, dtype=dtype))

    def shared_room(self, kernel: str) -> int:
        """The most `shared_bytes` that a launch of `kernel` may ask for."""
        return max(0, self.shared_limit - self._load(kernel)[0].shared_size_bytes)

    def block_size(self, kernel: str, items: int | None = None) -> int:
        """The threads in `kernel`'s `__launch_bounds__`, or fewer if `items` need fewer."""
        self._load(kernel)
        most = self._block_sizes[kernel]
        return most if items is None else min(most, WARP * max(1, -(-int(items) // WARP)))

    def launch_over(
        self, kernel: str, threads: int, /, *arguments: Any, rows: int = 1, **named: Any
    ) -> None:
        """`launch` with at least `threads` threads along the grid's x, and `rows` along its y."""
        size = self.block_size(kernel)
        self.launch(kernel, (-(-threads // size), rows), size, *arguments, **named)

    def launch(
        self,
        kernel: str,
        blocks: int | tuple[int, ...],
        threads: int,
        /,
        *arguments: Any,
        shared_bytes: int = 0,
        **named: Any,
    ) -> None:
        """Run `kernel`, named as "file.function", on arguments given by position or by name.

        CuPy checks nothing, so each argument is checked here against the declaration in the file.
        Numbers take the declared type if they fit it; None is a null pointer.
        """
        function, parameters = self._load(kernel)
        remaining = [parameter.name for parameter in parameters[len(arguments) :]]
        if len(arguments) > len(parameters) or set(named) != set(remaining):
            expected = ", ".join(parameter.name for parameter in parameters)
            raise TypeError(
                f"{kernel} takes ({expected}), not {len(arguments)} by position and {list(named)}"
            )
        values = (*arguments, *(named[name] for name in remaining))
        checked = tuple(
            self._checked(kernel, *pair) for pair in zip(parameters, values, strict=True)
        )
        if shared_bytes:
            if shared_bytes > (room := self.shared_room(kernel)):
                raise ValueError(f"{kernel} has {room} bytes of shared memory, not {shared_bytes}")
            if shared_bytes > function.max_dynamic_shared_size_bytes:
                function.max_dynamic_shared_size_bytes = room
        grid = tuple(map(operator.index, blocks if isinstance(blocks, tuple) else (blocks,)))
        if all(grid):
            function(grid, (operator.index(threads),), checked, shared_mem=int(shared_bytes))

    def free_memory(self) -> int:
        """Bytes that can still be allocated, counting what CuPy's pool holds in reserve."""
        pool = self.xp.get_default_memory_pool()
        return self.xp.cuda.runtime.memGetInfo()[0] + pool.free_bytes()

    def in_batches(
        self,
        work: Callable[[int, int], Output],
        total: int,
        bytes_each: int,
        most: int | None = None,
    ) -> Iterator[Output]:
        """`work(start, stop)` over range(total), in order, in batches of `most` items at most.

        A batch that runs out of memory is tried again at half the size, so `work` must allocate
        before it changes anything that outlives it.
        """
        fitting = int(self.free_memory() * _BATCH_SHARE_OF_FREE_MEMORY / max(bytes_each, 1))
        size = max(1, min(fitting, most or total))
        start = 0
        while start < total:
            stop = min(start + size, total)
            try:
                output = work(start, stop)
            except MemoryError as error:  # CuPy's OutOfMemoryError is one.
                size = (stop - start) // 2
                if size == 0:
                    raise MudpathError(
                        f"The GPU ({self.description}) has too little free memory for this input. "
                        "Stop other programs that use it, or use --backend numpy."
                    ) from error
            else:
                yield output
                start = stop

    def _load(self, kernel: str) -> tuple[Any, tuple[Parameter, ...]]:
        if kernel not in self._kernels:
            file = kernel.partition(".")[0]
            source = (self.kernel_folder / f"{file}.cu").read_text(encoding="utf-8")
            module = self.xp.RawModule(code=source, options=compiler_options())
            for name, parameters in signatures(source).items():
                self._kernels[f"{file}.{name}"] = module.get_function(name), parameters
            for name, threads in block_sizes(source).items():
                self._block_sizes[f"{file}.{name}"] = threads
        return self._kernels[kernel]

    def _checked(self, kernel: str, parameter: Parameter, value: Any) -> Any:
        where = f"`{parameter.name}` of {kernel}"
        if not parameter.is_pointer:
            if not isinstance(value, int | float | np.number | np.bool_):
                raise TypeError(f"{where} takes a number, not {type(value).__name__}")
            if parameter.dtype.kind == "f":
                return parameter.dtype.type(value)
            if isinstance(value, float | np.floating):
                raise TypeError(f"{where} takes {parameter.dtype}, not {value!r}")
            return parameter.dtype.type(int(value))  # NumPy refuses an int that does not fit.
        if value is None:
            return None
        if not isinstance(value, self.xp.ndarray):
            raise TypeError(f"{where} takes a device array, not {type(value)}")
        if value.dtype != parameter.dtype:
            raise TypeError(f"{where} takes {parameter.dtype}, not {value.dtype}")
        if not value.flags.c_contiguous:
            raise TypeError(f"{where} takes a C-contiguous array")
        return value
