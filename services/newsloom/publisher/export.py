"""Keeping a folder of documents up to date, for a static host."""

import logging
import re
import threading
from itertools import islice
from pathlib import Path

import orjson

from newsloom.contracts.publisher_pb2 import ExportTimelineRequest, GetDigestRequest
from newsloom.contracts.updates_pb2 import ThreadUpdate
from newsloom.publisher import syndication
from newsloom.publisher.archive import Archive, Snapshot
from newsloom.publisher.documents.feed import Links, merged_feed
from newsloom.publisher.documents.timeline import as_file
from newsloom.publisher.documents.xml import atom, cdf
from newsloom.publisher.files import replace_file
from newsloom.publisher.overview.clustering import LEAST_REPORTS
from newsloom.publisher.overview.digest import get_digest
from newsloom.runtime.errors import NotFound

log = logging.getLogger(__name__)

THREADS_IN_A_ROUND = 100
CHANGES_IN_A_ROUND = 50_000
REST_SECONDS = 1.0  # between rounds, unless text is replaced or removed
SUFFIXES = ("cdf", "atom", "xml")
DIGESTS = {
    "digest.md": ExportTimelineRequest.FORMAT_MARKDOWN,
    "digest.csv": ExportTimelineRequest.FORMAT_CSV,
}


def keep_exported(archive: Archive, folder: Path, base: str, stop: threading.Event) -> None:
    exports: dict[str, ChannelExport] = {}
    while not stop.is_set():
        heads = archive.heads()
        busy = False
        try:
            for head in heads:
                if head.channel not in exports:
                    links = Links(base, head.channel, has_viewer=False)
                    exports[head.channel] = ChannelExport(archive, folder, links)
                busy |= exports[head.channel].advance()
        except Exception:
            log.exception("the export failed; trying again")
        reworded = [head.reworded for head in heads]

        def is_urgent(reworded: list[int] = reworded) -> bool:
            return stop.is_set() or reworded != [head.reworded for head in archive.heads()]

        if not busy:
            archive.wait(is_urgent, REST_SECONDS)


class ChannelExport:
    def __init__(self, archive: Archive, root: Path, links: Links) -> None:
        self._archive = archive
        self._links = links
        self._folder = root / "channels" / re.sub(r"^\.|[^\w.-]", "_", links.channel)
        self._mark = self._folder / ".exported"
        self._noted, self._history = self._marked()
        self._is_done = False
        self._stale: set[int] = set()
        self._urgent: set[int] = set()  # their files hold text that must go
        (self._folder / "threads").mkdir(parents=True, exist_ok=True)
        for leftover in self._folder.rglob(".*.part"):
            leftover.unlink()

    def advance(self) -> bool:
        """Does one round, and says whether more is waiting."""
        channel = self._links.channel
        if self._is_done and self._noted == self._archive.head(channel).sequence:
            return False
        self._is_done = False
        with self._archive.read(channel) as snapshot:
            self._note_changes(snapshot)
        for thread in [*self._urgent, *islice(self._stale - self._urgent, THREADS_IN_A_ROUND)]:
            with self._archive.read(channel) as snapshot:
                self._write_thread(snapshot, thread)
            self._urgent.discard(thread)
            self._stale.discard(thread)
        with self._archive.read(channel) as snapshot:
            index = syndication.index(snapshot, self._links)
        replace_file(self._folder / "index.cdf", cdf(index))
        replace_file(self._folder / "index.atom", atom(index))
        if self._stale:
            return True
        replace_file(self._mark, orjson.dumps([self._links.base, self._history, self._noted]))
        self._is_done = True
        return index.sequence - self._noted > CHANGES_IN_A_ROUND // 10

    def _marked(self) -> tuple[int, str]:
        """Where the last export ended; -1 if there was none with these links."""
        try:
            base, history, sequence = orjson.loads(self._mark.read_bytes())
        except (FileNotFoundError, ValueError):
            return -1, ""
        return (sequence, history) if base == self._links.base else (-1, "")

    def _note_changes(self, snapshot: Snapshot) -> None:
        head = snapshot.head
        if not snapshot.continues(self._noted, self._history):
            written = (path.stem for path in self._folder.glob("threads/*.cdf"))
            self._urgent |= {int(stem) for stem in written if stem.isdecimal()}
            self._stale |= {thread for (thread,) in snapshot.table("id", "threads")}
            self._noted = head.sequence
        for change in snapshot.changes(self._noted, head.sequence, CHANGES_IN_A_ROUND):
            self._stale.update(change.threads)
            # A file that is behind may still list an article which has moved since.
            moved = len(change.threads) > 1 or change.kind == ThreadUpdate.KIND_COMMAND_APPLIED
            if change.reworded or moved:
                self._urgent.update(change.threads)
            self._noted = change.sequence
        self._history = snapshot.history

    def _write_thread(self, snapshot: Snapshot, thread: int) -> None:
        documents = {}
        try:
            row = snapshot.thread(thread)
        except NotFound:
            pass
        else:
            if row.id == thread:
                for suffix in SUFFIXES:
                    documents[suffix] = syndication.thread_document(
                        snapshot, self._links, row, suffix
                    )
                if row.reports >= LEAST_REPORTS:
                    for suffix, format in DIGESTS.items():
                        asked = GetDigestRequest(thread=thread, format=format)
                        documents[suffix] = as_file(get_digest(snapshot, asked).text, format)
            else:
                pointer = merged_feed(self._links, thread, row.id, snapshot.head.sequence)
                documents = {"cdf": cdf(pointer), "atom": atom(pointer)}
        for suffix in (*SUFFIXES, *DIGESTS):
            path = self._folder / "threads" / f"{thread}.{suffix}"
            if suffix in documents:
                replace_file(path, documents[suffix])
            else:
                path.unlink(missing_ok=True)
