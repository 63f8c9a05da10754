"""Keeping Python's own pauses out of a process that others are waiting on."""

import ctypes
import gc
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

# A thread gives up the interpreter's lock at each row or packet, and may wait this long for it.
SWITCH_SECONDS = 0.0005
BATCH_SWITCH_SECONDS = 0.0002  # a batch gives it up at each call of numpy
YOUNG_OBJECTS = 20_000
SERVER_YOUNG_OBJECTS = 80_000  # about what a batch makes, which are then freed with no collection
M_MMAP_THRESHOLD, MAPPED_BYTES = -3, 256 << 10


def shorten_pauses() -> None:
    """Call it once the imports and models are loaded.

    They stay to the end, and a collection that went through them would stop every thread for
    some tenths of a second.
    """
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.freeze()
    gc.set_threshold(SERVER_YOUNG_OBJECTS)


@contextmanager
def tuned_meanwhile() -> Iterator[None]:
    """For a batch of work in a program that is not ours, whose settings are then put back."""
    was_collecting, interval = gc.isenabled(), sys.getswitchinterval()
    gc.disable()
    sys.setswitchinterval(BATCH_SWITCH_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        if was_collecting:
            if gc.get_count()[0] > YOUNG_OBJECTS and not gc.get_freeze_count():
                # This makes all objects old at once, where a collection would go through them.
                gc.freeze()
                gc.unfreeze()
            gc.enable()


@cache
def keep_zeros_free() -> None:
    """Call it before making large, mostly untouched arrays that will be freed and made again.

    glibc would take the next ones from its heap and clear them, so that every page took memory.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, MAPPED_BYTES)
