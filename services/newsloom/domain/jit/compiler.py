"""Compiling an entry point and all its inner functions as one unit, which LLVM optimises once.

Left alone, numba optimises each function and makes machine code of it, and then does both again
inside every caller, and every caller's caller.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes

from newsloom.domain.jit.addresses import mark_unchanging

# These serve comprehensions and arithmetic on whole arrays, which both allocate.
_ONLY_FOR_ALLOCATING = InlineClosureLikes, NopythonRewrites


class _Library(JITCodeLibrary):
    def __init__(self, state: Any) -> None:
        super().__init__(state.targetctx.codegen(), state.func_id.func_qualname)
        self._context, self._kinds = state.targetctx, state.args

    def add_ir_module(self, module: Any) -> None:
        if module.name != "wrapper":
            function = next(each for each in module.functions if each.blocks)
            mark_unchanging(self._context, function, self._kinds)
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """Left to the passes over the whole unit."""
        module.data_layout = self._codegen._data_layout


class _InnerLibrary(_Library):
    """Code that only ever becomes part of an entry point, so it is not made runnable by itself."""

    codegen: Any = SimpleNamespace(set_env=lambda name, environment: None)

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        return self._final_module

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _EntryLibrary(_Library):
    def __init__(self, state: Any) -> None:
        super().__init__(state)
        self._inner: dict[_InnerLibrary, None] = {}  # in order, so that builds are alike
        self.enable_object_caching()

    def add_linking_library(self, library: Any) -> None:
        if not isinstance(library, _InnerLibrary):
            super().add_linking_library(library)
        elif library not in self._inner:
            self._inner[library] = None
            for called in library._linking_libraries:
                self.add_linking_library(called)

    def finalize(self) -> None:
        # First, since the linker takes from numba's own libraries only what is called by then.
        self._linking_libraries[:0] = self._inner
        super().finalize()

    def _optimize_final_module(self) -> None:
        # Knowing that nobody else calls a function, LLVM inlines it where that pays, and drops it.
        inner = {each.name for library in self._inner for each in _defined(library._final_module)}
        for each in _defined(self._final_module):
            if each.name in inner:
                each.linkage = "internal"
        if self._context.enable_nrt:  # numba's first round of passes prunes reference counting
            super()._optimize_final_module()
        else:
            passes, builder = self._codegen._module_pass_manager()
            passes.run(self._final_module, builder)


def _defined(module: Any) -> list[Any]:
    return [
        each for each in (*module.functions, *module.global_variables) if not each.is_declaration
    ]


class _Flags(Flags):
    """numba compares these for every operator that it types, and its own way is slow."""

    def __hash__(self) -> int:
        return len(self._values)

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Flags) and self._values == other._values


class EntryCompiler(Compiler):
    library_class: type[_Library] = _EntryLibrary

    def _compile_bytecode(self) -> Any:
        self.state.library = self.library_class(self.state)
        self.state.flags = _Flags(self.state.flags)
        return super()._compile_bytecode()

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        if not self.state.flags.nrt:
            pipeline.passes = [
                each for each in pipeline.passes if each[0] not in _ONLY_FOR_ALLOCATING
            ]
            pipeline.finalize()
        return [pipeline]


class InnerCompiler(EntryCompiler):
    library_class = _InnerLibrary
