"""A line of JSON for each article."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson

from newsloom.app.outputs.view import View

_ROWS_AT_ONCE = 2048


def render(view: View) -> Iterator[bytes]:
    for some in records(view):
        yield b"\n".join([*map(orjson.dumps, some), b""])


def records(view: View) -> Iterator[list[dict[str, Any]]]:
    """One for each article, some at a time."""
    threading, articles, first_arcs = view.threading, view.articles, view.first_arcs
    keys = [article.key for article in articles]
    ids = [*view.ids, None]  # so that row -1 is none
    differentia, topic_words = view.news
    for first in range(0, len(articles), _ROWS_AT_ONCE):
        last = min(first + _ROWS_AT_ONCE, len(articles))
        rows, arcs = slice(first, last), slice(first_arcs[first], first_arcs[last])
        parents = [
            {"key": keys[parent], "id": ids[parent], "similarity": similarity, "genus": genus}
            for parent, similarity, genus in zip(
                view.parents[arcs].tolist(),
                threading.arcs["similarity"][arcs].round(6).tolist(),
                view.genus(arcs),
                strict=True,
            )
        ]
        yield [
            {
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
                "parents": parents[first_arcs[row] - arcs.start : first_arcs[row + 1] - arcs.start],
                "differentia": differentia[row],
                "topic_words": topic_words[row],
            }
            for row, article, published, thread, event, copy_of, superseded_by, routine in zip(
                range(first, last),
                articles[rows],
                iso_times(view.published_ms[rows]),
                threading.thread[rows].tolist(),
                threading.event[rows].tolist(),
                threading.copy_of[rows].tolist(),
                threading.superseded_by[rows].tolist(),
                threading.routine[rows].tolist(),
                strict=True,
            )
        ]


def iso_times(times_ms: list[int]) -> list[str]:
    """With a fraction only where there is one."""
    times = np.array(times_ms, np.int64)
    written: list[str] = np.datetime_as_string(times.view("datetime64[ms]"), "s", "UTC").tolist()
    for row in np.flatnonzero(times % 1000).tolist():
        written[row] = f"{written[row][:-1]}.{times_ms[row] % 1000:03}Z"
    return written
