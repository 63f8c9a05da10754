"""An article as queries see it: its stems, and tags that say which of its words are names."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_intdigest

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.updates_pb2 import ArticleRecord
from newsloom.domain.terms import CAPITALS, NAME, TERM, TRAITS
from newsloom.publisher.matching.tagging import tag_articles
from newsloom.publisher.matching.vocabulary import Vocabulary

RECENT_BYTES = 12 << 20
ARTICLES_AT_ONCE = 500

_ENTRY_BYTES = 300  # what Python adds to each recent article
_NO_TRAITS = bytes(TRAITS.itemsize)


class ArticleWords(NamedTuple):
    stems: bytes  # their hashes, in order, with `tagging.END` after the title and after the body
    tags: bytes  # how each word is written, and the stems that only names have; between spaces


def as_listed(tag: str) -> bytes:
    """What to look for in `ArticleWords.tags`."""
    return f" {tag} ".encode()


def _read(records: Sequence[ArticleRecord], vocabulary: Vocabulary) -> list[ArticleWords]:
    articles, analyses = [each.article for each in records], [each.analysis for each in records]
    texts = [text for article in articles for text in (article.title, article.body)]
    sections = list(map(str.encode, texts))
    text = b"\n".join([*sections, b""])
    spans, firsts = _spans(sections, [analysis.terms for analysis in analyses])
    tokens, bounds = vocabulary.read(text, spans)
    traits = b"".join([analysis.traits or _NO_TRAITS for analysis in analyses])
    forms = np.empty((len(records), 2), np.int64)
    forms[:, 0] = np.frombuffer(traits, TRAITS)["form"]
    forms[:, 1] = [CAPITALS * body.isupper() for body in texts[1::2]]
    stems, ends = np.empty(len(tokens) + len(texts), np.int64), np.empty_like(forms)
    # A word has at most three tags, and folding makes it at most half as long again.
    tags = np.empty(5 * len(text) + 15 * len(tokens), np.uint8)
    known = vocabulary.words, vocabulary.strings, np.frombuffer(vocabulary.letters, np.uint8)
    tag_articles(tokens, bounds[firsts], forms, *known, stems, tags, ends)
    return [
        ArticleWords(stems[stem:stem_end].tobytes(), tags[tag:tag_end].tobytes())
        for (stem, tag), (stem_end, tag_end) in pairwise([(0, 0), *ends.tolist()])
    ]


def _spans(
    sections: list[bytes], packed: list[bytes]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Of each article's title, body and flagged names, and which spans begin and end those."""
    sizes = np.fromiter(map(len, sections), np.int64)
    ends = np.cumsum(sizes + 1) - 1
    terms = np.frombuffer(b"".join(packed), TERM)
    names = np.flatnonzero(terms["flags"] & NAME)
    bounds = np.searchsorted(names, np.cumsum([0, *map(len, packed)]) // TERM.itemsize)
    rows = np.repeat(np.arange(len(packed)), np.diff(bounds))
    firsts = np.add.outer(bounds[:-1] + 2 * np.arange(len(packed)), np.arange(4))
    firsts[:, 3] += np.diff(bounds) - 1
    spans = np.empty((firsts[-1, 3], 2), np.int64)
    spans[firsts[:, :2].ravel()] = np.stack([ends - sizes, ends], 1)
    starts = (ends - sizes)[2 * rows] + terms["start"][names]
    found = np.stack([starts, starts + terms["length"][names]], 1)
    spans[np.arange(len(names)) + 2 * rows + 2] = np.minimum(found, ends[2 * rows + 1, None])
    return spans, firsts


class _Recent:
    """The archive reads each article for its index, and the watches a moment later."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._vocabulary = Vocabulary()
        self._kept: OrderedDict[int, ArticleWords] = OrderedDict()
        self._size = 0

    def words_in(self, records: Sequence[bytes]) -> list[ArticleWords]:
        """Takes packed `ArticleRecord`s. Many at once cost far less each."""
        found: list[ArticleWords] = []
        for start in range(0, len(records), ARTICLES_AT_ONCE):
            with self._lock:
                found += self._words_in(records[start : start + ARTICLES_AT_ONCE])
        return found

    def _words_in(self, records: Sequence[bytes]) -> list[ArticleWords]:
        kept, digests = self._kept, list(map(xxh3_128_intdigest, records))
        if new := {d: each for d, each in zip(digests, records, strict=True) if d not in kept}:
            read = _read(list(map(ArticleRecord.FromString, new.values())), self._vocabulary)
            kept.update(zip(new, read, strict=True))
            self._size += sum(map(_size, read))
        found = [kept[digest] for digest in digests]
        while self._size > RECENT_BYTES:
            self._size -= _size(kept.popitem(last=False)[1])
        return found


def _size(words: ArticleWords) -> int:
    return len(words.stems) + len(words.tags) + _ENTRY_BYTES


words_in = _Recent().words_in


def warm_up() -> None:
    """Loads the lexicon and the compiled loops."""
    words_in([ArticleRecord(article=Article(title="Rivers rise")).SerializeToString()])
