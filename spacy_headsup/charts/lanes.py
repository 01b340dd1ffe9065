"""A numba type that holds one float32 for each of eight heads.

A sentence's rows are too short for the compiler's own vectoriser. Every head runs the same chart
with the same loop bounds, though, so we give each head a lane of a vector register.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
# Lets a multiplication and an addition fuse, and nothing else: sums keep their order.
_FLAGS = ("contract",)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="HeadsupLanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _as_vector(context: Any, builder: Any, value: Any, value_type: Any) -> Any:
    if value_type == _lanes:
        return value
    scalar = context.cast(builder, value, value_type, types.float32)
    first = builder.insert_element(_VECTOR(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _vectors(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    return [
        _as_vector(context, builder, *pair) for pair in zip(values, signature.args, strict=True)
    ]


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    @type_callable(function)
    def type_operator(context: Any) -> Any:
        return lambda left, right: _lanes if _lanes in (left, right) else None

    @lower_builtin(function, _LanesType, _LanesType)
    @lower_builtin(function, _LanesType, types.Number)
    @lower_builtin(function, types.Number, _LanesType)
    def lower_operator(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = _vectors(context, builder, signature, values)
        return getattr(builder, instruction)(*operands, flags=_FLAGS)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def _is_table(array: Any) -> bool:
    return array.dtype == types.float32 and array.layout == "C"


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, values[0])
    index = [
        context.cast(builder, value, value_type, types.intp)
        for value, value_type in zip(
            cgutils.unpack_tuple(builder, values[1]), index_type, strict=True
        )
    ]
    first_lane = [*index, context.get_constant(types.intp, 0)]
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, first_lane)
    return builder.bitcast(pointer, _VECTOR.as_pointer())


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """Return `array[index]`, for a float32 array whose last axis is the lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4, typ=_VECTOR)

    return (_lanes(array, index), generate) if _is_table(array) else None


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Set `array[index]`, for a float32 array whose last axis is the lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return (types.none(array, index, _lanes), generate) if _is_table(array) else None


@intrinsic
def broadcast(typing: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _vectors(context, builder, signature, values)[0]

    return _lanes(number), generate


@intrinsic
def sqrt(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        function_type = ir.FunctionType(_VECTOR, [_VECTOR])
        name = f"llvm.sqrt.v{LANES}f32"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, function_type, name), values
        )

    return _lanes(_lanes), generate


@intrinsic
def where_less(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """Return `then` in the lanes where `left < right`, and `otherwise` in the rest."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b, if_less, if_not = _vectors(context, builder, signature, values)
        return builder.select(builder.fcmp_ordered("<", a, b), if_less, if_not)

    return _lanes(left, right, then, otherwise), generate
