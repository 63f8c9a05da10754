"""A labelled set: articles in order of arrival, each with its story or none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from newsloom.contracts.articles_pb2 import Article


@dataclass(frozen=True)
class Label:
    story: str | None  # None: threaded, but not scored
    within: frozenset[str]  # two articles agree if these meet
    event: str | None = None  # where a set that judges threads also names their events


@dataclass(frozen=True)
class LabelledSet:
    name: str
    level: str  # whether the labels judge each "thread" or each "event"
    articles: list[Article]
    labels: list[Label]
    # How far two articles are one story when they share only a wider one; None if that is unknown.
    kin: float | None = 0.5
    weight: float = 1.0  # in fitting, against other sets of its size

    def only(self, rows: Sequence[int]) -> Self:
        articles, labels = [self.articles[n] for n in rows], [self.labels[n] for n in rows]
        return replace(self, articles=articles, labels=labels)
