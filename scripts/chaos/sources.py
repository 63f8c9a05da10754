"""The sources that a gatherer reads for itself: an Atom feed and a hot folder."""

import json
import threading
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from newsloom.contracts.articles_pb2 import STATUS_CANCELED, Article
from scripts.chaos.loopback import Answer, Headers, Loopback

LISTED_BATCHES = 3


class AtomFeed:
    """It lists the next batch once a gatherer sends back the present ETag.

    A cursor moves only after its articles are durable, so that is as good as a receipt.
    """

    def __init__(self, title: str) -> None:
        self._title = title
        self._batches: list[Sequence[Article]] = []
        self._listed = self._taken = 0
        self._lock = threading.Lock()
        self._server = Loopback(self._answer)
        self.url, self.close = f"{self._server.url}/feed.atom", self._server.close

    def publish(self, articles: Sequence[Article]) -> None:
        self._batches.append(articles)

    @property
    def is_read(self) -> bool:
        return self._taken == len(self._batches)

    def _answer(self, path: str, headers: Headers, body: bytes) -> Answer:
        with self._lock:
            if headers.get("if-none-match") == f'"{self._listed}"':
                self._taken = self._listed
                if self.is_read:
                    return 304, {}, b""
                self._listed += 1
            listed = self._listed
        recent = self._batches[max(0, listed - LISTED_BATCHES) : listed]
        latest = {article.id: article for batch in recent for article in batch}
        feed = (
            '<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en" '
            'xmlns:at="http://purl.org/atompub/tombstones/1.0">'
            f"<title>{self._title}</title>{''.join(map(_entry, latest.values()))}</feed>"
        )
        return 200, {"ETag": f'"{listed}"', "Content-Type": "application/atom+xml"}, feed.encode()


class HotFolder:
    def __init__(self, path: Path) -> None:
        self.path, self._files = path, 0
        path.mkdir(parents=True)

    def publish(self, articles: Sequence[Article]) -> None:
        self._files += 1
        upload = self.path / f"{self._files:06}.jsonl.part"
        upload.write_text("".join(json.dumps(_record(article)) + "\n" for article in articles))
        upload.rename(upload.with_suffix(""))


def _time(ms: int) -> str:
    return datetime.fromtimestamp(ms / 1000, UTC).isoformat()


def _embargo(article: Article) -> dict[str, str]:
    if article.embargo_until_ms:
        return {"embargo_until": _time(article.embargo_until_ms)}
    return {"embargoed": "true"} if article.embargo_open else {}


def _entry(article: Article) -> str:
    """The wire has no character that needs escaping."""
    updated = _time(article.published_ms + 1000 * int(article.version))
    if article.status == STATUS_CANCELED:
        return f'<at:deleted-entry ref="{article.id}" when="{updated}"/>'
    fields = {"id": article.id, "title": article.title, "content": article.body}
    fields |= {"published": _time(article.published_ms), "updated": updated, **_embargo(article)}
    return f"<entry>{''.join(f'<{tag}>{text}</{tag}>' for tag, text in fields.items())}</entry>"


def _record(article: Article) -> dict[str, str]:
    names = ("id", "version", "title", "body", "source", "language")
    record = {name: getattr(article, name) for name in names} | _embargo(article)
    status = "canceled" if article.status == STATUS_CANCELED else "usable"
    return record | {"published": _time(article.published_ms), "status": status}
