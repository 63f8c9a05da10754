"""Which languages articles are in, and which of them a reader is given."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence

from newsloom.contracts.publisher_pb2 import ThreadSummary
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.snapshot import AMONG

LATEST_ARTICLES = 2_000  # that stand for a channel


def by_language(snapshot: Snapshot, ids: Sequence[int]) -> dict[str, list[int]]:
    """The commonest first. Each keeps the order of `ids`."""
    languages = dict(
        snapshot.table("article, language", f"languages WHERE article {AMONG}", listed(ids))
    )
    if not languages:
        return {"en": list(ids)} if ids else {}
    groups = defaultdict(list)
    for article in ids:
        groups[languages.get(article, "en")].append(article)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def channel_languages(snapshot: Snapshot) -> list[str]:
    source = (
        "(SELECT id FROM articles ORDER BY id DESC LIMIT ?) LEFT JOIN languages ON article = id"
    )
    rows = snapshot.table("coalesce(language, 'en')", source, LATEST_ARTICLES)
    return [language for language, _ in Counter(code for (code,) in rows).most_common()]


def first_among(wanted: Iterable[str], present: Container[str]) -> str:
    return next((language for language in wanted if language in present), "")


def for_reader(snapshot: Snapshot, thread: ThreadSummary, ids: Sequence[int]) -> list[int]:
    """Those of the thread's articles that are in the best language that any of them has."""
    if len(thread.languages) < 2 or not ids:
        return list(ids)
    groups = by_language(snapshot, ids)
    wanted = [*snapshot.reader_languages, thread.language, *thread.languages, *groups]
    return groups[first_among(wanted, groups)]
