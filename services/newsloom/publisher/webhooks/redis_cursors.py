"""Webhooks' leases and cursors, shared by every publisher.

Redis may be emptied, so a cursor is also copied to the watch log now and then.
"""

import time
from contextlib import suppress
from typing import Any

from newsloom.contracts.watches_pb2 import WatchLogEntry
from newsloom.publisher.watches.log import WatchLog
from newsloom.publisher.watches.store import Delivered
from newsloom.publisher.webhooks.cursors import Claim
from newsloom.runtime.cluster import Cluster
from newsloom.runtime.errors import Unavailable

BACKUP_SECONDS = 5.0
NO_WATCH = 0

_CLAIM = """
local holder, cursor = redis.call('GET', KEYS[1]), redis.call('GET', KEYS[2]) or ''
if holder and holder ~= ARGV[1] then return {0, cursor} end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return {1, cursor}
"""
_SAVE = """
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[2], ARGV[2])
return 1
"""
_RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"


class RedisCursors:
    def __init__(self, cluster: Cluster, log: WatchLog) -> None:
        self._cluster, self._log = cluster, log
        self._to_back_up: dict[str, str] = {}
        self._backup_due: dict[str, float] = {}

    def claim(self, name: str, owner: str, seconds: float) -> Claim:
        self._back_up(name)  # first, so that a slow Kafka uses up none of the lease
        is_held, cursor = self._run(_CLAIM, name, owner, str(round(seconds * 1000)))
        return Claim(bool(is_held), cursor.decode())

    def save(self, name: str, owner: str, cursor: str) -> bool:
        self._to_back_up[name] = cursor
        return bool(self._run(_SAVE, name, owner, cursor))

    def release(self, name: str, owner: str) -> None:
        self._run(_RELEASE, name, owner)

    def backup(self, name: str) -> str:
        self._log.sync()
        return self._log.store.deliveries.get((NO_WATCH, name), Delivered()).progress

    def _back_up(self, name: str) -> None:
        if name in self._to_back_up and time.monotonic() >= self._backup_due.get(name, 0):
            copy = Delivered(watch=NO_WATCH, destination=name, progress=self._to_back_up[name])
            with suppress(Unavailable):
                self._log.append(WatchLogEntry(delivered=copy))
                del self._to_back_up[name]
            self._backup_due[name] = time.monotonic() + BACKUP_SECONDS

    def _run(self, script: str, name: str, *arguments: str) -> Any:
        keys = [self._cluster.key("webhook", name, part) for part in ("lease", "cursor")]
        return self._cluster.redis().eval(script, len(keys), *keys, *arguments)
