"""How the threader repairs arcs when it knows only those into the articles that it holds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic

from newsloom.domain.withdrawal import Key, Link
from newsloom.threader.state.arcs import Arcs

Repair = tuple[list[Link[Key]], list[Link[Key]]]  # the arcs removed, and those added


@dataclass(frozen=True)
class WindowArcs(Generic[Key]):
    """Works repairs out, and leaves `arcs` as it is."""

    arcs: Arcs[Key]
    published: Callable[[Key], int | None]  # None for an article that is no longer held
    added_sequence: Callable[[Key], int]

    def split(self, leaving: Iterable[Key], arriving: Iterable[Link[Key]] = ()) -> Repair[Key]:
        """`arriving` are arcs of the same step that `arcs` still lacks."""
        in_order = sorted(leaving, key=self._order)
        return Arcs(sorted({*arriving, *self.arcs.around(in_order)})).split(in_order, self._order)

    def withdraw(self, key: Key, promoted: Key | None) -> Repair[Key]:
        """Of an article no longer held only some arcs are known, so none is listed."""
        if self.published(key) is None:
            return [], []
        added = Arcs(sorted(self.arcs.around([key]))).withdraw(key, self._order, promoted)
        return sorted(self.arcs.touching(key)), added

    def _order(self, key: Key) -> tuple[float, int]:
        """An article that has left the window is taken to be earlier than those in it."""
        published = self.published(key)
        return float("-inf") if published is None else published, self.added_sequence(key)
