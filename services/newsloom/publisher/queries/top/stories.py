"""A page of top stories, from the archive."""

from collections.abc import Sequence
from copy import copy
from itertools import compress
from operator import attrgetter

from newsloom.contracts.publisher_pb2 import ListThreadsRequest, ListThreadsResponse, ThreadSummary
from newsloom.domain.language_tags import primary_language
from newsloom.domain.times import DAY_MS
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.snapshot import AMONG
from newsloom.publisher.queries.articles import headline
from newsloom.publisher.queries.developments import is_development
from newsloom.publisher.queries.filters import ArticleFilter
from newsloom.publisher.queries.languages import for_reader
from newsloom.publisher.queries.limits import page_token, parse_page, size
from newsloom.publisher.queries.summaries import summaries_of
from newsloom.publisher.queries.top.breaking import breaking_stories
from newsloom.publisher.queries.top.coverage import Coverage, spread
from newsloom.publisher.queries.top.headlines import Headlines
from newsloom.publisher.queries.top.ranking import COPY_WORTH, Candidate, Story, rank

MOST_COUNTED = 12_000  # articles; a period with more is ranked by a sample of this size
CANDIDATES = 200
MOST_HEADLINES, LEAST_HEADLINES = 400, 12  # read of the first story, and of those far below it
LATEST_READ = 12

# What one source sends at one instant, such as a set of charts, counts as three reports at most.
_BUSIEST = """(
    SELECT counted.* FROM (
        SELECT thread, min(
                count(*) FILTER (WHERE copy_of = ''),
                3 * count(DISTINCT iif(published % {day}, published + outlet, id))
            ) AS own,
            count(*) FILTER (WHERE copy_of != '') AS copies,
            count(DISTINCT outlet) AS sources, json_group_array(id) AS ids, max(published) AS last
        FROM {source} AND NOT routine GROUP BY thread
    ) AS counted CROSS JOIN threads ON threads.id = thread
    WHERE routine * 2 <= articles AND (? OR NOT muted) AND reports >= ?
    ORDER BY own + ? * copies + sources DESC, reports DESC, last DESC, thread DESC LIMIT ?
)"""
_COUNTS = f"""(
    SELECT thread, count(*) FILTER (WHERE copy_of = '' AND NOT routine) AS reports,
        json_group_array(DISTINCT outlet) AS outlets
    FROM articles INDEXED BY articles_in_thread WHERE thread {AMONG} AND {{condition}}
    GROUP BY thread
)"""


def top_stories(snapshot: Snapshot, request: ListThreadsRequest) -> ListThreadsResponse:
    head, limit = snapshot.head, size("limit", request.limit, 50)
    start = parse_page(request.page)[1] if request.page else 0
    wanted = ArticleFilter.of(request)
    if not request.HasField("since_ms"):
        wanted = wanted._replace(since=min(wanted.until, head.clock) - DAY_MS)
    candidates = _candidates(snapshot, wanted, request)
    coverage = Coverage(snapshot, [spread(each.ids) for each in candidates])
    stories = rank(candidates, coverage.centres, coverage.interest)
    is_live = not start and wanted.since <= head.clock < wanted.until
    breaking = breaking_stories(snapshot, stories) if is_live else []
    return ListThreadsResponse(
        channel=head.channel,
        sequence=head.sequence,
        history=snapshot.history,
        clock_ms=head.clock,
        threads=_described(snapshot, stories[start : start + limit], start, wanted),
        next_page=page_token(0, start + limit) if start + limit < len(stories) else "",
        breaking=_described(snapshot, breaking, 0, wanted),
    )


def _candidates(
    snapshot: Snapshot, wanted: ArticleFilter, request: ListThreadsRequest
) -> list[Candidate]:
    share, (source, *bindings) = wanted.sample(snapshot, MOST_COUNTED)
    rows = snapshot.table(
        "thread, own, copies, sources, json(ids)",
        _BUSIEST.format(source=source, day=DAY_MS),
        *(*bindings, request.include_muted, request.min_reports, COPY_WORTH, CANDIDATES),
    )
    threads = snapshot.threads(row[0] for row in rows)
    return [
        Candidate(threads[thread], reports / share, copies / share, sources, sorted(ids))
        for thread, reports, copies, sources, ids in rows
    ]


def _described(
    snapshot: Snapshot, stories: Sequence[Story], start: int, wanted: ArticleFilter
) -> list[ThreadSummary]:
    """A headline comes from the listed thread itself, so that a reader finds it there."""
    if not stories:
        return []
    described = _counted(snapshot, stories, wanted)
    samples = [
        spread(for_reader(snapshot, told, story.ids), max(LEAST_HEADLINES, MOST_HEADLINES // place))
        for place, (story, told) in enumerate(zip(stories, described, strict=True), start + 1)
    ]
    latest = [
        for_reader(snapshot, told, _latest_reports(snapshot, told.id, wanted)) for told in described
    ]
    coverage = Coverage(snapshot, samples + latest)
    headlines = Headlines(coverage)
    rows = {row.id: row for row in snapshot.articles(coverage.ids)}
    records = dict(zip(coverage.ids, coverage.records, strict=True))
    for group, story in enumerate(described):
        if not (read := [rows[each] for each in coverage.ids[coverage.rows[group]]]):
            continue
        place, late = headlines.best(group, read), len(stories) + group
        best, follows = read[place], headlines.may_follow(late, group, place)
        fitting = compress(coverage.ids[coverage.rows[late]], follows)
        language = primary_language(records[best.id].article.language)
        news = [
            rows[each]
            for each in fitting
            if is_development(rows[each], records[each])
            and primary_language(records[each].article.language) == language
        ]
        last = max([best, *news], key=attrgetter("order"))
        if not story.renamed:
            story.title = headline(records[best.id].article)
        story.latest_title = headline(records[last.id].article)
        story.language, period = language, story.period
        period.title_key, period.latest_key, period.latest_ms = best.key, last.key, last.published
    return described


def _counted(
    snapshot: Snapshot, stories: Sequence[Story], wanted: ArticleFilter
) -> list[ThreadSummary]:
    condition, *bindings = wanted.bulk_condition(snapshot)
    threads = listed(thread for story in stories for thread in story.threads)
    source = _COUNTS.format(condition=condition)
    rows = snapshot.table("thread, reports, json(outlets)", source, threads, *bindings)
    reports, outlets = {row[0]: row[1] for row in rows}, {row[0]: row[2] for row in rows}
    counted = list(map(copy, summaries_of(snapshot, [story.thread for story in stories])))
    for each, story in zip(counted, stories, strict=True):
        each.period.reports = sum(reports[thread] for thread in story.threads)
        each.period.sources = len(
            {one for thread in story.threads for one in outlets[thread]} - {0}
        )
        each.period.same_story.extend(story.twins)
    return counted


def _latest_reports(snapshot: Snapshot, thread: int, wanted: ArticleFilter) -> list[int]:
    condition, *bindings = wanted.condition()
    source = (
        "(SELECT id FROM articles WHERE thread = ? AND copy_of = '' AND superseded_by = ''"
        f" AND {condition} ORDER BY published DESC, id DESC LIMIT ?)"
    )
    return [each for (each,) in snapshot.table("id", source, thread, *bindings, LATEST_READ)]
