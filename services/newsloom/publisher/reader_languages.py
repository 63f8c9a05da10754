"""The languages that the present caller reads, from HTTP's header or gRPC's metadata."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from newsloom.domain.language_tags import primary_language

HEADER = "accept-language"
LONGEST_HEADER = 500  # characters read
_RANGE = re.compile(r"\s*([\w-]+)\s*(?:;\s*q\s*=\s*([01](?:\.\d*)?)\s*)?", re.IGNORECASE)
_wanted: ContextVar[tuple[str, ...]] = ContextVar("reader_languages", default=())


def parse(header: str) -> tuple[str, ...]:
    """The most wanted first. What cannot be read is passed over, since a browser wrote it."""
    ranges = filter(None, map(_RANGE.fullmatch, header[:LONGEST_HEADER].split(",")))
    weighted = [(float(found[2] or 1), primary_language(found[1])) for found in ranges]
    weighted.sort(key=lambda pair: -pair[0])
    return tuple(dict.fromkeys(code for weight, code in weighted if weight and code))


@contextmanager
def accepting(header: str) -> Iterator[None]:
    token = _wanted.set(parse(header))
    try:
        yield
    finally:
        _wanted.reset(token)


def wanted() -> tuple[str, ...]:
    return _wanted.get()
