"""The kernels' source files, how they are compiled, and the signatures that they declare."""

import hashlib
import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np

KERNELS = Path(str(files("mudpath.kernels")))

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_KERNEL = re.compile(r'extern\s+"C"\s+__global__\s[^{;]*?(\w+)\s*\(([^()]*)\)\s*\{')
_BOUNDS = re.compile(r"__launch_bounds__\((\d+)[^)]*\)\s*(\w+)\s*\(")
_QUALIFIERS = {"const", "volatile", "__restrict__"}
_DTYPE_OF = {
    "bool": "bool",
    "float": "float32",
    "double": "float64",
    "int": "int32",
    "unsigned": "uint32",
    "unsigned int": "uint32",
    "long long": "int64",
    "unsigned long long": "uint64",
    **{f"{sign}int{bits}_t": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
}


@dataclass(frozen=True)
class Parameter:
    name: str
    dtype: np.dtype
    is_pointer: bool


def digest(folder: Path, pattern: str) -> str:
    """Changes whenever a matching file does."""
    contents = [(path.name, path.read_bytes()) for path in sorted(folder.glob(pattern))]
    return hashlib.sha256(repr(contents).encode()).hexdigest()[:16]


def compiler_options() -> tuple[str, ...]:
    return (
        "--std=c++17",
        # Without this, CUDA 12 takes a generic lambda for host code.
        "--device-as-default-execution-space",
        f"-I{KERNELS}",
        # CuPy's cache is keyed on a file and its options, not on what the file includes.
        f"-DHEADERS_{digest(KERNELS, '*.cuh')}",
    )


def signatures(source: str) -> dict[str, tuple[Parameter, ...]]:
    """The parameters of each `extern "C" __global__` function."""
    return {
        name: tuple(map(_parameter, declarations.split(","))) if declarations.strip() else ()
        for name, declarations in _KERNEL.findall(_COMMENT.sub("", source))
    }


def block_sizes(source: str) -> dict[str, int]:
    """The threads of each kernel whose `__launch_bounds__` starts with a number."""
    return {name: int(threads) for threads, name in _BOUNDS.findall(_COMMENT.sub("", source))}


def _parameter(declaration: str) -> Parameter:
    *words, name = (word for word in re.findall(r"\w+", declaration) if word not in _QUALIFIERS)
    if " ".join(words) not in _DTYPE_OF or declaration.count("*") > 1:
        raise TypeError(f"A kernel takes numbers and pointers to them, not `{declaration.strip()}`")
    return Parameter(name, np.dtype(_DTYPE_OF[" ".join(words)]), "*" in declaration)
