"""Asking the processor for memory that a compiled loop will soon read."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_WORD = ir.IntType(32)
_BYTES = ir.IntType(8).as_pointer()
_TO_READ, _TO_KEEP, _DATA = _WORD(0), _WORD(3), _WORD(1)


def _prefetch(_: Any, array: Any, at: Any) -> Any:
    """The item `at` of a contiguous array, counted across its axes. It need not exist."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), _BYTES)
        kind = ir.FunctionType(ir.VoidType(), [_BYTES, _WORD, _WORD, _WORD])
        function = builder.module.declare_intrinsic("llvm.prefetch", [_BYTES], kind)
        builder.call(function, [address, _TO_READ, _TO_KEEP, _DATA])

    return types.void(array, types.intp), emit


prefetch: Any = intrinsic(_prefetch)
