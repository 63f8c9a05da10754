"""Each thread as a tree to read: the headline, what it shares and what is new."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from newsloom.app.outputs.tree import lay_out
from newsloom.app.outputs.view import View
from newsloom.app.report import counted
from newsloom.contracts.articles_pb2 import PRECISION_DAY, PRECISION_RECEIPT
from newsloom.domain.key_names import name_sample
from newsloom.runtime.printable import printable


def render(view: View) -> Iterator[bytes]:
    page = Page(view)
    threads = [thread for thread, rows in view.threads.items() if len(rows) > 1]
    for thread in sorted(threads, key=view.prominence, reverse=True):
        yield "".join(f"{line}\n" for line in page.thread(thread)).encode()
    if alone := [rows[0] for rows in view.threads.values() if len(rows) == 1]:
        yield f"On their own: {counted(len(alone), 'article')}\n\n".encode()
        yield "".join(f"● {page.byline(row)}\n" for row in alone).encode()


class Page:
    def __init__(self, view: View) -> None:
        self._view = view
        self._parents: list[int] = view.parents.tolist()
        self._copies = Counter(view.copy_of)
        self._superseded_by: list[int] = view.threading.superseded_by.tolist()
        self._times = np.datetime_as_string(np.array(view.published_ms, "datetime64[ms]"), "m")
        self._genus = view.genus()
        self._differentia, self._topic_words = view.news

    def thread(self, thread: int) -> Iterator[str]:
        view, rows = self._view, self._view.threads[thread]
        days = dict.fromkeys(self._times[row].partition("T")[0] for row in (rows[0], rows[-1]))
        reports = view.reports(thread)
        sample = name_sample(reports, [row for row in reports if not self._view.routine[row]])
        names = ", ".join(view.words.key_names(sample))
        yield f"Thread {thread}: {view.headline(view.title_of(thread))}"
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
        arcs = self._arcs(row)
        if arcs and self._genus[arcs[0]]:
            yield f"shares: {', '.join(self._genus[arcs[0]])}"
        if self._differentia[row]:
            topics = set(self._topic_words[row])
            words = (f"*{word}*" if word in topics else word for word in self._differentia[row])
            yield f"new: {', '.join(words)}"
        for arc in arcs[1:]:
            yield f"also follows: {self._view.headline(self._parents[arc])}"

    def _arcs(self, row: int) -> range:
        return range(self._view.first_arcs[row], self._view.first_arcs[row + 1])
