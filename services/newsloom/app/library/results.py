"""What `newsloom.thread` gives: articles and threads as plain data, and as a tree to read."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Any

from newsloom.app.library import notebook
from newsloom.app.library.frames import Row
from newsloom.app.library.table import DESCRIPTION, Table
from newsloom.app.outputs import jsonl, text
from newsloom.app.outputs.view import View
from newsloom.app.pipeline import tuned_meanwhile
from newsloom.app.report import counted
from newsloom.domain.threaded_batch import ThreadedBatch
from newsloom.threader.profile import Profile

THREADS_SHOWN = 20
LINES_SHOWN = 150  # of one thread


class Threads:
    """`print` it for the whole of the command's text. A notebook shows the largest threads."""

    def __init__(
        self, table: Table, threading: ThreadedBatch, profile: Profile, problems: list[str]
    ) -> None:
        self.problems = problems
        self._table = table
        self._keys = [article.key for article in threading.batch.articles]
        ids = [table.id_of(table.number_of(key)) for key in self._keys]
        self._view = View(threading, profile, ids)
        # Settled now, because a `Threader` goes on adding to the table.
        threaded = set(self._keys)
        numbers = range(len(table.rows))
        self._left_out = [table.why_left_out(at, table.key_of(at) in threaded) for at in numbers]

    @cached_property
    def articles(self) -> list[Row]:
        """One for each row, in the order given: its own columns, and where it was threaded."""
        table = self._table
        with tuned_meanwhile():
            records = chain.from_iterable(jsonl.records(self._view))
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
        view = self._view
        times = jsonl.iso_times(view.published_ms)
        with tuned_meanwhile():
            return [
                {
                    "id": thread,
                    "title": view.headline(view.title_of(thread)),
                    "articles": [view.ids[row] for row in view.threads[thread]],
                    "reports": len(view.reports(thread)),
                    "first": times[view.threads[thread][0]],
                    "latest": times[view.threads[thread][-1]],
                    "routine": view.is_routine(thread),
                }
                for thread in self._by_prominence
            ]

    def tree(self, thread: int) -> str:
        """One thread as the command prints it."""
        if thread not in self._view.threads:
            raise ValueError(f"there is no thread {thread!r}")
        return "\n".join(self._page.thread(thread))

    def __str__(self) -> str:
        return b"".join(text.render(self._view)).decode()

    def __repr__(self) -> str:
        return notebook.as_text(self._heading(), self._shown())

    def _repr_html_(self) -> str:
        return notebook.as_html(self._heading(), self._shown())

    def _heading(self) -> str:
        threads = len(self._view.threads)
        whole = f"{counted(len(self._keys), 'article')} in {counted(threads, 'thread')}"
        return whole + (
            f", of which these are the first {THREADS_SHOWN}" * (threads > THREADS_SHOWN)
        )

    def _shown(self) -> Iterator[notebook.Section]:
        for thread in self._by_prominence[:THREADS_SHOWN]:
            title, facts, _, *lines = islice(self._page.thread(thread), 3 + LINES_SHOWN + 1)
            if len(lines) > LINES_SHOWN:
                lines[-1] = f"… print(result.tree({thread})) shows it whole"
            yield notebook.Section(title, facts, "\n".join(lines).rstrip())

    @cached_property
    def _by_prominence(self) -> list[int]:
        return sorted(self._view.threads, key=self._view.prominence, reverse=True)

    @cached_property
    def _page(self) -> text.Page:
        return text.Page(self._view)


def _left_out(id: Any, article: dict[str, Any]) -> dict[str, Any]:
    """With the same fields as any other, so that the list makes a frame."""
    return {
        "id": id,
        **{name: article.get(name) for name in ("key", *DESCRIPTION, "thread", "event", "routine")},
        **dict.fromkeys(("copy_of", "superseded_by")),
        **{name: [] for name in ("parents", "differentia", "topic_words")},
    }
