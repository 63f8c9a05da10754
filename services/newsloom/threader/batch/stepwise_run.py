"""A batch run that can say where an article stands before the input has ended."""

from typing import NamedTuple

from newsloom.threader.batch.run import BatchRun, Prepared
from newsloom.threader.engine import Engine
from newsloom.threader.kernel.state.journal import Page
from newsloom.threader.kernel.state.layout import EVENT, THREAD


class Place(NamedTuple):
    thread: int
    event: int
    copy_of: str  # a key, as are the parents
    routine: bool
    parents: list[tuple[str, float]]  # on arrival, the most similar first


class StepwiseRun(BatchRun):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._all_keys = [""]  # by sequence number
        self._places: dict[int, tuple[int, int, int, bool]] = {}
        self._parents: dict[int, list[tuple[int, float]]] = {}
        self._survivors: dict[tuple[int, int], int] = {}  # by level and absorbed group

    def take(self, prepared: Prepared) -> None:
        self._all_keys += prepared.keys
        super().take(prepared)

    def place_of(self, key: str) -> Place | None:
        """None for an article that was withdrawn, or never added."""
        if not (number := self._number_of(key)):
            return None
        thread, event, original, routine = self._places[number]
        parents = sorted(self._parents.get(number, ()), key=lambda arc: -arc[1])
        withdrawn = self.outcome.withdrawals
        return Place(
            self._survivor(THREAD, thread),
            self._survivor(EVENT, event),
            "" if original in withdrawn else self._all_keys[original],
            routine,
            [(self._all_keys[at], weight) for at, weight in parents if at not in withdrawn],
        )

    def _note(self, pages: list[Page]) -> None:
        super()._note(pages)
        for page in pages:
            self._follow(page)

    def _follow(self, page: Page) -> None:
        for row in page.placements[["article", "thread", "event", "copy_of", "routine"]].tolist():
            self._places[row[0]] = row[1:]
        for step, parent, child, weight in page.arcs[
            ["sequence", "parent", "child", "similarity"]
        ].tolist():
            if step == child:
                self._parents.setdefault(child, []).append((parent, weight))
        for level, absorbed, survivor in page.merges[["level", "absorbed", "survivor"]].tolist():
            self._survivors[level, absorbed] = survivor

    def _survivor(self, level: int, group: int) -> int:
        while (level, group) in self._survivors:
            group = self._survivors[level, group]
        return group
