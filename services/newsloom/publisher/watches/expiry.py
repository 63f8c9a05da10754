"""Dropping the alerts that retention has left without an article.

They go by the batch, since that is what a compacted log can delete.
"""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from newsloom.contracts.watches_pb2 import WatchLogEntry
from newsloom.domain.times import DAY_MS
from newsloom.publisher.archive import Archive
from newsloom.publisher.watches.log import WatchLog
from newsloom.publisher.watches.store import WatchStore
from newsloom.runtime.errors import NotFound

log = logging.getLogger(__name__)

ROUND_SECONDS = 3600
RETRY_SECONDS = 60
BATCHES_AT_ONCE = 1_000


def keep_expiring(archive: Archive, watch_log: WatchLog, stop: threading.Event) -> None:
    pause = 0
    while archive.retention_days and not stop.wait(pause):
        try:
            watch_log.sync()
            entries = expired(archive, watch_log.store, time.time_ns() // 1_000_000)
            while not stop.is_set() and (some := list(islice(entries, BATCHES_AT_ONCE))):
                watch_log.append(*some)
            pause = ROUND_SECONDS
        except Exception as error:
            log.warning("cannot drop old alerts; trying again", extra={"cause": repr(error)})
            pause = RETRY_SECONDS


def expired(archive: Archive, store: WatchStore, now_ms: int) -> Iterator[WatchLogEntry]:
    """An alert stays while its article does, so that a correction or a kill still follows it.

    It also stays for the retention period, so that a slow reader learns of a kill.
    """
    oldest_number = round((now_ms - archive.retention_days * DAY_MS) * 1000)
    for batch in store.batches_before(oldest_number):
        with suppress(NotFound), archive.read(batch.channel) as snapshot:
            if snapshot.articles_keyed(store.keys_in(batch)):
                continue
        yield WatchLogEntry(expired_batch=batch.id)
