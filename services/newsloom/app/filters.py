"""Choosing articles by category and by time."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import TYPE_CHECKING, Self

from newsloom.domain.errors import UserError
from newsloom.domain.times import to_ms

if TYPE_CHECKING:
    from newsloom.contracts.articles_pb2 import Article


@dataclass(frozen=True)
class Filters:
    categories: frozenset[str] = frozenset()
    since_ms: int | None = None
    until_ms: int | None = None

    @classmethod
    def parse(cls, categories: Iterable[str] | None, since: str | None, until: str | None) -> Self:
        # A comma may part two categories, or be part of one: "crime, law and justice".
        names = {name for given in categories or () for name in (given, *given.split(","))}
        first = None if since is None else _milliseconds("--since", since, time.min)
        last = None if until is None else _milliseconds("--until", until, time.max)
        if first is not None and last is not None and first > last:
            raise UserError(f"--since {since} is later than --until {until}")
        return cls(frozenset(map(_folded, names)) - {""}, first, last)

    def accepts(self, article: "Article") -> bool:
        if self.since_ms is not None and article.published_ms < self.since_ms:
            return False
        if self.until_ms is not None and article.published_ms > self.until_ms:
            return False
        return not self.categories or not self.categories.isdisjoint(
            map(_folded, article.categories)
        )


def _folded(category: str) -> str:
    return category.strip().casefold()


def _milliseconds(flag: str, text: str, time_of_day: time) -> int:
    try:
        if len(text) <= len("2024-01-31"):
            moment = datetime.combine(date.fromisoformat(text), time_of_day)
        else:
            moment = datetime.fromisoformat(text)
    except ValueError:
        raise UserError(
            f"{flag} takes a date such as 2024-01-31 or 2024-01-31T09:00, not {text!r}"
        ) from None
    return to_ms(moment)
