"""What a backend is besides its operations: a place for arrays, and threads or none."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

import numpy as np

from mudpath.parallel import Item, Output


class Arrays(Protocol):
    name: str
    description: str
    """The hardware, in words."""
    threads: int
    xp: Any
    """The array module: NumPy or CuPy."""
    batch_bytes: int
    """The size of array on which `xp` does best: within a CPU's cache, or enough to fill a GPU."""

    def to_host(self, array: Any) -> np.ndarray: ...

    def spare_bytes(self) -> int:
        """How much a caller may keep there, to save computing it again."""
        ...

    def map(self, function: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
        """`function` of each item, in order: on all threads of a CPU, or in turn for a GPU."""
        ...
