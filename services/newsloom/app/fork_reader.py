"""Running a generator in a forked process, so that pure Python can use a second core."""

import os
import pickle
import signal
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, BinaryIO, NoReturn, TypeVar

from newsloom.domain.errors import UserError

Item = TypeVar("Item")
Part = TypeVar("Part")


@contextmanager
def in_child_process(work: Generator[Item, None, None]) -> Iterator[Iterator[Item]]:
    """Runs a fresh generator in a copy of this process, and gives what it yields or raises.

    Use it before starting any thread. Where there is no `fork`, the generator runs here.
    """
    if not hasattr(os, "fork"):
        yield work
        return
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as inbox, os.fdopen(writing, "wb") as outbox:
        child = os.fork()
        if child == 0:
            inbox.close()
            _send(work, outbox)
        outbox.close()
        try:
            yield _received(inbox)
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def on_two_cores(work: Callable[[Part], Item], parts: Sequence[Part]) -> Iterator[Item]:
    """As `map`, with every other part done in a child process."""
    if len(parts) < 2:
        yield from map(work, parts)
        return
    with in_child_process(work(part) for part in parts[1::2]) as others:
        for part in parts[::2]:
            yield work(part)
            yield from islice(others, 1)


def _send(items: Iterator[object], outbox: BinaryIO) -> NoReturn:
    """An exception ends the stream, and is StopIteration if all went well."""
    try:
        try:
            while True:
                pickle.dump(next(items), outbox, pickle.HIGHEST_PROTOCOL)
                outbox.flush()
        except Exception as error:
            from traceback import format_exc

            error.add_note(format_exc())  # pickling loses the traceback
            pickle.dump(error, outbox)
            outbox.flush()
    finally:
        os._exit(0)  # the exit handlers and buffers are the parent's


def _received(inbox: BinaryIO) -> Iterator[Any]:
    while True:
        try:
            item = pickle.load(inbox)
        except (EOFError, pickle.UnpicklingError):
            raise UserError("a child process was ended, perhaps for lack of memory") from None
        if isinstance(item, StopIteration):
            return
        if isinstance(item, Exception):
            raise item
        yield item
