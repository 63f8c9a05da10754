"""The one way that we compile a loop. This package is our only use of numba's private parts."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from newsloom.domain.jit.addresses import by_address
from newsloom.domain.jit.compiler import EntryCompiler, InnerCompiler
from newsloom.domain.jit.disk_cache import keep_on_disk

__all__ = [
    "ENTRY_POINTS",
    "by_address",
    "compiled",
    "compiled_in_place",
    "compiled_inner",
    "prepare",
]

Function = TypeVar("Function", bound=Callable[..., Any])

ENTRY_POINTS: list[Any] = []  # the loops that Python can call, in the modules imported so far

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_IN_PLACE: dict[str, Any] = _OPTIONS | {"_nrt": False}
_INNER: dict[str, Any] = _IN_PLACE | {"no_cpython_wrapper": True}


def compiled(function: Function) -> Function:
    """Compile on first call, keep the result on disk, and run without the interpreter's lock."""
    return _entry_point(function, _OPTIONS)


def compiled_in_place(function: Function) -> Function:
    """The same for a function that allocates no array, which spares all reference counting."""
    return _entry_point(function, _IN_PLACE)


def compiled_inner(function: Function) -> Function:
    """For a function that only compiled code calls, and that allocates no array.

    It takes every signed integer as 64 bits. Left alone, numba would compile it afresh for each
    width, and for each constant, that a caller passes.
    """
    dispatcher: Any = numba.njit(pipeline_class=InnerCompiler, **_INNER)(function)
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kws: template(tuple(map(_widened, args)), kws)
    return cast(Function, dispatcher)


def prepare(function: Any, *arguments: Any) -> None:
    """Compile or load a loop for arguments like these, without running it."""
    function._compile_for_args(*arguments)


def _entry_point(function: Function, options: dict[str, Any]) -> Function:
    dispatcher: Any = numba.njit(pipeline_class=EntryCompiler, **options)(function)
    keep_on_disk(dispatcher)
    ENTRY_POINTS.append(dispatcher)
    return cast(Function, dispatcher)


def _widened(kind: Any) -> Any:
    kind = getattr(kind, "literal_type", kind)
    return numba.int64 if getattr(kind, "signed", False) else kind
