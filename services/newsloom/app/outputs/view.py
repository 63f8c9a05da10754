"""A threading as every output format needs it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from newsloom.domain.threaded_batch import ThreadedBatch
from newsloom.domain.words import GENUS_LIMIT, News, Words
from newsloom.gatherer.formats.common.fields import headline
from newsloom.runtime.printable import printable
from newsloom.threader.profile import Profile

_LONGEST_HEADLINE = 200


class View:
    def __init__(self, threading: ThreadedBatch, profile: Profile, ids: Sequence[Any] = ()) -> None:
        """`ids`, one for each article, stand in for the text that their ids were read as."""
        self._ids = ids
        self.threading = threading
        self.articles = threading.batch.articles
        self.words = Words(threading.batch, None if profile.paper else GENUS_LIMIT)
        self.parents, self.children = threading.arcs["parent"], threading.arcs["child"]
        self.copy_of: list[int] = threading.copy_of.tolist()
        self.routine: list[bool] = threading.routine.tolist()

    @cached_property
    def ids(self) -> list[Any]:
        """The key stands in where the source gave no id."""
        return list(self._ids) or [article.id or article.key for article in self.articles]

    @cached_property
    def first_arcs(self) -> list[int]:
        """The arcs into article `row` run from `first_arcs[row]` to `first_arcs[row + 1]`."""
        first: list[int] = np.searchsorted(self.children, range(len(self.articles) + 1)).tolist()
        return first

    @cached_property
    def published_ms(self) -> list[int]:
        return [article.published_ms for article in self.articles]

    @cached_property
    def threads(self) -> dict[int, list[int]]:
        """Each thread's rows in order of publication, and the threads in order of their first."""
        threads: dict[int, list[int]] = defaultdict(list)
        thread_of = self.threading.thread.tolist()
        for row in sorted(range(len(self.articles)), key=self.published_ms.__getitem__):
            threads[thread_of[row]].append(row)
        return dict(threads)

    def title_of(self, thread: int) -> int:
        """The row whose headline names the thread."""
        return self.threading.titles.get(thread, self.threads[thread][0])

    def headline(self, row: int) -> str:
        """On one line. An article with none goes by its first words."""
        article = self.articles[row]
        text = headline(article) or " ".join(article.body[: 2 * _LONGEST_HEADLINE].split())
        cut = "…" if len(text) > _LONGEST_HEADLINE else ""
        return printable(text[:_LONGEST_HEADLINE]) + cut

    def reports(self, thread: int) -> list[int]:
        return [row for row in self.threads[thread] if self.copy_of[row] < 0]

    def is_routine(self, thread: int) -> bool:
        rows = self.threads[thread]
        return 2 * sum(self.routine[row] for row in rows) > len(rows)

    def prominence(self, thread: int) -> tuple[bool, int]:
        """News before routine, then the most reports first."""
        return not self.is_routine(thread), len(self.reports(thread))

    def genus(self, arcs: slice = slice(None)) -> list[list[str]]:
        return self.words.genus(self.parents[arcs], self.children[arcs])

    @cached_property
    def news(self) -> News:
        return self.words.news(self.parents, self.children)
