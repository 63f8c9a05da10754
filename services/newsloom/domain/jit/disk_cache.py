"""Keeping compiled loops on disk, and loading them without starting the compiler."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from llvmlite import binding
from numba.core import caching, config
from numba.core.runtime import _nrt_python

from newsloom.domain.jit.source_stamp import source_stamp

PORTABLE_CPU = "generic"  # code for it uses only the features that are named with it
_NO_BITCODE = binding.parse_assembly("").as_bitcode()

# Any loop's wrapper may call numba's runtime, and only the compiler would have registered that.
for _name, _address in _nrt_python.c_helpers.items():
    binding.add_symbol(_name if _name.startswith("_") else f"NRT_{_name}", _address)


def keep_on_disk(dispatcher: Any) -> None:
    function = dispatcher.py_func
    # numba's cache watches only the function's own file, so name it for all that it can use.
    function.__qualname__ += f"_{source_stamp(function.__module__, bool(config.BOUNDSCHECK)):x}"
    cache = dispatcher._cache = _Cache(function)
    load_or_compile = dispatcher._compile_for_args

    def in_turn(*arguments: Any) -> Any:
        with cache.locked():
            return load_or_compile(*arguments)

    dispatcher._compile_for_args = in_turn
    # It searches every installed package for extensions. The compiler does so again, if it runs.
    dispatcher._compilation_chain_init_hook = lambda: None


class _ReadOnlyLocator(caching.InTreeCacheLocator):
    """The last resort, when nowhere can be written."""

    def ensure_cache_path(self) -> None:
        pass


class _CacheImpl(caching.CompileResultCacheImpl):
    _locator_classes = [*caching.CacheImpl._locator_classes, _ReadOnlyLocator]  # noqa: RUF012

    def rebuild(self, context: Any, stored: Any) -> Any:
        """The bitcode beside the machine code is read only if another loop is compiled with it."""
        (name, kind, (code, bitcode)), function, *rest = stored
        symbols = {function.llvm_func_name, function.llvm_cpython_wrapper_name}
        context.codegen()._engine._defined_symbols |= symbols
        result = super().rebuild(context, ((name, kind, (code, _NO_BITCODE)), function, *rest))
        result.library._get_module_for_linking = lambda: binding.parse_bitcode(bitcode)
        return result


class _Cache(caching.FunctionCache):
    _impl_class = _CacheImpl

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba's own would first import and set up all of the compiler."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context) or self._load_portable(
                signature, context
            )
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):  # the loop runs all the same
            super().save_overload(signature, result)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """A process that needs what another is compiling waits for that, and then loads it."""
        with ExitStack() as stack:
            if sys.platform != "win32":
                import fcntl

                with suppress(OSError):
                    lock = os.open(
                        Path(self.cache_path, f"{self._impl.filename_base}.lock"), os.O_CREAT, 0o644
                    )
                    stack.callback(os.close, lock)
                    fcntl.flock(lock, fcntl.LOCK_EX)
                    stack.callback(fcntl.flock, lock, fcntl.LOCK_UN)  # a forked child may share it
            yield

    def _load_portable(self, signature: Any, context: Any) -> Any:
        """Of what was compiled into the package for any processor, the best that this one runs."""
        if config.CPU_NAME:
            return None
        folder = Path(self._py_func.__code__.co_filename).with_name("__pycache__")
        stamp = self._impl.locator.get_source_stamp()
        file = caching.IndexDataCacheFile(folder, self._impl.filename_base, stamp)
        _, (triple, _, features), code = self._index_key(signature, context.codegen())
        fitting = [
            key
            for key in file._load_index()
            if key == (signature, (triple, PORTABLE_CPU, key[1][2]), code)
            and _enabled(key[1][2]) <= _enabled(features)
        ]
        found = fitting and file.load(max(fitting, key=lambda key: len(_enabled(key[1][2]))))
        return self._impl.rebuild(context, found) if found else None


def _enabled(features: str) -> set[str]:
    return {feature for feature in features.split(",") if feature.startswith("+")}
