"""What a process that runs until it is stopped needs from the system."""

import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress

from newsloom.app.exits import FAILED
from newsloom.runtime.settings.reloading import reload_on_hangup

log = logging.getLogger(__name__)

GRACE_SECONDS = 25  # then it leaves as if killed, which loses nothing
OPEN_FILES = 10_240  # the most that macOS allows; each feed and subscriber takes one


def stop_on_signal() -> threading.Event:
    """Set by SIGTERM, Ctrl-C or a fault. A second signal ends the process at once."""
    stop = threading.Event()

    def leave_in_time() -> None:
        stop.wait()
        time.sleep(GRACE_SECONDS)
        log.error("leaving with work unfinished; it will be taken up again")
        os._exit(FAILED)

    def heed(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        # The code that we interrupted may hold the event's lock.
        threading.Thread(target=stop.set, daemon=True).start()

    threading.Thread(target=leave_in_time, daemon=True).start()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, heed)
    reload_on_hangup()
    return stop


def allow_many_connections() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, OPEN_FILES)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
