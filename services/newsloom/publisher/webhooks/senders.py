"""A thread for each configured webhook, started and stopped as the settings change."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

from newsloom.publisher.archive import Archive
from newsloom.publisher.settings import Webhook
from newsloom.publisher.webhooks.cursors import Cursors
from newsloom.publisher.webhooks.sender import Sender


class _Running(NamedTuple):
    hook: Webhook
    stop: threading.Event
    thread: threading.Thread


class Senders:
    """Not for two threads at once."""

    def __init__(self, archive: Archive, cursors: Cursors, base: str) -> None:
        self._archive, self._cursors, self._base = archive, cursors, base
        self._running: list[_Running] = []

    def run_only(self, hooks: Sequence[Webhook]) -> None:
        """One that is unchanged is not disturbed, and a changed one goes on from its cursor."""
        ending = [each for each in self._running if each.hook not in hooks]
        for each in ending:
            each.stop.set()
        self._archive.wake()
        for each in ending:
            each.thread.join()
            self._running.remove(each)
        for hook in hooks:
            if all(each.hook != hook for each in self._running):
                sender = Sender(hook, self._archive, self._cursors, self._base)
                stop = threading.Event()
                thread = threading.Thread(target=sender.run, args=(stop,), daemon=True)
                thread.start()
                self._running.append(_Running(hook, stop, thread))
