"""Analysed articles in columns, which is how compiled loops want them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from newsloom.contracts.articles_pb2 import Analysis, Analyzed, Article
from newsloom.domain.ranges import ranges
from newsloom.domain.signature import SIGNATURE, is_well_formed, packed, unpacked
from newsloom.domain.terms import TERM, TRAITS


def check_layout(terms: bytes, traits: bytes, signature: bytes) -> None:
    is_whole = len(terms) % TERM.itemsize == 0 and len(traits) == TRAITS.itemsize
    if not (is_whole and is_well_formed(signature)):
        raise ValueError("an article's analysis is malformed")


@dataclass(frozen=True)
class AnalyzedBatch:
    """Article `row` owns `terms[bounds[row] : bounds[row + 1]]`. A kill has no terms."""

    articles: Sequence[Article]
    terms: NDArray[np.void]
    bounds: NDArray[np.int64]
    traits: NDArray[np.void]
    signatures: NDArray[np.void]

    def __len__(self) -> int:
        return len(self.articles)

    def terms_of(self, row: int) -> NDArray[np.void]:
        return self.terms[self.bounds[row] : self.bounds[row + 1]]

    def analysis(self, row: int) -> Analysis:
        return Analysis(
            terms=self.terms_of(row).tobytes(),
            traits=self.traits[row].tobytes(),
            signature=packed(self.signatures[row]),
        )

    def packed(self) -> Iterator[tuple[bytes, bytes, bytes]]:
        """The terms, traits and signature of each article's `Analysis`."""
        terms, bounds = (
            self.terms.view(f"V{TERM.itemsize}").tobytes(),
            (self.bounds * TERM.itemsize).tolist(),
        )
        traits = self.traits.view(f"V{TRAITS.itemsize}").tolist()
        signatures = self.signatures.view(
            f"S{SIGNATURE.itemsize}"
        ).tolist()  # less their last zeros
        return zip((terms[a:b] for a, b in pairwise(bounds)), traits, signatures, strict=True)

    def messages(self) -> list[Analyzed]:
        messages = [Analyzed() for _ in self.articles]
        for message, article, fields in zip(messages, self.articles, self.packed(), strict=True):
            message.article.CopyFrom(article)
            analysis = message.analysis
            analysis.terms, analysis.traits, analysis.signature = fields
        return messages

    @classmethod
    def of(cls, articles: Sequence[Article], analyses: Sequence[Analysis]) -> Self:
        """Raises ValueError if an analysis is not laid out as `terms` says."""
        terms = [analysis.terms for analysis in analyses]
        traits = [analysis.traits for analysis in analyses]
        signatures = [analysis.signature for analysis in analyses]
        for fields in zip(terms, traits, signatures, strict=True):
            check_layout(*fields)
        return cls.of_checked(articles, terms, traits, unpacked(signatures))

    @classmethod
    def of_checked(
        cls,
        articles: Sequence[Article],
        terms: Sequence[bytes],
        traits: Sequence[bytes],
        signatures: NDArray[np.void],
    ) -> Self:
        """From each article's packed terms and traits, whose layout is known to be right."""
        return cls(
            articles,
            np.frombuffer(bytearray().join(terms), TERM),
            np.cumsum([0, *map(len, terms)], dtype=np.int64) // TERM.itemsize,
            np.frombuffer(bytearray().join(traits), TRAITS),
            signatures,
        )

    @classmethod
    def joined(cls, batches: Sequence[Self]) -> Self:
        if not batches:
            return cls.of([], [])
        sizes = np.concatenate([[0], *(np.diff(batch.bounds) for batch in batches)])
        return cls(
            [article for batch in batches for article in batch.articles],
            # Joined as bytes, because numpy copies records one field at a time.
            np.concatenate([batch.terms.view(np.uint8) for batch in batches]).view(TERM),
            np.cumsum(sizes, dtype=np.int64),
            np.concatenate([batch.traits.view(np.uint8) for batch in batches]).view(TRAITS),
            np.concatenate([batch.signatures.view(np.uint8) for batch in batches]).view(SIGNATURE),
        )

    def take(self, rows: NDArray[np.int64]) -> Self:
        sizes = np.diff(self.bounds)[rows]
        bounds = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)
        articles = [self.articles[row] for row in rows.tolist()]
        terms = self.terms.take(ranges(self.bounds[rows], sizes))
        return type(self)(articles, terms, bounds, self.traits[rows], self.signatures.take(rows))


class Analyze(Protocol):
    """The preprocessor's stage. `every_use` gives a row for each word that has a term."""

    def __call__(self, articles: Sequence[Article], every_use: bool = False) -> AnalyzedBatch: ...
