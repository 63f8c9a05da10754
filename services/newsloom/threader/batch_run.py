"""Threading a whole input at once, straight from the journal and with no messages between."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.threaded_batch import ARC as ARC_ROW
from newsloom.domain.threaded_batch import ThreadedBatch
from newsloom.domain.withdrawal import WITHDRAWALS
from newsloom.threader.batch_repair import repaired
from newsloom.threader.engine import Engine, columns_of
from newsloom.threader.kernel.state.journal import Page, joined
from newsloom.threader.kernel.state.layout import EVENT, NONE, THREAD, Array
from newsloom.threader.kernel.step import Columns
from newsloom.threader.profile import Profile


class Prepared(NamedTuple):
    """A batch with the Python work done, which can be on another thread than the engine's."""

    batch: AnalyzedBatch
    columns: Columns
    amendments: list[int]  # the rows that revise or withdraw

    @classmethod
    def of(cls, batch: AnalyzedBatch) -> Self:
        articles = enumerate(batch.articles)
        rows = [row for row, one in articles if one.replaces or one.status in WITHDRAWALS]
        return cls(batch, columns_of(batch), rows)


def thread_all(
    batches: Iterable[AnalyzedBatch], profile: Profile, model: Array | None = None
) -> ThreadedBatch:
    """The articles must be as admitted: no version of a key twice."""
    return thread_prepared(map(Prepared.of, batches), profile, model)


def thread_prepared(
    batches: Iterable[Prepared], profile: Profile, model: Array | None = None
) -> ThreadedBatch:
    run = BatchRun(Engine(profile, model))
    for prepared in batches:
        run.take(*prepared)
    return run.result()


class BatchRun:
    """Every input takes one sequence number, so input `row` is number `row + 1`.

    An article is named by the number of the input that added it.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._batches: list[AnalyzedBatch] = []
        self._pages: list[Page] = []
        self._unkeyed: list[tuple[int, Sequence[Article]]] = []  # each run with its first number
        self._numbers: dict[str, int] = {}
        self._revisions: dict[int, int] = {}  # an article to its latest input
        self._unlisted: list[int] = []  # inputs that are not articles of the result
        self._withdrawals: dict[int, int] = {}  # an article to the input that withdrew it

    def take(self, batch: AnalyzedBatch, columns: Columns, amendments: list[int]) -> None:
        engine, first, start = self._engine, self._engine.sequence + 1, 0
        self._batches.append(batch)
        for row in amendments:
            self._add(batch, columns, start, row)
            article, start = batch.articles[row], row + 1
            number = self._number_of(article.key)
            self._unlisted.append(first + row)
            if article.status in WITHDRAWALS:
                self._pages += engine.withdraw(number)
                if self._numbers.pop(article.key, 0):
                    self._withdrawals[number] = first + row
            else:
                self._pages += engine.revise(columns, row, number)
                self._revisions[number] = first + row
        self._add(batch, columns, start, len(batch))

    def _add(self, batch: AnalyzedBatch, columns: Columns, start: int, end: int) -> None:
        self._unkeyed.append((self._engine.sequence + 1, batch.articles[start:end]))
        self._pages += self._engine.add(columns, start, end)

    def _number_of(self, key: str) -> int:
        """Keys are read only now, since most files amend nothing."""
        for first, articles in self._unkeyed:
            self._numbers.update((one.key, number) for number, one in enumerate(articles, first))
        self._unkeyed.clear()
        return self._numbers.get(key, 0)

    def result(self) -> ThreadedBatch:
        batch, journal = AnalyzedBatch.joined(self._batches), joined(self._pages)
        placed, superseded = journal.placements, journal.supersessions
        size = len(batch) + 1
        listed = np.ones(size, bool)
        listed[[0, *self._unlisted, *self._withdrawals]] = False
        numbers = np.flatnonzero(listed)
        row_of = np.where(listed, np.cumsum(listed) - 1, NONE)
        place = placed[_latest(placed["article"], np.arange(len(placed)), size)[numbers]]
        arcs, copy_of = journal.arcs, place["copy_of"]
        if self._withdrawals or len(journal.splits):
            arcs, originals = repaired(journal, self._withdrawals, batch)
            copy_of = originals[numbers]
        # A copy that had left the window still goes where its original was moved.
        home = place[np.where(copy_of > 0, row_of[copy_of], np.arange(len(numbers)))]
        thread = _survivors(journal.merges, THREAD, home["thread"])
        arcs = arcs[thread[row_of[arcs["parent"]]] == thread[row_of[arcs["child"]]]]
        if len(numbers) < len(batch):
            for number, revision in self._revisions.items():
                batch.articles[revision - 1].published_ms = batch.articles[number - 1].published_ms
            latest = [self._revisions.get(number, number) for number in numbers.tolist()]
            batch = batch.take(np.array(latest, np.int64) - 1)
        rows = np.zeros(len(arcs), ARC_ROW)
        rows["parent"], rows["child"] = row_of[arcs["parent"]], row_of[arcs["child"]]
        rows["similarity"] = arcs["similarity"]
        ids, first_rows = np.unique(thread, return_index=True)
        stats = journal.thread_stats["thread"]
        titles = row_of[_latest(stats["id"], stats["title"], size)[ids]]
        superseded_by = _latest(superseded["earlier"], superseded["later"], size)
        return ThreadedBatch(
            batch=batch,
            thread=thread,
            event=_survivors(journal.merges, EVENT, home["event"]),
            copy_of=row_of[copy_of],
            superseded_by=row_of[superseded_by[numbers]],
            routine=place["routine"],
            arcs=rows[np.lexsort((-rows["similarity"], rows["child"]))],
            titles=dict(
                zip(ids.tolist(), np.where(titles < 0, first_rows, titles).tolist(), strict=True)
            ),
        )


def _latest(keys: Array, values: Array, size: int) -> Array:
    """For each key, the value that came with it last, or 0."""
    last = np.zeros(size, np.int64)
    np.maximum.at(last, keys, np.arange(1, len(keys) + 1))
    return np.concatenate([[0], values])[last]


def _survivors(merges: Array, level: int, groups: Array) -> Array:
    survivor: dict[int, int] = {}
    merges = merges[merges["level"] == level]
    for absorbed, into in reversed(merges[["absorbed", "survivor"]].tolist()):
        survivor[absorbed] = survivor.get(into, into)
    return np.array([survivor.get(group, group) for group in groups.tolist()], np.int64)
