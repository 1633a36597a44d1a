"""Counter-based random words, and bit counting, for compiled code."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from mudpath.backends.cpu.compilation import inlined

_LOW, _HALF = np.uint64(0xFFFFFFFF), np.uint64(32)


@inlined
def philox(key: np.uint64, permutation: int, block: int) -> tuple[Any, Any, Any, Any]:
    """Philox4x32-10 (Salmon et al. 2011). The words are held in uint64, which vectorises best."""
    key0, key1 = key & _LOW, key >> _HALF
    word0, word1 = np.uint64(block) & _LOW, np.uint64(0)
    word2, word3 = np.uint64(permutation) & _LOW, np.uint64(permutation) >> _HALF
    for _ in range(10):
        product0 = np.uint64(0xD2511F53) * (word0 & _LOW)
        product2 = np.uint64(0xCD9E8D57) * (word2 & _LOW)
        word0, word1 = (product2 >> _HALF) ^ word1 ^ key0, product2
        word2, word3 = (product0 >> _HALF) ^ word3 ^ key1, product0
        key0, key1 = key0 + np.uint64(0x9E3779B9), key1 + np.uint64(0xBB67AE85)
    return word0 & _LOW, word1 & _LOW, word2 & _LOW, word3 & _LOW


@inlined
def below(word: Any, bound: int) -> np.uint64:
    return (np.uint64(word) * np.uint64(np.uint32(bound))) >> _HALF


@inlined
def bit_of(tumour: Any) -> np.uint64:
    """A tumour's bit within word `tumour >> 6` of a bitset."""
    return np.uint64(1) << np.uint64(tumour & 63)


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])
