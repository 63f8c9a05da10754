"""Whether a story is breaking: much is happening in it now, and far more than usually does."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from newsloom.domain.times import DAY_MS, HOUR_MS
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.rows import ArticleRow
from newsloom.publisher.archive.snapshot import AMONG
from newsloom.publisher.queries.developments import is_development
from newsloom.publisher.queries.filters import REPORTS_IN_PERIOD
from newsloom.publisher.queries.top.ranking import Story

OUTBURST_MS = 2 * HOUR_MS
STALE_MS = HOUR_MS
USUAL_MS = 4 * DAY_MS  # reaches back over a weekend
LEAST_DEVELOPMENTS = 5
RUN_MS, MOST_OF_A_RUN = HOUR_MS // 6, 2
LEAST_SHARE = 0.06  # of all the reports in those hours, since a dense wire bursts all day
LEAST_RISE = 2.5  # over the story's own busiest hours before
LEAST_INTEREST = 0.7  # which press releases and sport do not reach
MOST_BREAKING = 3

_FLOW = (
    f"(SELECT thread, count(*) AS reports FROM articles WHERE {REPORTS_IN_PERIOD} GROUP BY +thread)"
)
_REPORTS = f"thread {AMONG} AND {REPORTS_IN_PERIOD}"


def breaking_stories(snapshot: Snapshot, stories: Sequence[Story]) -> list[Story]:
    """Each is narrowed to its latest articles, so that its headline says what has just happened."""
    clock = snapshot.head.clock
    now, before = (clock - OUTBURST_MS, clock + 1), (clock - USUAL_MS, clock)
    flow = dict(snapshot.table("thread, reports", _FLOW, *now))
    found = []
    for story in stories:
        is_busy = sum(flow.get(thread, 0) for thread in story.threads) >= LEAST_DEVELOPMENTS
        if not is_busy or story.interest < LEAST_INTEREST:
            continue
        threads = listed(story.threads)
        rows = {row.id: row for row in snapshot.articles_where(_REPORTS, threads, *now)}
        records = snapshot.records(rows).items()
        news = [rows[each] for each, record in records if is_development(rows[each], record)]
        usual = [
            time
            for (time,) in snapshot.table(
                "published", f"articles WHERE {_REPORTS}", threads, *before
            )
        ]
        latest = [each for each in story.ids if each in rows]
        if latest and is_breaking(news, usual, sum(flow.values()), clock):
            found.append(story._replace(ids=latest))
    return found[:MOST_BREAKING]


def is_breaking(
    developments: Sequence[ArticleRow], reports: Sequence[int], flow: int, clock: int
) -> bool:
    """Given its developments in `OUTBURST_MS`, and the times of its reports in `USUAL_MS`.

    `flow` is how many reports of all stories `OUTBURST_MS` holds.
    """
    # A date alone shows no pace.
    timed = {(row.published, row.outlet) for row in developments if row.published % DAY_MS}
    # One announcement comes as a run of flashes, and is over in minutes.
    runs = Counter((time // RUN_MS, outlet) for time, outlet in timed)
    if sum(min(size, MOST_OF_A_RUN) for size in runs.values()) < LEAST_DEVELOPMENTS:
        return False
    if len(timed) < LEAST_SHARE * flow or clock - max(timed)[0] > STALE_MS:
        return False
    # The hours just before are left out, as they may be the start of the same outburst.
    earlier = np.sort([time for time in reports if time <= clock - 2 * OUTBURST_MS])
    spans = np.searchsorted(earlier, earlier + OUTBURST_MS) - np.arange(len(earlier))
    return bool(len(timed) >= LEAST_RISE * spans.max(initial=0))
