"""Threading a whole input at once, straight from the journal and with no messages between."""

from array import array
from collections.abc import Iterable
from typing import NamedTuple, Self

from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.threaded_batch import ThreadedBatch
from newsloom.domain.withdrawal import WITHDRAWALS
from newsloom.runtime.spooling.key_index import KeyIndex
from newsloom.threader.batch.outcome import Outcome
from newsloom.threader.engine import Engine, columns_of
from newsloom.threader.kernel.state.journal import Page
from newsloom.threader.kernel.state.layout import Array
from newsloom.threader.kernel.step import Columns
from newsloom.threader.profile import Profile


class Prepared(NamedTuple):
    """A batch with the Python work done, which can be on another thread than the engine's."""

    batch: AnalyzedBatch
    columns: Columns
    keys: list[str]
    amendments: list[int]  # the rows that revise or withdraw

    @classmethod
    def of(cls, batch: AnalyzedBatch) -> Self:
        articles = enumerate(batch.articles)
        rows = [row for row, one in articles if one.replaces or one.status in WITHDRAWALS]
        return cls(batch, columns_of(batch), [one.key for one in batch.articles], rows)


def thread_all(
    batches: Iterable[AnalyzedBatch], profile: Profile, model: Array | None = None
) -> ThreadedBatch:
    """The articles must be as admitted: no version of a key twice."""
    run, taken = BatchRun(Engine(profile, model)), list(batches)
    for batch in taken:
        run.take(Prepared.of(batch))
    return run.outcome.threading().with_articles(AnalyzedBatch.joined(taken).take)


class BatchRun:
    """Every input takes one sequence number, so input `row` is number `row + 1`.

    An article is named by the number of the input that added it. No article's words are kept.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.outcome = Outcome()
        # Keys are indexed only when one is asked for, since most files amend nothing.
        self._unindexed: list[tuple[int, str]] = []  # each run's first number, and its keys' lines
        self._keys, self._numbers = KeyIndex(), array("i")
        self._amended: dict[str, int] = {}  # these come before the index; 0 once withdrawn

    def take(self, prepared: Prepared) -> None:
        engine, outcome, first, start = self._engine, self.outcome, self._engine.sequence + 1, 0
        outcome.published.frombytes(prepared.columns.arrivals["published"].tobytes())
        for row in prepared.amendments:
            self._add(prepared, start, row)
            key, start = prepared.keys[row], row + 1
            number = self._number_of(key)
            outcome.unlisted.append(first + row)
            if prepared.batch.articles[row].status in WITHDRAWALS:
                self._note(engine.withdraw(number))
                if number:
                    self._amended[key], outcome.withdrawals[number] = 0, first + row
            else:
                self._note(engine.revise(prepared.columns, row, number))
                outcome.revisions[number] = first + row
        self._add(prepared, start, len(prepared.keys))

    def _add(self, prepared: Prepared, start: int, end: int) -> None:
        if start < end:
            self._unindexed.append((self._engine.sequence + 1, "\n".join(prepared.keys[start:end])))
            self._note(self._engine.add(prepared.columns, start, end))

    def _note(self, pages: list[Page]) -> None:
        for page in pages:
            self.outcome.journal.add(page)

    def _number_of(self, key: str) -> int:
        for first, lines in self._unindexed:
            numbers = {each: number for number, each in enumerate(lines.split("\n"), first)}
            for again in numbers.keys() & self._amended.keys():
                self._amended[again] = numbers.pop(again)
            self._keys.extend(numbers)
            self._numbers.extend(numbers.values())
        self._unindexed.clear()
        if key in self._amended:
            return self._amended[key]
        return 0 if (found := self._keys.find(key)) is None else self._numbers[found]
