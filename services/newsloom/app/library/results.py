"""What `newsloom.thread` gives: articles and threads as plain data, and as a tree to read."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np

from newsloom.app.library import notebook
from newsloom.app.library.frames import Row
from newsloom.app.library.table import DESCRIPTION, Table
from newsloom.app.outputs import jsonl, text
from newsloom.app.outputs.result import Result
from newsloom.app.report import counted
from newsloom.runtime.gc_tuning import tuned_meanwhile
from newsloom.runtime.spooling.spool import Rows

THREADS_SHOWN = 20
LINES_SHOWN = 150  # of one thread


class Threads:
    """`print` it for the whole of the command's text. A notebook shows the largest threads."""

    def __init__(self, table: Table, result: Result, problems: list[str]) -> None:
        self.problems = problems
        self._table, self._result = table, result
        inputs, take = result.threading.inputs, result.spool.articles.take
        self._keys = [article.key for rows in result.parts() for article in take(inputs[rows])]
        self._ids = {key: table.id_of(table.number_of(key)) for key in self._keys}
        # Settled now, because a `Threader` goes on adding to the table.
        numbers = range(len(table.rows))
        self._left_out = [table.why_left_out(at, table.key_of(at) in self._ids) for at in numbers]

    @cached_property
    def articles(self) -> list[Row]:
        """One for each row, in the order given: its own columns, and where it was threaded."""
        table = self._table
        # Much of the work is in compiled loops, which let go of the interpreter's lock.
        with tuned_meanwhile(), ThreadPoolExecutor(2) as pool:
            records = chain.from_iterable(pool.map(self._records, self._result.parts()))
            by_key = dict(zip(self._keys, records, strict=True))
            articles = []
            for number, reason in enumerate(self._left_out):
                record = by_key.get(table.key_of(number), {})
                if reason:
                    record = _left_out(table.id_of(number), record if reason == "repeated" else {})
                record["left_out"] = reason
                articles.append(table.with_result(number, record))
        return articles

    @cached_property
    def threads(self) -> list[dict[str, Any]]:
        """News before routine, then the most reports first."""
        result, threads = self._result, self._result.threads
        places, times = threads.by_prominence(), jsonl.iso_times(result.threading.published_ms)
        ids, rows = list(self._ids.values()), iter(threads.rows_of(places).tolist())
        with tuned_meanwhile():
            views = map(result.view, result.thread_parts(places))
            titles = [view.title_of(thread) for view in views for thread in view.threads]
            return [
                {
                    "id": thread,
                    "title": title,
                    "articles": [ids[row] for row in members],
                    "reports": reports,
                    "first": times[members[0]],
                    "latest": times[members[-1]],
                    "routine": is_routine,
                }
                for thread, title, members, reports, is_routine in zip(
                    threads.ids[places].tolist(),
                    titles,
                    (list(islice(rows, size)) for size in threads.sizes[places].tolist()),
                    threads.reports[places].tolist(),
                    threads.is_routine[places].tolist(),
                    strict=True,
                )
            ]

    def tree(self, thread: int) -> str:
        """One thread as the command prints it."""
        if thread not in self._places:
            raise ValueError(f"there is no thread {thread!r}")
        return "\n".join(self._lines(thread))

    def __str__(self) -> str:
        return b"".join(text.render(self._result)).decode()

    def __repr__(self) -> str:
        return notebook.as_text(self._heading(), self._shown())

    def _repr_html_(self) -> str:
        return notebook.as_html(self._heading(), self._shown())

    def _heading(self) -> str:
        threads = len(self._result.threads.ids)
        whole = f"{counted(len(self._keys), 'article')} in {counted(threads, 'thread')}"
        return whole + (
            f", of which these are the first {THREADS_SHOWN}" * (threads > THREADS_SHOWN)
        )

    def _shown(self) -> Iterator[notebook.Section]:
        threads = self._result.threads
        for thread in threads.ids[threads.by_prominence()[:THREADS_SHOWN]].tolist():
            title, facts, _, *lines = islice(self._lines(thread), 3 + LINES_SHOWN + 1)
            if len(lines) > LINES_SHOWN:
                lines[-1] = f"… print(result.tree({thread})) shows it whole"
            yield notebook.Section(title, facts, "\n".join(lines).rstrip())

    def _records(self, rows: Rows) -> list[dict[str, Any]]:
        view = self._result.view(rows, titled=False)
        view.ids = [self._ids[article.key] for article in view.articles]
        return list(jsonl.records(view))

    def _lines(self, thread: int) -> Iterator[str]:
        rows = self._result.threads.rows_of(np.array([self._places[thread]]))
        return text.Page(self._result.view(rows)).thread(thread)

    @cached_property
    def _places(self) -> dict[int, int]:
        return {thread: place for place, thread in enumerate(self._result.threads.ids.tolist())}


def _left_out(id: Any, article: dict[str, Any]) -> dict[str, Any]:
    """With the same fields as any other, so that the list makes a frame."""
    return {
        "id": id,
        **{name: article.get(name) for name in ("key", *DESCRIPTION, "thread", "event", "routine")},
        **dict.fromkeys(("copy_of", "superseded_by")),
        **{name: [] for name in ("parents", "differentia", "topic_words")},
    }
