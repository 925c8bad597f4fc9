"""The operations on lanes, in LLVM, which maps them to whatever vectors the processor has."""

import operator
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from intertrial.agents.listener.lanes import TERMS

_intrinsic: Any = intrinsic  # Its own types are for calls from Python, which never happen.
_VECTOR = ir.VectorType(ir.DoubleType(), TERMS)
_INDEX = ir.IntType(32)
_ROW = types.Array(types.float64, 1, "C")


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)  # type: ignore[no-untyped-call]


_LANES = _LanesType()
register_model(_LanesType)(_LanesModel)


def _address(context: Any, builder: Any, kind: Any, row: Any, at: Any) -> Any:
    data = cgutils.create_struct_proxy(kind)(context, builder, row).data
    return builder.bitcast(builder.gep(data, [at]), _VECTOR.as_pointer())


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, TERMS), order))


def _is_row(kind: Any) -> bool:
    return (kind.dtype, kind.ndim, kind.layout) == (_ROW.dtype, _ROW.ndim, _ROW.layout)


def _load(_: Any, row: Any, at: Any) -> Any:
    """`row[at : at + 32]`, with no check of bounds."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, row, *values), align=8)

    return (_LANES(row, types.intp), emit) if _is_row(row) else None


def _store(_: Any, row: Any, at: Any, lanes: Any) -> Any:
    """Write to `row[at : at + 32]`, with no check of bounds."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, row, *values[:2]), align=8)

    return (types.none(row, types.intp, _LANES), emit) if _is_row(row) else None


def _filled(_: Any, number: Any) -> Any:
    """The same number in every lane."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), values[0], _INDEX(0))
        return _shuffled(builder, first, [0] * TERMS)

    return _LANES(types.float64), emit


def _total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        sums = values[0]
        for half in (16, 8, 4, 2, 1):
            sums = builder.fadd(sums, _shuffled(builder, sums, [i ^ half for i in range(TERMS)]))
        return builder.extract_element(sums, _INDEX(0))

    return types.float64(_LANES), emit


def _rotation(by: int) -> Any:
    order = [(lane + by) % TERMS for lane in range(TERMS)]

    def rotated(_: Any, lanes: Any) -> Any:
        return _LANES(_LANES), lambda _, builder, __, values: _shuffled(builder, values[0], order)

    return _intrinsic(rotated)


def _define(operation: Any, instruction: str) -> None:
    def by_lane(_: Any, left: Any, right: Any) -> Any:
        def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
            return getattr(builder, instruction)(*values, flags=("contract",))

        return _LANES(_LANES, _LANES), emit

    apply = _intrinsic(by_lane)

    def choose(left: Any, right: Any) -> Any:
        if left != _LANES:
            return None
        if right == _LANES:
            return lambda left, right: apply(left, right)
        return lambda left, right: apply(left, filled(right))

    overload(operation, strict=False)(choose)


load, store, filled, total = map(_intrinsic, (_load, _store, _filled, _total))
ahead, behind = _rotation(1), _rotation(-1)  # Lane i takes the value of lane i + 1, or of i - 1.
_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
