"""What a command does on finding that it has to compile, as the first after installing may."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

from numba.core import event

NOTICE = "compiling for this machine; only the first run needs to"


def announced_compiling(say: Callable[[str], None]) -> AbstractContextManager[object]:
    """Says so once if any loop has to be compiled in this block, on whatever thread."""
    return _on_first_compile(lambda: say(NOTICE))


@contextmanager
def kernel_compiled_meanwhile() -> Iterator[None]:
    """If any loop has to be compiled in this block, a second process starts on the kernel.

    numba compiles one loop at a time in a process. This one loads the kernel when it is ready,
    or compiles it itself if the other has failed.
    """

    def start() -> None:
        command = [sys.executable, "-P", "-m", "newsloom.app.precompile.kernel"]
        nothing = subprocess.DEVNULL
        with suppress(OSError):
            child = subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing)
            stack.enter_context(child)
            stack.callback(child.kill)

    with ExitStack() as stack, _on_first_compile(start):
        yield


def _on_first_compile(act: Callable[[], None]) -> AbstractContextManager[object]:
    return event.install_listener("numba:compile", _Once(act))


class _Once(event.Listener):
    def __init__(self, act: Callable[[], None]) -> None:
        self._waiting = [act]

    def on_start(self, _: object) -> None:
        if self._waiting:
            self._waiting.pop()()

    def on_end(self, _: object) -> None:
        pass
