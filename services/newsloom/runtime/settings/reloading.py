"""Reading the settings again on SIGHUP, for the parts of a process that can change as it runs."""

import logging
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from newsloom.domain.errors import UserError

log = logging.getLogger(__name__)

Reload = Callable[[], None]

_lock = threading.Lock()
_reloads: list[Reload] = []
_missed = threading.Event()


def reload_on_hangup() -> None:
    if sys.platform != "win32":
        # The code that we interrupted may hold a lock that a reload needs.
        signal.signal(signal.SIGHUP, lambda *_: threading.Thread(target=_heed, daemon=True).start())


@contextmanager
def reloading(reload: Reload) -> Iterator[None]:
    """`reload` must read all its settings before it changes anything."""
    with _lock:
        _reloads.append(reload)
        if _missed.is_set():  # the signal came while we were starting
            _missed.clear()
            _attempt(reload)
    try:
        yield
    finally:
        with _lock:
            _reloads.remove(reload)


def _heed() -> None:
    with _lock:
        for reload in _reloads:
            _attempt(reload)
        if not _reloads:
            _missed.set()
            log.info("nothing is running that reloads its settings")


def _attempt(reload: Reload) -> None:
    try:
        reload()
    except (UserError, OSError) as error:
        log.error("settings not reloaded", extra={"cause": str(error)})
    except Exception:
        log.exception("settings not reloaded")
    else:
        log.info("settings reloaded")
