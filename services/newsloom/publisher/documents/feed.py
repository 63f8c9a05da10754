"""What a CDF or an Atom document says, apart from how each spells it."""

from dataclasses import dataclass, field
from urllib.parse import quote

from newsloom.contracts.publisher_pb2 import (
    GetThreadResponse,
    ListThreadsResponse,
    ListUpdatesResponse,
    ThreadedArticle,
    ThreadSummary,
)

NAMESPACE = "urn:newsloom:v1"

# An element of our own namespace: its name and its text.
Note = tuple[str, object]


@dataclass(frozen=True)
class Links:
    base: str  # ends in a slash
    channel: str
    has_viewer: bool = True

    def index(self, suffix: str) -> str:
        return f"{self.base}channels/{self._name}/index.{suffix}"

    def thread(self, thread: int, suffix: str) -> str:
        return f"{self.base}channels/{self._name}/threads/{thread}.{suffix}"

    def page(self, thread: int) -> str:
        """Where a person can read the thread."""
        if self.has_viewer:
            return f"{self.base}#/{self._name}/thread/{thread}"
        return self.thread(thread, "atom")

    def article(self, thread: int, key: str) -> str:
        return f"{self.page(thread)}?article={quote(key, safe='')}"

    def urn(self, *parts: object) -> str:
        return ":".join(["urn:newsloom", self._name, *(quote(str(part), "") for part in parts)])

    @property
    def _name(self) -> str:
        return quote(self.channel, safe="")


@dataclass(frozen=True)
class Item:
    urn: str
    link: str  # for a program to follow
    page: str  # for a person
    title: str
    abstract: str
    time_ms: int
    author: str
    notes: list[Note]


@dataclass(frozen=True)
class Feed:
    links: Links
    thread: int  # 0 for the index
    title: str
    abstract: str
    sequence: int
    items: list[Item]
    notes: list[Note] = field(default_factory=list)
    history: str = ""

    @property
    def time_ms(self) -> int:
        return max((item.time_ms for item in self.items), default=0)

    @property
    def position(self) -> list[Note]:
        history: list[Note] = [("history", self.history)] if self.history else []
        return [("sequence", self.sequence), *history]

    def address(self, suffix: str) -> str:
        return self.links.thread(self.thread, suffix) if self.thread else self.links.index(suffix)


def index_feed(links: Links, listed: ListThreadsResponse) -> Feed:
    items = [_thread_item(links, thread) for thread in listed.threads]
    return Feed(
        links,
        0,
        f"Newsloom: {links.channel}",
        "News threads",
        listed.sequence,
        items,
        [],
        listed.history,
    )


def thread_feed(links: Links, whole: GetThreadResponse) -> Feed:
    thread = whole.thread
    items = [_article_item(links, article) for article in reversed(whole.articles)]
    notes: list[Note] = [("thread", thread.id)]
    return Feed(
        links,
        thread.id,
        thread.title,
        _abstract(thread),
        whole.sequence,
        items,
        notes,
        whole.history,
    )


def merged_feed(links: Links, thread: int, survivor: int, sequence: int) -> Feed:
    """Stands in for a redirect on a static host."""
    link, title = links.thread(survivor, "cdf"), f"Continued in thread {survivor}"
    urn, page = links.urn("thread", survivor), links.page(survivor)
    item = Item(urn, link, page, title, "", 0, "", [("thread", survivor)])
    notes: list[Note] = [("thread", thread), ("merged", f"{thread} {survivor}")]
    return Feed(links, thread, title, "", sequence, [item], notes)


def index_changes(links: Links, page: ListUpdatesResponse, after: int) -> Feed:
    threads = {thread.id: thread for update in page.updates for thread in update.threads}
    gone = {thread for update in page.updates for thread in update.removed_threads}
    gone |= {thread.id for thread in threads.values() if thread.muted or thread.routine}
    shown = [thread for thread in threads.values() if thread.id not in gone]
    shown.sort(key=lambda thread: (thread.latest_ms, thread.id), reverse=True)
    feed = index_feed(
        links, ListThreadsResponse(sequence=page.sequence, history=page.history, threads=shown)
    )
    feed.notes.extend(_change_notes(page, after))
    feed.notes.extend(("removed", thread) for thread in sorted(gone))
    return feed


def thread_changes(
    links: Links, thread: ThreadSummary, page: ListUpdatesResponse, after: int
) -> Feed:
    touched = {article.key: article for update in page.updates for article in update.articles}
    gone = {key for update in page.updates for key in update.removed_keys}
    gone |= {key for key, article in touched.items() if article.thread != thread.id}
    articles = [article for key, article in touched.items() if key not in gone]
    articles.sort(key=lambda article: article.published_ms)
    changed = GetThreadResponse(
        sequence=page.sequence, history=page.history, thread=thread, articles=articles
    )
    feed = thread_feed(links, changed)
    feed.notes.extend(_change_notes(page, after))
    feed.notes.extend(("removed", key) for key in sorted(gone))
    return feed


def _change_notes(page: ListUpdatesResponse, after: int) -> list[Note]:
    notes: list[Note] = [("after", after), ("more", str(page.more).lower())]
    for update in page.updates:
        notes += [("merged", f"{step.absorbed} {step.survivor}") for step in update.threads_merged]
        notes += [("split", f"{step.origin} {step.started}") for step in update.threads_split]
        notes += [("revived", thread) for thread in update.threads_revived]
    return notes


def _thread_item(links: Links, thread: ThreadSummary) -> Item:
    return Item(
        urn=links.urn("thread", thread.id),
        link=links.thread(thread.id, "cdf"),
        page=links.page(thread.id),
        title=thread.title,
        abstract=_abstract(thread),
        time_ms=thread.latest_ms,
        author="",
        notes=[("thread", thread.id), ("changed", thread.changed), ("reports", thread.reports)],
    )


def _article_item(links: Links, article: ThreadedArticle) -> Item:
    notes: list[Note] = [
        ("key", article.key),
        ("id", article.id),
        ("revision", article.revision),
        ("outlet", article.source),
        ("event", article.event),
        ("copy", article.copy_of),
        ("superseded", article.superseded_by),
        ("parents", " ".join(parent.key for parent in article.parents)),
        ("genus", ", ".join(article.genus)),
        ("differentia", ", ".join(article.differentia)),
    ]
    page = links.page(article.thread)
    link = article.url or f"{page}?article={quote(article.key, safe='')}"
    return Item(
        urn=links.urn("article", article.key),
        link=link,
        page=link,
        title=article.title or article.lead,
        abstract=article.lead if article.title else "",
        time_ms=article.published_ms,
        author=article.source,
        notes=[note for note in notes if note[1]],
    )


def _abstract(thread: ThreadSummary) -> str:
    if thread.reports > 1:
        return f"{thread.reports} reports. Latest: {thread.latest_title}"
    return ", ".join(thread.names)
