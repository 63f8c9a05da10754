"""A line of JSON for each article."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import orjson

from newsloom.app.outputs.result import Result, Spread
from newsloom.app.outputs.view import View
from newsloom.runtime.spooling.spool import Rows


def render(result: Result, spread: Spread = map) -> Iterable[bytes]:
    def lines(rows: Rows) -> bytes:
        # One at a time, since each comes in a buffer of several kilobytes.
        written = io.BytesIO()
        for record in records(result.view(rows, titled=False)):
            written.write(orjson.dumps(record, None, orjson.OPT_APPEND_NEWLINE))
        return written.getvalue()

    return spread(lines, result.parts())


def records(view: View) -> Iterator[dict[str, Any]]:
    """One for each of its rows."""
    threading, articles, first_arcs, rows = (
        view.threading,
        view.articles,
        view.first_arcs,
        view.rows,
    )
    keys = [article.key for article in articles]
    ids = [*view.ids, None]  # so that row -1 is none
    differentia, topic_words = view.news
    parents = [
        {"key": keys[parent], "id": ids[parent], "similarity": similarity, "genus": genus}
        for parent, similarity, genus in zip(
            view.parents.tolist(),
            threading.arcs["similarity"].round(6).tolist(),
            view.genus,
            strict=True,
        )
    ]
    for row, published, thread, event, copy_of, superseded_by, routine in zip(
        rows.tolist(),
        iso_times(threading.published_ms[rows]),
        threading.thread[rows].tolist(),
        threading.event[rows].tolist(),
        threading.copy_of[rows].tolist(),
        threading.superseded_by[rows].tolist(),
        threading.routine[rows].tolist(),
        strict=True,
    ):
        article = articles[row]
        yield {
            "key": keys[row],
            "id": ids[row],
            "title": article.title,
            "published": published,
            "source": article.source,
            "url": article.url,
            "thread": thread,
            "event": event,
            "copy_of": ids[copy_of],
            "superseded_by": ids[superseded_by],
            "routine": routine,
            "parents": parents[first_arcs[row] : first_arcs[row + 1]],
            "differentia": differentia[row],
            "topic_words": topic_words[row],
        }


def iso_times(times_ms: Rows | list[int]) -> list[str]:
    """With a fraction only where there is one."""
    times, places = np.unique(np.array(times_ms, np.int64), return_inverse=True)
    written: list[str] = np.datetime_as_string(times.view("datetime64[ms]"), "s", "UTC").tolist()
    for row in np.flatnonzero(times % 1000).tolist():
        written[row] = f"{written[row][:-1]}.{times[row] % 1000:03}Z"
    return list(map(written.__getitem__, places.tolist()))
