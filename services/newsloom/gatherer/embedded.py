"""A gatherer that runs alone, with its state in one SQLite file."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from newsloom.contracts.gatherer_pb2 import SubmitRequest, SubmitResponse
from newsloom.gatherer.admission.from_files import Report
from newsloom.gatherer.service import Gatherer
from newsloom.gatherer.settings import GathererSettings
from newsloom.gatherer.store.protocol import Send
from newsloom.gatherer.store.sqlite import LedgerCount, SqliteStore
from newsloom.gatherer.supervisor import Supervisor

# The table of editors' kills. Each entry is CHANNEL/KEY, and says whether it has been applied.
_KILLS = "kills"
_PENDING, _APPLIED = b"pending", b"applied"


class Waits(NamedTuple):
    """For a `Send` that may return early: each waits for all that has been sent so far."""

    stored: Callable[[], None]
    served: Callable[[], None]


NO_WAITS = Waits(lambda: None, lambda: None)


class Gathering:
    def __init__(
        self, supervisor: Supervisor, store: SqliteStore, settle: Callable[[], None]
    ) -> None:
        self._gatherer, self._store, self._settle = supervisor.gatherer, store, settle
        self.list_feeds = supervisor.gatherer.list_feeds
        self.resume_feed = supervisor.gatherer.resume_feed
        self.locate = supervisor.gatherer.locate
        self.set_feeds = supervisor.gatherer.set_feeds
        self.caught_up = supervisor.caught_up
        self.check = supervisor.check

    def submit(self, request: SubmitRequest) -> SubmitResponse:
        response = self._gatherer.submit(request)
        self._settle()
        return response

    def expect_kill(self, channel: str, key: str) -> None:
        """Call it before the threader has the kill, so that a crash cannot keep it from us."""
        self._store.write(_KILLS, {f"{channel}/{key}": _PENDING})

    def kill(self, channel: str, key: str) -> None:
        """Follows an editor's kill: no text of the article stays, and no version of it is taken."""
        self._gatherer.kill(channel, [key])
        for committer in self._gatherer.committers():
            committer.clear_outbox()
        self._store.write(_KILLS, {f"{channel}/{key}": _APPLIED})
        self._store.erase()


@contextmanager
def gathering(
    settings: GathererSettings,
    path: Path,
    send: Send,
    report: Report,
    count: LedgerCount | None = None,
    waits: Waits = NO_WAITS,
) -> Iterator[Gathering]:
    with closing(SqliteStore(path, count, waits.stored)) as store:
        gatherer = Gatherer(settings, store, store, send)
        gatherer.load_health()
        pending = []
        for name, state in store.read(_KILLS).items():
            channel, _, key = name.partition("/")
            gatherer.killed[channel].add(key)
            if state == _PENDING:
                pending.append((channel, key))
        gatherer.resume()
        with Supervisor(gatherer, report) as supervisor:
            running = Gathering(supervisor, store, waits.served)
            for channel, key in pending:
                running.kill(channel, key)
            yield running
