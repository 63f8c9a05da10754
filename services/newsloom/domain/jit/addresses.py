"""Passing a large named tuple between compiled functions as one pointer.

numba passes a tuple by value, and each array in it as seven numbers. For the kernel's state that
is some 250 arguments a call, which LLVM is slow to compile.
"""

import zlib
from typing import Any, TypeVar

from numba.core import cgutils, types
from numba.core.datamodel import models, register_default
from numba.core.imputils import lower_getattr_generic
from numba.core.pythonapi import NativeValue, unbox
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.core.typing.typeof import typeof_impl

Class = TypeVar("Class", bound=type)


def by_address(named_tuple: Class) -> Class:
    """Compiled code may then read its members by name and pass it on, but not build or unpack it.

    It is only for `compiled_in_place` and `compiled_inner`, since nothing counts its references.
    """
    by_value = typeof_impl.dispatch(tuple)
    typeof_impl.register(named_tuple, lambda value, context: Address(by_value(value, context)))
    return named_tuple


class Address(types.Type):
    def __init__(self, members: Any) -> None:
        self.members = members
        name = members.instance_class.__name__
        # The members' own name is tens of kilobytes long, and would be part of every symbol.
        super().__init__(f"{name}_{zlib.crc32(members.name.encode()):x}")


def mark_unchanging(context: Any, function: Any, kinds: Any) -> None:
    """Tell LLVM that no store reaches such a tuple, so that it reads members outside loops."""
    arguments = iter(context.call_conv.get_arguments(function))
    for kind in kinds:
        parts = [next(arguments) for _ in context.get_arg_packer([kind]).argument_types]
        if isinstance(kind, Address):
            parts[0].add_attribute("noalias")
            parts[0].attributes.dereferenceable = context.get_abi_sizeof(parts[0].type.pointee)


@register_default(Address)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Address) -> None:
        super().__init__(manager, kind, manager[kind.members].get_value_type().as_pointer())


@unbox(Address)
def _unbox(kind: Address, value: Any, call: Any) -> Any:
    native = call.unbox(kind.members, value)
    address = cgutils.alloca_once_value(call.builder, native.value)
    return NativeValue(address, native.is_error, native.cleanup)


@infer_getattr
class _Members(AttributeTemplate):
    key = Address

    def generic_resolve(self, kind: Address, name: str) -> Any:
        if name not in kind.members.fields:
            return None
        member = kind.members[kind.members.fields.index(name)]
        return Address(member) if isinstance(member, types.BaseNamedTuple) else member


@lower_getattr_generic(Address)
def _member(context: Any, builder: Any, kind: Address, address: Any, name: str) -> Any:
    index = kind.members.fields.index(name)
    place = cgutils.gep_inbounds(builder, address, 0, index)
    return place if isinstance(kind.members[index], types.BaseNamedTuple) else builder.load(place)
