"""A thread in a line: its title, counts, key names and sparkline."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import orjson

from newsloom.contracts.publisher_pb2 import ThreadSummary
from newsloom.contracts.updates_pb2 import ArticleRecord, ThreadState
from newsloom.domain.key_names import name_sample
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.rows import ThreadRow
from newsloom.publisher.queries.articles import headline, words_of
from newsloom.publisher.queries.languages import by_language, first_among

SPARKLINE_SPANS = 24
AT_ONCE = 50  # threads, each with up to 20 whole articles

_FIGURES = """
SELECT count(DISTINCT event), count(DISTINCT nullif(outlet, 0)), max(advisory),
    json_group_array(published), json_group_array(id) FILTER (WHERE copy_of = ''),
    json_group_array(id) FILTER (WHERE copy_of = '' AND NOT routine),
    (SELECT id FROM articles WHERE key = ?2 AND thread = ?1)
FROM (
    SELECT id, published, event, outlet, advisory, copy_of, routine
    FROM articles WHERE thread = ?1 ORDER BY published, id
)
"""


def summary(snapshot: Snapshot, thread: ThreadRow) -> ThreadSummary:
    """In the reader's language if the thread has it."""

    def made(language: str) -> ThreadSummary:
        return snapshot.cache.get_or_make(
            f"summary{language}", thread, 1, lambda: _summarise(snapshot, [thread], language)[0]
        )

    usual = made("")
    language = first_among(snapshot.reader_languages, usual.languages)
    return usual if language in ("", usual.language) else made(language)


def summaries_of(snapshot: Snapshot, threads: Sequence[ThreadRow]) -> list[ThreadSummary]:
    """Those that the cache lacks are made together, which is quicker."""
    missing = [thread for thread in threads if not snapshot.cache.holds("summary", thread)]
    for start in range(0, len(missing), AT_ONCE):
        some = missing[start : start + AT_ONCE]
        for thread, made in zip(some, _summarise(snapshot, some, ""), strict=True):
            snapshot.cache.put("summary", thread, 1, made)
    return [summary(snapshot, thread) for thread in threads]


def summaries(snapshot: Snapshot, threads: Iterable[int]) -> dict[int, ThreadSummary]:
    """Of those that exist."""
    rows = list(snapshot.threads(threads).values())
    return {each.id: each for each in summaries_of(snapshot, rows)}


def _summarise(
    snapshot: Snapshot, threads: Sequence[ThreadRow], language: str
) -> list[ThreadSummary]:
    made, samples = zip(*(_unnamed(snapshot, row, language) for row in threads), strict=True)
    records, sizes = list(chain.from_iterable(samples)), list(map(len, samples))
    names = words_of(snapshot, records).key_names_of_each(np.arange(len(records)), sizes)
    for each, own in zip(made, names, strict=True):
        each.names.extend(own)
    return list(made)


def _unnamed(
    snapshot: Snapshot, thread: ThreadRow, language: str
) -> tuple[ThreadSummary, list[ArticleRecord]]:
    """All but its names, and the reports to take those from.

    With no `language`, it is in that of the threader's title, which is the channel's commonest.
    """
    state = ThreadState.FromString(thread.state)
    figures = snapshot.run(_FIGURES, thread.id, state.title_key).get
    events, sources, advisory, times, reports, news, titling = figures
    times, reports = orjson.loads(times), orjson.loads(reports)
    news, groups = orjson.loads(news), by_language(snapshot, reports)
    usual = next((code for code in groups if titling in groups[code]), next(iter(groups), ""))
    language = language or usual
    if len(groups) > 1:
        reports = groups[language]
        titling = titling if titling in reports else _most_covered(snapshot, thread, reports)
        news = list(filter(set(news).__contains__, reports))
    sample = name_sample(reports, news)
    ends = [titling, *sample[:1]] if titling else sample[:1]
    records = snapshot.records({*sample, *ends})
    sampled = [records[article] for article in sample if article in records]
    titles = (headline(records[article].article) for article in ends if article in records)
    made = ThreadSummary(
        id=thread.id,
        title=thread.name or next(titles, ""),
        renamed=bool(thread.name),
        articles=thread.articles,
        reports=thread.reports,
        events=events,
        sources=sources,
        first_ms=times[0],
        latest_ms=times[-1],
        breaking=state.breaking,
        breaking_ms=state.latest_ms,
        sparkline=_sparkline(times),
        routine=thread.is_routine,
        muted=state.muted,
        pinned=state.pinned,
        advisory=bool(advisory),
        changed=thread.changed,
        latest_title=headline(sampled[-1].article) if sampled else "",
        languages=groups,
        language=language,
    )
    return made, sampled


def _most_covered(snapshot: Snapshot, thread: ThreadRow, reports: list[int]) -> int:
    """The latest of them in the event that the whole thread has most of, and so no stray."""
    events = dict(snapshot.table("id, event", "articles WHERE thread = ?", thread.id))
    sizes = Counter(events.values())
    return max(reversed(reports), key=lambda article: sizes[events[article]])


def _sparkline(times: list[int]) -> list[int]:
    if times[0] == times[-1]:
        return [0] * (SPARKLINE_SPANS - 1) + [len(times)]
    spans = (np.array(times) - times[0]) * SPARKLINE_SPANS // (times[-1] - times[0] + 1)
    counts: list[int] = np.bincount(spans, minlength=SPARKLINE_SPANS).tolist()
    return counts
