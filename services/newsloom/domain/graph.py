"""A thread as a graph: degrees, paths, biconnected components and topics, in linear time."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)


def biconnected_components(neighbours: Mapping[Key, Sequence[Key]]) -> Iterator[list[Key]]:
    """Each component's nodes. An edge on no cycle is a component of two."""
    found: dict[Key, int] = {}
    lowest: dict[Key, int] = {}
    for root in neighbours:
        if root in found:
            continue
        found[root] = lowest[root] = len(found)
        unplaced: list[Key] = []
        walk = [(root, iter(neighbours[root]), 0)]
        while walk:
            node, untried, start = walk[-1]
            for neighbour in untried:
                if neighbour not in found:
                    found[neighbour] = lowest[neighbour] = len(found)
                    walk.append((neighbour, iter(neighbours[neighbour]), len(unplaced)))
                    unplaced.append(neighbour)
                    break
                if found[neighbour] < lowest[node]:
                    lowest[node] = found[neighbour]
            else:
                walk.pop()
                if not walk:
                    break
                above = walk[-1][0]
                if lowest[node] < lowest[above]:
                    lowest[above] = lowest[node]
                if lowest[node] >= found[above]:
                    yield [above, *unplaced[start:]]
                    del unplaced[start:]


class ThreadGraph(Generic[Key]):
    """`articles` come in order of publication, and the earlier one wins every tie.

    Arcs are parent and child. One that names an unknown article is ignored.
    """

    def __init__(self, articles: Sequence[Key], arcs: Iterable[tuple[Key, Key]]) -> None:
        self.parents: dict[Key, list[Key]] = {article: [] for article in articles}
        self.children: dict[Key, list[Key]] = {article: [] for article in articles}
        unordered: dict[Key, list[Key]] = {article: [] for article in articles}
        for parent, child in dict.fromkeys(arcs):
            if parent in unordered and child in unordered:
                unordered[parent].append(child)
        # Two passes put both ends in order of publication with no sort.
        for parent, children in unordered.items():
            for child in children:
                self.parents[child].append(parent)
        for child, parents in self.parents.items():
            for parent in parents:
                self.children[parent].append(child)

    def in_degree(self, article: Key) -> int:
        return len(self.parents[article])

    def out_degree(self, article: Key) -> int:
        return len(self.children[article])

    @property
    def index_nodes(self) -> list[Key]:
        """The articles with the most children, if that is two or more."""
        return _busiest(self.children)

    @property
    def reference_nodes(self) -> list[Key]:
        """The articles with the most parents, if that is two or more."""
        return _busiest(self.parents)

    def outline(self, first: Key, last: Key) -> list[Key]:
        """The shortest path, or nothing if `last` does not follow from `first`."""
        steps_left = {last: 0}
        for article in reversed(self._order):
            if article in steps_left:
                steps = steps_left[article] + 1
                for parent in self.parents[article]:
                    if steps_left.get(parent, steps) >= steps:
                        steps_left[parent] = steps
        return _descend(first, self.children, steps_left) if first in steps_left else []

    def full_story(self, first: Key, last: Key) -> list[Key]:
        """The longest path, or nothing if `last` does not follow from `first`."""
        if self.main_stream[:1] == [first] and self.main_stream[-1] == last:
            return list(self.main_stream)
        steps_left = {last: 0}
        for article in reversed(self._order):
            onward = [steps_left[child] for child in self.children[article] if child in steps_left]
            if onward:
                steps_left[article] = max(onward) + 1
        return _descend(first, self.children, steps_left) if first in steps_left else []

    @cached_property
    def longest_through(self) -> dict[Key, int]:
        """How central each article is: the arcs in the longest path through it."""
        return {article: self._depth[article] + self._height[article] for article in self.parents}

    def path_through(self, article: Key) -> list[Key]:
        before = _descend(article, self.parents, self._depth)
        return before[:0:-1] + _descend(article, self.children, self._height)

    @cached_property
    def main_stream(self) -> list[Key]:
        if not self.parents:
            return []
        return self.path_through(max(self.parents, key=self._height.__getitem__))

    @cached_property
    def topics(self) -> list[list[Key]]:
        """Cycles, direction aside, by their first article. Two may share one article."""
        neighbours = {key: parents + self.children[key] for key, parents in self.parents.items()}
        memberships: dict[Key, list[int]] = {article: [] for article in self.parents}
        for number, component in enumerate(biconnected_components(neighbours)):
            if len(component) >= 3:
                for article in component:
                    memberships[article].append(number)
        topics: dict[int, list[Key]] = {}
        for article, numbers in memberships.items():
            for number in numbers:
                topics.setdefault(number, []).append(article)
        return list(topics.values())

    @cached_property
    def _order(self) -> list[Key]:
        """Parents first. Times alone cannot give this, since many are equal."""
        waiting = {article: len(parents) for article, parents in self.parents.items()}
        order = [article for article, count in waiting.items() if not count]
        for article in order:
            for child in self.children[article]:
                waiting[child] -= 1
                if not waiting[child]:
                    order.append(child)
        if len(order) < len(waiting):
            raise ValueError("the arcs of a thread run in a circle")
        return order

    @cached_property
    def _depth(self) -> dict[Key, int]:
        return _longest(self._order, self.parents)

    @cached_property
    def _height(self) -> dict[Key, int]:
        return _longest(reversed(self._order), self.children)


def _busiest(links: Mapping[Key, list[Key]]) -> list[Key]:
    most = max([2, *map(len, links.values())])
    return [article for article, linked in links.items() if len(linked) == most]


def _longest(order: Iterable[Key], links: Mapping[Key, list[Key]]) -> dict[Key, int]:
    lengths: dict[Key, int] = {}
    for article in order:
        longest = -1
        for linked in links[article]:
            if lengths[linked] > longest:
                longest = lengths[linked]
        lengths[article] = longest + 1
    return lengths


def _descend(start: Key, links: Mapping[Key, list[Key]], steps: Mapping[Key, int]) -> list[Key]:
    """Follows `links` from `start`, one step nearer each time, until none is left."""
    path = [start]
    for left in reversed(range(steps[start])):
        for linked in links[path[-1]]:
            if steps.get(linked) == left:
                path.append(linked)
                break
    return path
