"""Each thread as a tree to read: the headline, what it shares and what is new."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from newsloom.app.outputs.result import Result, Spread
from newsloom.app.outputs.tree import lay_out
from newsloom.app.outputs.view import View
from newsloom.app.report import counted
from newsloom.contracts.articles_pb2 import PRECISION_DAY, PRECISION_RECEIPT
from newsloom.domain.key_names import name_sample
from newsloom.runtime.printable import printable
from newsloom.runtime.spooling.spool import Rows


def render(result: Result, spread: Spread = map) -> Iterator[bytes]:
    def trees(rows: Rows) -> bytes:
        page = Page(view := result.view(rows))
        return "".join(f"{line}\n" for each in view.threads for line in page.thread(each)).encode()

    def bylines(rows: Rows) -> bytes:
        page = Page(view := result.view(rows))
        return "".join(f"● {page.byline(row)}\n" for row in view.rows.tolist()).encode()

    threads = result.threads
    places = threads.by_prominence()
    yield from spread(trees, result.thread_parts(places[threads.sizes[places] > 1]))
    if len(alone := threads.rows_of(np.flatnonzero(threads.sizes == 1))):
        yield f"On their own: {counted(len(alone), 'article')}\n\n".encode()
        yield from spread(bylines, result.parts(alone))


class Page:
    """For a view of whole threads, with their rows in order of publication."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._parents: list[int] = view.parents.tolist()
        self._copies = Counter(view.threading.copy_of[view.rows].tolist())
        self._superseded_by: list[int] = view.threading.superseded_by.tolist()
        times = view.threading.published_ms.view("datetime64[ms]")
        self._times: list[str] = np.datetime_as_string(times, "m").tolist()

    def thread(self, thread: int) -> Iterator[str]:
        view, rows = self._view, self._view.threads[thread]
        days = dict.fromkeys(self._times[row].partition("T")[0] for row in (rows[0], rows[-1]))
        reports = view.reports(thread)
        sample = name_sample(reports, [row for row in reports if not self._view.routine[row]])
        names = ", ".join(view.words.key_names(sample))
        yield f"Thread {thread}: {view.title_of(thread)}"
        facts = counted(len(rows), "article"), " to ".join(days), printable(names)
        yield " · ".join(filter(None, facts))
        yield ""
        for row, first_margin, margin in lay_out(reports, self._closest_parents(reports)):
            yield first_margin + self.byline(row)
            yield from (f"{margin}  {printable(line)}" for line in self._details(row))
        yield ""

    def byline(self, row: int) -> str:
        article = self._view.articles[row]
        time = self._times[row].replace("T", " ")
        if article.precision in (PRECISION_DAY, PRECISION_RECEIPT):
            time = time.partition(" ")[0] if article.precision == PRECISION_DAY else "undated"
        copies = self._copies[row]
        remarks = (
            printable(article.source),
            f"{copies:,} {'copy' if copies == 1 else 'copies'}" if copies else "",
            "superseded" if self._superseded_by[row] >= 0 else "",
            "routine" if self._view.routine[row] else "",
        )
        said = ", ".join(filter(None, remarks))
        return f"{time}  {self._view.headline(row)}" + (f"  ({said})" if said else "")

    def _closest_parents(self, reports: list[int]) -> dict[int, int]:
        """An original stands in for its copy, as long as it comes before the child."""
        closest, earlier = {}, set()
        for row in reports:
            for arc in self._arcs(row):
                parent = self._parents[arc]
                parent = parent if self._view.copy_of[parent] < 0 else self._view.copy_of[parent]
                if parent in earlier:
                    closest[row] = parent
                    break
            earlier.add(row)
        return closest

    def _details(self, row: int) -> Iterator[str]:
        view, arcs = self._view, self._arcs(row)
        differentia, topic_words = view.news
        if arcs and view.genus[arcs[0]]:
            yield f"shares: {', '.join(view.genus[arcs[0]])}"
        if differentia[row]:
            topics = set(topic_words[row])
            words = (f"*{word}*" if word in topics else word for word in differentia[row])
            yield f"new: {', '.join(words)}"
        for arc in arcs[1:]:
            yield f"also follows: {self._view.headline(self._parents[arc])}"

    def _arcs(self, row: int) -> range:
        return range(self._view.first_arcs[row], self._view.first_arcs[row + 1])
