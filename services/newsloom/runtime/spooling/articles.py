"""Articles as bytes that can be cut and joined, and spools of them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from newsloom.contracts.articles_pb2 import Article, Articles
from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.signature import SIGNATURE
from newsloom.domain.terms import TERM, TRAITS
from newsloom.runtime.spooling.spool import IN_MEMORY, Rows, Spool, sizes_of


class Packed(NamedTuple):
    """Any of its records, joined, are an `Articles` message, which is parsed in one quick call."""

    records: bytes
    sizes: Rows

    @classmethod
    def of(cls, articles: Sequence[Article]) -> Self:
        records = [_header(len(one)) + one for one in map(Article.SerializeToString, articles)]
        return cls(b"".join(records), sizes_of(records))


def unpacked(records: bytes) -> list[Article]:
    """They share their memory, which is freed with the last of them."""
    return Articles.FromString(records).articles[:]


@lru_cache(4096)
def _header(size: int) -> bytes:
    """The tag of the field `articles`, and the size as a varint."""
    header = bytearray([Articles.ARTICLES_FIELD_NUMBER << 3 | 2])
    while size >= 0x80:
        header.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([*header, size])


class ArticleSpool(Spool):
    def add(self, articles: Sequence[Article]) -> None:
        self.extend_joined(*Packed.of(articles))

    def take(self, rows: Rows) -> list[Article]:
        return unpacked(self.joined(rows))


class AnalyzedSpool:
    """Threaded articles with their terms and traits. Only threading needs the signatures."""

    def __init__(self, in_memory: float = IN_MEMORY) -> None:
        self.articles = ArticleSpool(in_memory)
        self._terms, self._traits = Spool(in_memory), Spool(in_memory)

    def add(self, batch: AnalyzedBatch, articles: Packed) -> None:
        self.articles.extend_joined(*articles)
        sizes = np.diff(batch.bounds) * TERM.itemsize
        self._terms.extend_joined(batch.terms.view(np.uint8).data, sizes)
        sizes = np.full(len(batch), TRAITS.itemsize)
        self._traits.extend_joined(batch.traits.view(np.uint8).data, sizes)

    def take(self, rows: Rows) -> AnalyzedBatch:
        return AnalyzedBatch(
            self.articles.take(rows),
            np.frombuffer(bytearray(self._terms.joined(rows)), TERM),
            np.append(0, np.cumsum(self._terms.sizes(rows) // TERM.itemsize)),
            np.frombuffer(bytearray(self._traits.joined(rows)), TRAITS),
            np.zeros(len(rows), SIGNATURE),
        )
