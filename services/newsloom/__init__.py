"""Turns live news wires into story threads."""

TYPE_CHECKING = False  # even `typing` takes a moment to import
if TYPE_CHECKING:
    from newsloom.app.library import Threader, chains, thread

__all__ = ["Threader", "chains", "thread"]


def __getattr__(name: str) -> object:
    """The library is loaded on first use, since numpy and numba take a second."""
    if name not in __all__:
        raise AttributeError(f"module 'newsloom' has no attribute {name!r}")
    from newsloom.app import library

    return getattr(library, name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
