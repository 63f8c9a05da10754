"""Auditing what the replicas serve and keep: that they agree, and hold no forbidden text."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import apsw
import redis

from newsloom.contracts import lattice_pb2
from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.lattice_pb2_grpc import LatticeServiceStub
from newsloom.contracts.publisher_pb2_grpc import PublisherServiceStub
from newsloom.contracts.watches_pb2 import Alert, ListAlertsRequest
from newsloom.contracts.watches_pb2_grpc import WatchServiceStub
from scripts.chaos.checker import Shown
from scripts.chaos.sender import connect
from scripts.chaos.wire import HELD, KEPT, KILLED
from scripts.local.process import Failed
from scripts.local.services import Service

Outputs = dict[str, bytes]

DOCUMENTS_OF = 15  # threads in each channel, the largest first


def holding(marker: str, outputs: Iterable[tuple[str, bytes]]) -> set[str]:
    stem = marker[:6].lower().encode()  # as much as any stem keeps
    return {name for name, data in outputs if stem in data.lower()}


def sequences(replica: Service, channels: Iterable[str]) -> dict[str, int]:
    with connect(replica.address) as channel:
        if replica.kind == "publisher":
            listed = PublisherServiceStub(channel).ListChannels(api.ListChannelsRequest())
            return {each.name: each.sequence for each in listed.channels}
        stub = LatticeServiceStub(channel)
        return {name: stub.ListTerms(_terms(name)).sequence for name in channels}


class Served(NamedTuple):
    answers: Outputs  # by name
    counts: dict[str, int]  # of each channel's articles
    articles: dict[str, dict[str, Shown]]  # by channel and key; a lattice has none


def served(replica: Service, channels: Iterable[str]) -> Served:
    found = Served({}, {}, {})
    with connect(replica.address) as connection:
        for name in channels:
            if replica.kind == "publisher":
                articles = found.articles[name] = {}
                stub = PublisherServiceStub(connection)
                found.answers.update(_published(replica, stub, name, articles))
                found.counts[name] = len(articles)
            else:
                terms = LatticeServiceStub(connection).ListTerms(_terms(name))
                found.answers[f"{name} terms"] = terms.SerializeToString()
                found.counts[name] = terms.articles
    return found


def alerts(publisher: Service, watch: str) -> list[Alert]:
    """With links that do not name the publisher."""
    paging, found = ListAlertsRequest(name=watch, after=0, limit=1_000), []
    with connect(publisher.address) as connection:
        while True:
            page = WatchServiceStub(connection).ListAlerts(paging)
            found += page.alerts
            paging.after = page.sequence
            if not page.more:
                break
    for alert in found:
        alert.link = alert.link.removeprefix(publisher.url)
    return found


def _terms(channel: str) -> Any:
    return lattice_pb2.ListTermsRequest(scope=lattice_pb2.Scope(channel=channel), top=1_000)


def _published(
    replica: Service, stub: Any, channel: str, articles: dict[str, Shown]
) -> Iterator[tuple[str, bytes]]:
    paging = api.ListUpdatesRequest(channel=channel, after=0, bodies=True, limit=1_000)
    while True:
        page = stub.ListUpdates(paging)
        yield f"{channel} updates after {paging.after}", page.SerializeToString()
        for each in (article for update in page.updates for article in update.articles):
            articles[each.key] = Shown(each.title, each.body, each.thread)
        paging.after = page.sequence
        if not page.more:
            break
    listing = api.ListThreadsRequest(
        channel=channel, order="ORDER_LARGEST", include_routine=True, include_muted=True, limit=200
    )
    threads = []
    while True:
        listed = stub.ListThreads(listing)
        yield f"{channel} threads from {len(threads)}", listed.SerializeToString()
        threads += [thread.id for thread in listed.threads]
        listing.page = listed.next_page
        if not listed.next_page:
            break
    root, api_root = f"/channels/{channel}", f"/v1/channels/{channel}"
    paths = [f"{root}/index.cdf", f"{root}/index.atom"]
    paths += [f"{api_root}/search?q=spokesman&limit=200&per_thread=200"]
    paths += [f"{api_root}/commands?limit=200"]
    for thread in threads[:DOCUMENTS_OF]:
        paths += [f"{root}/threads/{thread}.{kind}" for kind in ("cdf", "xml", "atom")]
        paths += [f"{api_root}/threads/{thread}{end}" for end in ("", "/catch-up", "/timeline")]
    for path in paths:
        status, body = replica.get(path)
        if status != 200:
            raise Failed(f"{replica.name} gave {status} for {path}")
        yield path, body.replace(replica.url.encode(), b"")
    for marker in (KILLED, HELD, KEPT):
        found = stub.Search(api.SearchRequest(channel=channel, q=marker))
        yield f"{channel} search {len(marker)}", found.SerializeToString()


def files(folder: Path) -> Iterator[tuple[str, bytes]]:
    for path in folder.rglob("*"):
        try:
            if path.is_file():
                yield str(path), path.read_bytes()
        except FileNotFoundError:
            continue  # an export has just replaced it


def rows(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Every table of every SQLite file, full-text indexes included."""
    tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage"
    for name, data in files(folder):
        if data.startswith(b"SQLite format 3"):
            with closing(apsw.Connection(name, flags=apsw.SQLITE_OPEN_READONLY)) as db:
                db.set_busy_timeout(30_000)
                for (table,) in db.execute(tables).fetchall():
                    cells = (cell for row in db.execute(f'SELECT * FROM "{table}"') for cell in row)
                    packed = (c if isinstance(c, bytes) else str(c).encode() for c in cells)
                    yield f"{name}, table {table}", b" ".join(packed)


def redis_contents(client: redis.Redis) -> Iterator[tuple[str, bytes]]:
    """Keys of every type. Redis must be run with no compression."""
    for key in client.scan_iter():
        dumped: Any = client.dump(key)
        yield f"Redis key {key.decode()}", key + (dumped or b"")
