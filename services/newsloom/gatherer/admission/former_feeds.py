"""The kills of feeds that are no longer named, since a renamed feed is a new one."""

import threading
from collections.abc import Collection

from newsloom.contracts.identities_pb2 import Identity
from newsloom.gatherer.admission.known_articles import Identities
from newsloom.gatherer.admission.versions import is_withdrawn
from newsloom.gatherer.store.protocol import AdmissionStore, is_identity


class FormerFeeds:
    """Reads each once. Safe to call from any thread."""

    def __init__(self, store: AdmissionStore) -> None:
        self._store, self._lock = store, threading.Lock()
        self._kills: dict[str, dict[str, bytes]] = {}
        self._joined: dict[frozenset[str], Identities] = {}

    def kills(self, feeds: Collection[str]) -> Identities:
        """The result is shared, so it is only to be read."""
        feeds = frozenset(feeds)
        with self._lock:
            if feeds not in self._joined:
                self._read(feeds.difference(self._kills))
                kills = {key: it for feed in sorted(feeds) for key, it in self._kills[feed].items()}
                # A list's feeds come and go, so the earlier selections are not kept.
                self._joined = {old: it for old, it in self._joined.items() if not old & feeds}
                self._joined[feeds] = Identities(kills)
            return self._joined[feeds]

    def _read(self, feeds: Collection[str]) -> None:
        kills: dict[str, dict[str, bytes]] = {feed: {} for feed in feeds}
        for feed, name, value in self._store.history(feeds):
            if value and is_identity(name) and is_withdrawn(Identity.FromString(value)):
                kills[feed][name] = value
            else:
                kills[feed].pop(name, None)
        self._kills |= kills
