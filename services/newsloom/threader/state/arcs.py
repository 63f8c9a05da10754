"""A set of arcs, and its repair when articles are withdrawn or split off."""

from collections.abc import Collection, Iterable
from operator import itemgetter
from typing import Generic

from newsloom.domain.withdrawal import Key, Link, Order, bridge


class Arcs(Generic[Key]):
    def __init__(self, links: Iterable[Link[Key]] = ()) -> None:
        self.parents: dict[Key, dict[Key, float]] = {}
        self.children: dict[Key, dict[Key, float]] = {}
        for link in links:
            self.add(*link)

    def add(self, parent: Key, child: Key, similarity: float) -> None:
        self.parents.setdefault(child, {})[parent] = similarity
        self.children.setdefault(parent, {})[child] = similarity

    def remove(self, parent: Key, child: Key) -> None:
        for ends, one, other in ((self.parents, child, parent), (self.children, parent, child)):
            if ends.get(one, {}).pop(other, None) is not None and not ends[one]:
                del ends[one]

    def change(self, removed: Iterable[Link[Key]], added: Iterable[Link[Key]]) -> None:
        for parent, child, _ in removed:
            self.remove(parent, child)
        for link in added:
            self.add(*link)

    def into(self, child: Key) -> list[Link[Key]]:
        return [
            (parent, child, strength) for parent, strength in self.parents.get(child, {}).items()
        ]

    def touching(self, key: Key) -> list[Link[Key]]:
        leaving = self.children.get(key, {}).items()
        return self.into(key) + [(key, child, strength) for child, strength in leaving]

    def around(self, keys: Iterable[Key]) -> set[Link[Key]]:
        """All that a repair reads: the articles' arcs, and their children's other ones."""
        links = {link for key in keys for link in self.touching(key)}
        return links | {link for _, child, _ in links for link in self.into(child)}

    def withdraw(
        self, key: Key, order: Order[Key], successor: Key | None = None
    ) -> list[Link[Key]]:
        """Take the article out and bridge the gap; give the new arcs."""
        parents, children = dict(self.parents.get(key, {})), dict(self.children.get(key, {}))
        for parent, child, _ in self.touching(key):
            self.remove(parent, child)
        orphans = {child: children[child] for child in children if child not in self.parents}
        added = bridge(parents, orphans, order, successor)
        for link in added:
            self.add(*link)
        return added

    def split(
        self, leaving: Collection[Key], order: Order[Key]
    ) -> tuple[list[Link[Key]], list[Link[Key]]]:
        """Cut the articles off from the rest; give the arcs removed, and those added.

        They keep their arcs to each other, and the gaps on both sides are bridged.
        """
        touching = sorted({link for key in leaving for link in self.touching(key)})
        added = [link for key in leaving for link in self.withdraw(key, order)]
        removed = []
        for link in touching:
            if link[0] in leaving and link[1] in leaving:
                self.add(*link)
            else:
                removed.append(link)
        orphans = {
            child: similarity
            for _, child, similarity in sorted(removed, key=itemgetter(2))  # the strongest wins
            if child in leaving and child not in self.parents
        }
        added = [link for link in added if link[0] not in leaving and link[1] not in leaving]
        for link in bridge({}, orphans, order):
            self.add(*link)
            added.append(link)
        return removed, added
