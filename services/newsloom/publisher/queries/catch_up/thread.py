"""What is new in a thread, in its articles' own sentences."""

from collections.abc import Collection, Iterator
from itertools import islice, starmap
from operator import attrgetter

from newsloom.contracts.publisher_pb2 import CatchUpRequest, CatchUpResponse, ThreadSummary
from newsloom.domain.errors import UserError
from newsloom.domain.thread_xml import web_link
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.lineage import survivor_of
from newsloom.publisher.archive.rows import Amendment, ArticleRow, ThreadRow
from newsloom.publisher.archive.snapshot import AMONG, LARGEST_ID
from newsloom.publisher.queries.articles import headline
from newsloom.publisher.queries.catch_up.missed import Missed, Unread, missed_after, missed_since
from newsloom.publisher.queries.developments import is_development, news_in
from newsloom.publisher.queries.languages import by_language, for_reader
from newsloom.publisher.queries.limits import page_token, parse_page, size
from newsloom.publisher.queries.summaries import summaries, summary

READ_FIRST = 500  # reports

_CURRENT = "thread = ? AND copy_of = '' AND superseded_by = '' AND max(published, revised) > ?"
_LATEST = f"""id IN (
    SELECT id FROM articles WHERE {_CURRENT} AND published <= ?
    ORDER BY published DESC, id DESC LIMIT ?
)"""
_WITHDRAWN_FROM = "(SELECT DISTINCT origin FROM amendments WHERE sequence > ? AND thread = 0)"
_AMENDMENTS = """(
    SELECT * FROM amendments WHERE sequence > ?1 AND key IN (
        SELECT key FROM amendments
        WHERE sequence > ?1 AND (thread = ?2 OR origin IN (SELECT value FROM json_each(?3)))
    ) ORDER BY sequence
)"""


def in_thread(snapshot: Snapshot, request: CatchUpRequest) -> CatchUpResponse:
    limit = size("limit", request.limit, 20)
    if not request.HasField("after"):
        since = request.since_ms if request.HasField("since_ms") else -LARGEST_ID
        return _by_time(snapshot, snapshot.thread(request.thread), since, limit, request.page)
    if request.HasField("since_ms"):
        raise UserError("give after or since, not both")
    asked = min(request.thread, LARGEST_ID)
    after, reset = servable(snapshot, request.after, request.history)
    thread = survivor_of(snapshot.run, asked)
    response = news_of(snapshot, thread, [asked], after, limit, request.page)
    if not has_news(response):
        snapshot.thread(request.thread)  # a thread that is gone answers only to say how it went
    response.reset = reset
    return response


def _by_time(
    snapshot: Snapshot, thread: ThreadRow, since: int, limit: int, page: str
) -> CatchUpResponse:
    """Of a big thread, the latest reports nearly always fill the page."""

    def told(rows: list[ArticleRow]) -> CatchUpResponse:
        return _told(snapshot, thread.id, missed_since(since, rows), limit, page)

    if thread.reports > READ_FIRST:
        until = parse_page(page)[0] if page else LARGEST_ID
        rows = snapshot.articles_where(_LATEST, thread.id, since, until, READ_FIRST)
        languages = by_language(snapshot, [row.id for row in rows])
        if summary(snapshot, thread).language in languages and (response := told(rows)).partial:
            return response
    return told(snapshot.articles_where(_CURRENT, thread.id, since))


def servable(snapshot: Snapshot, after: int, history: str) -> tuple[int, bool]:
    """The number to go by, and whether the answer may be inexact."""
    if 0 < after < snapshot.head.forgotten:
        return after, True
    return (after, False) if snapshot.continues(after or None, history) else (0, True)


def news_of(
    snapshot: Snapshot, thread: int, asked: Collection[int], after: int, limit: int, page: str = ""
) -> CatchUpResponse:
    """`asked` are the ids by which the reader knows the thread."""
    read = {survivor_of(snapshot.run, each, as_of=after) for each in asked}
    # A kill still counts when its thread has since been merged into this one.
    killed_in = snapshot.table("origin", _WITHDRAWN_FROM, after)
    absorbed = (each for (each,) in killed_in if survivor_of(snapshot.run, each) == thread)
    origins = listed({thread, *read, *absorbed})
    found = snapshot.table(", ".join(Amendment._fields), _AMENDMENTS, after, thread, origins)
    amendments = list(starmap(Amendment, found))
    rows = snapshot.articles_where(
        f"id IN (SELECT id FROM articles WHERE thread = ? AND id > ?) OR key {AMONG}",
        thread,
        after if thread in read else 0,
        listed({amendment.key for amendment in amendments}),
    )
    missed = missed_after(after, read, thread, rows, amendments)
    return _told(snapshot, thread, missed, limit, page)


def has_news(response: CatchUpResponse) -> bool:
    return bool(response.sentences or response.withdrawn or response.moved)


def _told(
    snapshot: Snapshot, thread: int, missed: Missed, limit: int, page: str
) -> CatchUpResponse:
    response = CatchUpResponse(
        channel=snapshot.head.channel, sequence=snapshot.head.sequence, history=snapshot.history
    )
    row = snapshot.threads([thread]).get(thread)
    response.thread.CopyFrom(summary(snapshot, row) if row else ThreadSummary(id=thread))
    unread = sorted(missed.unread, key=attrgetter("position"), reverse=True)
    if len(response.thread.languages) > 1:
        unread = _in_one_language(snapshot, response.thread, unread)
    if page:
        last = parse_page(page)
        unread = [each for each in unread if each.position < last]
    else:
        response.arrived = missed.arrived
        response.withdrawn.extend(missed.withdrawn)
        for other, to in summaries(snapshot, missed.moved).items():
            response.moved.add(to=to, keys=missed.moved[other])
    quoted = list(islice(_quoted(snapshot, unread), limit + 1))
    response.sentences.extend(sentence for _, sentence in quoted[:limit])
    if len(quoted) > limit:
        response.partial, response.next_page = True, page_token(*quoted[limit - 1][0].position)
    return response


def _in_one_language(
    snapshot: Snapshot, thread: ThreadSummary, unread: list[Unread]
) -> list[Unread]:
    """The best language that has any, and corrections in all. Both lists are newest first.

    A translation is no development, but it stands in for those that are left out.
    """
    records = snapshot.records(each.row.id for each in unread)
    reports = [each.row for each in unread if each.row.id in records and not each.row.copy_of]
    chosen = set(for_reader(snapshot, thread, [row.id for row in reports]))
    news = [row for row in reports if is_development(row, records[row.id])]
    stand_ins = {}
    if any(row.id not in chosen for row in news):
        told = {row.event for row in news if row.id in chosen}
        own = (row for row in reports if row.id in chosen and not row.routine)
        stand_ins = {row.event: row.id for row in own if row.event not in told}
    return [
        each._replace(is_told=each.is_told or stand_ins.get(each.row.event) == each.row.id)
        for each in unread
        if each.row.id in chosen or each.kind == CatchUpResponse.KIND_CORRECTED
    ]


def _quoted(
    snapshot: Snapshot, unread: list[Unread]
) -> Iterator[tuple[Unread, CatchUpResponse.Sentence]]:
    said: set[str] = set()
    for each in unread:
        row, kind = each.row, each.kind
        if not (record := snapshot.records([row.id]).get(row.id)):
            continue
        article = record.article
        if kind == CatchUpResponse.KIND_NEW and "CORRECT" in article.prefix and not row.routine:
            kind = CatchUpResponse.KIND_CORRECTED
        is_correction = kind == CatchUpResponse.KIND_CORRECTED
        if not (each.is_told or is_correction or is_development(row, record)):
            continue
        text = news_in(record) or headline(article)
        if not text or (text.casefold() in said and not is_correction):
            continue
        said.add(text.casefold())
        sentence = CatchUpResponse.Sentence(
            text=text,
            key=row.key,
            published_ms=row.published,
            precision=article.precision,
            source=article.source,
            url=web_link(article.url),
            title=article.title,
            kind=kind,
        )
        yield each, sentence
