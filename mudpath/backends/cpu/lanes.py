"""512-bit vectors for numba, which LLVM splits to fit the processor.

The lasso's loops are a few dozen elements long. Left to itself the compiler spends longer on
their overlap checks and remainders than on their arithmetic, and keeps no sums in registers.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model


class Lanes(types.Type):
    """8 float64 or 16 float32."""

    def __init__(self, element: Any) -> None:
        self.element, self.count = element, 512 // element.bitwidth
        scalar = ir.DoubleType() if element == types.float64 else ir.FloatType()
        self.vector = ir.VectorType(scalar, self.count)
        super().__init__(f"Lanes({element})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


def _address(context: Any, builder: Any, signature: Any, values: Any, count: int) -> Any:
    array_type = signature.args[0]
    data = context.make_array(array_type)(context, builder, values[0]).data
    vector = ir.VectorType(context.get_data_type(array_type.dtype), count)
    return builder.bitcast(builder.gep(data, [values[1]]), vector.as_pointer())


def _indices(lanes: list[int]) -> Any:
    return ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes)


@intrinsic
def load(typing: Any, array: Any, offset: Any) -> Any:
    """The lanes from `offset` on in a C-ordered array; int16 is converted to float32."""
    converts = array.dtype == types.int16
    lanes = Lanes(types.float32 if converts else array.dtype)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        loaded = builder.load(_address(context, builder, signature, values, lanes.count), align=1)
        return builder.sitofp(loaded, lanes.vector) if converts else loaded

    return lanes(array, types.intp), generate


@intrinsic
def gather(typing: Any, array: Any, offsets: Any, first: Any) -> Any:
    """The elements of a C-ordered array at the `offsets` from their `first` on."""
    lanes = Lanes(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data, places = (
            context.make_array(signature.args[which])(context, builder, values[which]).data
            for which in (0, 1)
        )
        gathered = lanes.vector(None)
        for lane in range(lanes.count):
            place = builder.gep(places, [builder.add(values[2], values[2].type(lane))])
            element = builder.load(builder.gep(data, [builder.load(place)]))
            gathered = builder.insert_element(gathered, element, ir.IntType(32)(lane))
        return gathered

    return lanes(array, offsets, types.intp), generate


@intrinsic
def store(typing: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(
            values[2], _address(context, builder, signature, values, lanes.count), align=1
        )

    return types.void(array, types.intp, Lanes(array.dtype)), generate


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    """A float in every lane."""
    lanes = Lanes(number)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(lanes.vector(None), values[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _indices([0] * lanes.count))

    return lanes(number), generate


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums, count = values[0], lanes.count
        while count > 1:
            count //= 2
            low, high = (
                builder.shuffle_vector(sums, sums, _indices(list(range(first, first + count))))
                for first in (0, count)
            )
            sums = builder.fadd(low, high)
        return builder.extract_element(sums, ir.IntType(32)(0))

    return lanes.element(lanes), generate


@intrinsic
def magnitude(typing: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        name = f"llvm.fabs.v{lanes.count}f{lanes.element.bitwidth}"
        kind = ir.FunctionType(lanes.vector, [lanes.vector])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

    return lanes(lanes), generate


@intrinsic
def if_greater(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then` where `left` > `right`, else `otherwise`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values[:2]), *values[2:])

    return then(left, right, then, otherwise), generate


@intrinsic
def any_greater(typing: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">", *values), ir.IntType(left.count))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(left, right), generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return getattr(builder, instruction)(*values, flags=["contract"])

        return left(left, right), generate

    @overload(operation)
    def on_lanes(left, right):  # type: ignore[no-untyped-def]  # numba compares the signatures
        if isinstance(left, Lanes) and left == right:
            return lambda left, right: apply(left, right)
        return None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
