"""Some articles of a threading, as every output format needs them."""

from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.terms import DIFFERENTIA
from newsloom.domain.threaded_batch import ThreadedBatch
from newsloom.domain.words import GENUS_LIMIT, News, Words
from newsloom.gatherer.formats.common.fields import headline
from newsloom.runtime.printable import printable
from newsloom.threader.profile import Profile

_LONGEST_HEADLINE = 200


def load_loops(profile: Profile) -> None:
    _words(AnalyzedBatch.of([], []), profile).news([], [])


def _words(batch: AnalyzedBatch, profile: Profile) -> Words:
    return Words(batch, None if profile.paper else GENUS_LIMIT)


class View:
    """It speaks for `rows` alone. The other articles of `threading` are those that they link to."""

    def __init__(self, threading: ThreadedBatch, rows: NDArray[np.int64], profile: Profile) -> None:
        self.threading, self.rows, self._profile = threading, rows, profile
        self.articles = threading.batch.articles
        self.parents, self.children = threading.arcs["parent"], threading.arcs["child"]
        self.copy_of: list[int] = threading.copy_of.tolist()
        self.routine: list[bool] = threading.routine.tolist()
        self._is_own = np.zeros(len(self.articles), bool)
        self._is_own[rows] = True

    @cached_property
    def words(self) -> Words:
        batch = self.threading.batch
        # This spares finding what is new in the other articles.
        is_other = np.repeat(~self._is_own, np.diff(batch.bounds))
        batch.terms["flags"] &= ~(is_other * np.uint8(DIFFERENTIA))
        return _words(batch, self._profile)

    @cached_property
    def ids(self) -> list[Any]:
        """The key stands in where the source gave no id."""
        return [article.id or article.key for article in self.articles]

    @cached_property
    def first_arcs(self) -> list[int]:
        """The arcs into article `row` run from `first_arcs[row]` to `first_arcs[row + 1]`."""
        first: list[int] = np.searchsorted(
            self.children, np.arange(len(self.articles) + 1)
        ).tolist()
        return first

    @cached_property
    def threads(self) -> dict[int, list[int]]:
        """The rows of each thread, and the threads, in the order of `rows`."""
        threads: dict[int, list[int]] = defaultdict(list)
        for row, thread in zip(
            self.rows.tolist(), self.threading.thread[self.rows].tolist(), strict=True
        ):
            threads[thread].append(row)
        return dict(threads)

    def title_of(self, thread: int) -> str:
        return self.headline(self.threading.titled_by[self.threads[thread][0]])

    def headline(self, row: int) -> str:
        """On one line. An article with none goes by its first words."""
        article = self.articles[row]
        text = headline(article) or " ".join(article.body[: 2 * _LONGEST_HEADLINE].split())
        cut = "…" if len(text) > _LONGEST_HEADLINE else ""
        return printable(text[:_LONGEST_HEADLINE]) + cut

    def reports(self, thread: int) -> list[int]:
        return [row for row in self.threads[thread] if self.copy_of[row] < 0]

    @cached_property
    def genus(self) -> list[list[str]]:
        """For each arc. One into another article has none."""
        own = np.flatnonzero(self._is_own[self.children])
        genus: list[list[str]] = [[]] * len(self.children)
        found = self.words.genus(self.parents[own], self.children[own])
        for arc, words in zip(own.tolist(), found, strict=True):
            genus[arc] = words
        return genus

    @cached_property
    def news(self) -> News:
        return self.words.news(self.parents, self.children)
