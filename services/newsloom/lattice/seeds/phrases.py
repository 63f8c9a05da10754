"""Finding words that stand together. The index has no positions, so the text is read again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from newsloom.domain.batch import Analyze, AnalyzedBatch
from newsloom.domain.terms import NAME, text_of
from newsloom.lattice.index.postings import TermIds
from newsloom.lattice.index.reader import ChannelReader
from newsloom.lattice.ragged import Longs

AT_ONCE = 500  # articles, since the analyser may have arriving ones to read too
SAMPLE = 200  # the latest articles with both words, which show whether they make a name
NAME_SHARE = 0.2
LONGEST_ABBREVIATION = 3  # bytes: the dot after St ends no sentence


class Match(NamedTuple):
    row: int
    text: str
    named: list[bool]  # for each word, whether its capitals mark a name


@dataclass(frozen=True)
class Phrase:
    """`words` has the terms that each word may be, and `gaps` what stands between them."""

    words: list[TermIds]
    gaps: list[str]

    def candidates(self, reader: ChannelReader) -> Longs:
        """The sorted places that hold all its words."""
        holders = [np.unique(reader.blocks.postings(terms).place) for terms in self.words]
        return reduce(np.intersect1d, holders)

    def matches(self, batch: AnalyzedBatch) -> Iterator[Match]:
        """`batch` lists every use of each term."""
        ids, size = batch.terms["id"], len(self.words)
        starts = np.arange(len(ids) - size + 1)
        for offset, terms in enumerate(self.words):
            starts = starts[np.isin(ids[starts + offset], terms)]
        rows = np.searchsorted(batch.bounds, starts, "right") - 1
        for start, row in zip(starts.tolist(), rows.tolist(), strict=True):
            if start + size > batch.bounds[row + 1]:
                continue
            uses, article = batch.terms[start : start + size], batch.articles[row]
            spans, text = spans_of(uses), text_of(article)
            first, last = spans[0][0], spans[-1][1]
            if not first < len(article.title.encode()) < last and gaps_of(text, spans) == self.gaps:
                written = text[first:last].decode(errors="ignore")
                yield Match(row, written, (uses["flags"] & NAME > 0).tolist())

    def counts(self, reader: ChannelReader, analyze: Analyze, places: Longs) -> Iterator[Longs]:
        """How often each of the sorted `places` has it, some at a time."""
        for start in range(0, len(places), AT_ONCE):
            batch = analyze(reader.texts(places[start : start + AT_ONCE]), every_use=True)
            rows = np.array([match.row for match in self.matches(batch)], np.int64)
            yield np.bincount(rows, minlength=len(batch))


def spans_of(uses: np.ndarray) -> list[tuple[int, int]]:
    return [(start, start + length) for start, length in uses[["start", "length"]].tolist()]


def gaps_of(text: bytes, spans: Sequence[tuple[int, int]]) -> list[str]:
    """The stop words and punctuation between words. A hyphen is as good as a space."""
    gaps = []
    for (start, end), (following, _) in pairwise(spans):
        gap = text[end:following].decode(errors="ignore").lower()
        if end - start <= LONGEST_ABBREVIATION:
            gap = gap.removeprefix(".")
        gaps.append(re.sub(r"[\s‐‑-]+", " ", gap.replace("’", "'").replace("&", "and")).strip())
    return gaps


def is_a_name(pair: Phrase, typed: str, reader: ChannelReader, analyze: Analyze) -> bool:
    """Whether articles with these two words often write them together, as typed, with capitals.

    If the capitals were typed, articles that lack them have no say: "New Mexico" is a name even
    where most of those with both words have "new" in lower case.
    """
    batch = analyze(reader.texts(pair.candidates(reader)[-SAMPLE:]), every_use=True)
    words = typed.split()
    naming = {
        match.row
        for match in pair.matches(batch)
        if match.text.casefold().split() == typed.casefold().split()
        and match.named[1]
        # The capital of a sentence's first word marks no name, as in "Bank of England acts".
        and (match.named[0] or (match.text[0].isupper() and pair.gaps == ["of"]))
    }
    voters = set(range(len(batch)))
    if words[0][0].isupper() and words[-1][0].isupper():
        owners = np.repeat(np.arange(len(batch)), np.diff(batch.bounds))
        for terms in pair.words:
            named = np.isin(batch.terms["id"], terms) & (batch.terms["flags"] & NAME > 0)
            voters &= set(owners[named].tolist())
    return len(naming) > NAME_SHARE * len(voters | naming)
