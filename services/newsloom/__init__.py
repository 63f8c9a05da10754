"""Turns live news wires into story threads."""

import os as _os

TYPE_CHECKING = False  # even `typing` takes a moment to import
if TYPE_CHECKING:
    from newsloom.app.library.chain_search import chains
    from newsloom.app.library.threader import Threader, thread

__all__ = ["Threader", "chains", "thread"]

if not _os.access(__path__[0], _os.W_OK):  # before any module can ask numba for a cache
    from newsloom.compile_cache import provide as _provide_cache

    _provide_cache()


def __getattr__(name: str) -> object:
    """The library is loaded on first use, since numpy and numba take a second."""
    if name not in __all__:
        raise AttributeError(f"module 'newsloom' has no attribute {name!r}")
    from importlib import import_module

    from newsloom.runtime.gc_tuning import tuned_meanwhile

    module = "chain_search" if name == "chains" else "threader"
    with tuned_meanwhile():
        return getattr(import_module(f"newsloom.app.library.{module}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
