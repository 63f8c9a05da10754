"""Many queries, indexed so that an article meets only those whose stems it has."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from itertools import chain, product
from math import prod

from newsloom.publisher.matching.query import And, Not, Or, Phrase, Query

MOST_CLAUSES = 64  # of one query; beyond that, some of its ANDed parts go unindexed

Clause = frozenset[str]


@dataclass(slots=True)
class _Node:
    queries: set[int] = field(default_factory=set)
    children: dict[str, "_Node"] = field(default_factory=dict)


class QueryIndex:
    """A trie of sets of stems."""

    def __init__(self) -> None:
        self._root = _Node()

    def add(self, number: int, query: Query) -> None:
        for node in self._nodes(query):
            node.queries.add(number)

    def remove(self, number: int, query: Query) -> None:
        for node in self._nodes(query):
            node.queries.discard(number)

    def candidates(self, stems: Set[str]) -> set[int]:
        """Every query that an article with those stems could match."""
        found: set[int] = set()
        reached = [self._root]
        for node in reached:
            if node.queries:
                found |= node.queries
            if children := node.children:
                reached += map(children.__getitem__, children.keys() & stems)
        return found

    def _nodes(self, query: Query) -> Iterator[_Node]:
        for clause in clauses(query):
            node = self._root
            # A long stem is usually a rare one, so few articles go down its branch.
            for stem in sorted(clause, key=lambda stem: (-len(stem), stem)):
                node = node.children.setdefault(stem, _Node())
            yield node


def clauses(query: Query, negated: bool = False) -> set[Clause]:
    """A matching article has all the stems of at least one of these."""
    match query:
        case Phrase(terms):
            return {frozenset(() if negated else (term.stem for term in terms))}
        case Not(part):
            return clauses(part, not negated)
        case And(parts) | Or(parts):
            of_parts = [clauses(part, negated) for part in parts]
            if isinstance(query, Or) != negated:
                return set(chain.from_iterable(of_parts))
            of_parts.sort(key=lambda each: (frozenset() in each, len(each)))
            while of_parts[1:] and prod(map(len, of_parts)) > MOST_CLAUSES:
                of_parts.pop()
            return {frozenset().union(*choice) for choice in product(*of_parts)}
