"""Arrays (items, LANES) whose rows are vectors, with a lane for each permutation or tumour.

Which genes, pairs and pathways exist is the same in every lane. Code that works on whole rows
therefore never branches on the data, and reads as if it handled one lane.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from mudpath.backends.cpu.lanes import Lanes, address, as_lanes, indices

LANES = 32
_ROW = Lanes(types.float64, LANES)
TILE = 8
_HALVES = (range(TILE // 2), range(TILE // 2, TILE))


def empty_rows(count: int, dtype: type = np.float64, width: int = LANES) -> np.ndarray:
    """Aligned to cache lines, since a vector that straddles two costs twice as much."""
    size = int(count) * width * np.dtype(dtype).itemsize
    raw = np.empty(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(int(count), width)


def aligned(array: np.ndarray) -> np.ndarray:
    copy = empty_rows(1, array.dtype.type, array.size).reshape(array.shape)
    copy[...] = array
    return copy


def _row_address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    offset = builder.mul(values[1], values[1].type(LANES))
    return address(context, builder, signature, (values[0], offset), LANES)


@intrinsic
def row(typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row_address(context, builder, signature, values), align=1)

    return Lanes(array.dtype, LANES)(array, types.intp), generate


@intrinsic
def put(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Sets a row to lanes of its own type, or to a number."""
    kind = Lanes(array.dtype, LANES)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = as_lanes(context, builder, values[2], lanes, kind)
        builder.store(vector, _row_address(context, builder, signature, values), align=1)

    return types.void(array, types.intp, lanes), generate


@intrinsic
def each(typing: Any, number: Any) -> Any:
    """A row of float64, from a number or a row of a narrower type."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if isinstance(number, Lanes):
            widen = builder.fpext if number.element == types.float32 else builder.uitofp
            return widen(values[0], _ROW.vector)
        return as_lanes(context, builder, values[0], number, _ROW)

    return _ROW(number), generate


@intrinsic
def exp(typing: Any, lanes: Any) -> Any:
    """To the last digit or so, for arguments up to 700. Under -708 it is 0."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def multiply_add(a: Any, b: Any, c: Any) -> Any:
            return builder.fadd(builder.fmul(a, b, flags=["contract"]), c, flags=["contract"])

        def number(value: float) -> Any:
            return ir.Constant(lanes.vector, [value] * lanes.count)

        # Adding this rounds to a whole power of two, and leaves it, biased, in the low bits.
        shift = number(1.5 * 2.0**52 + 1023)
        shifted = multiply_add(values[0], number(1 / math.log(2)), shift)
        power = builder.fsub(shifted, shift)
        rest = multiply_add(power, number(-6.93147180369123816490e-01), values[0])
        rest = multiply_add(power, number(-1.90821492927058770002e-10), rest)
        series = number(1 / math.factorial(13))
        for degree in range(12, -1, -1):
            series = multiply_add(series, rest, number(1 / math.factorial(degree)))
        words = ir.VectorType(ir.IntType(64), lanes.count)
        scale = builder.shl(builder.bitcast(shifted, words), ir.Constant(words, [52] * lanes.count))
        value = builder.fmul(series, builder.bitcast(scale, lanes.vector))
        return builder.select(builder.fcmp_ordered(">", values[0], number(-708)), value, number(0))

    return lanes(lanes), generate


@intrinsic
def transpose_tile(typing: Any, source: Any, corner: Any, target: Any, new_corner: Any) -> Any:
    """Copies TILE x TILE cells between C-ordered matrices. Corners are (row, column)."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def lines(which: int) -> list[Any]:
            array = context.make_array(signature.args[which])(context, builder, values[which])
            width = builder.extract_value(array.shape, 1)
            top, left = (builder.extract_value(values[which + 1], axis) for axis in (0, 1))
            kind = ir.VectorType(context.get_data_type(source.dtype), TILE).as_pointer()
            starts = (builder.mul(builder.add(top, top.type(line)), width) for line in range(TILE))
            return [
                builder.bitcast(builder.gep(array.data, [builder.add(start, left)]), kind)
                for start in starts
            ]

        vectors = [builder.load(line, align=1) for line in lines(0)]
        half = TILE // 2
        zipped = [[side * TILE + lane for lane in lanes for side in (0, 1)] for lanes in _HALVES]
        for _ in range(3):  # Three perfect shuffles of eight lines transpose them.
            vectors = [
                builder.shuffle_vector(vectors[line], vectors[line + half], indices(order))
                for line in range(half)
                for order in zipped
            ]
        for vector, line in zip(vectors, lines(2), strict=True):
            builder.store(vector, line, align=1)

    pair = types.UniTuple(types.intp, 2)
    return types.void(source, pair, target, pair), generate
