"""Articles read out of the index, in columns."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.times import DAY_MS
from newsloom.domain.word_table import vectors_of
from newsloom.lattice.index.postings import TermIds
from newsloom.lattice.ragged import Longs, Ragged, Whole, grouped

VOTES = 9  # for a term's spelling


@dataclass(frozen=True)
class ArticleColumns:
    """In order of publication. `terms` lists each article's terms as positions in `vocabulary`,
    and `held` runs alongside its values."""

    places: Longs
    published: Longs
    threads: Longs
    vocabulary: TermIds
    terms: Ragged
    held: NDArray[np.void]
    letters: Callable[[int], bytes]  # of a row of `held`

    def __len__(self) -> int:
        return len(self.places)

    @classmethod
    def of(
        cls,
        places: Longs,
        published: Longs,
        threads: Longs,
        held: NDArray[np.void],
        bounds: Longs,
        letters: Callable[[int], bytes],
    ) -> Self:
        vocabulary, numbers = np.unique(held["id"], return_inverse=True)
        terms = Ragged(bounds, numbers.astype(np.int32))
        return cls(places, published, threads, vocabulary, terms, held, letters)

    def rows_at(self, places: Sequence[int] | Longs) -> Longs:
        wanted = np.asarray(places, np.int64)
        return self._by_place[np.searchsorted(self.places, wanted, sorter=self._by_place)]

    def days(self, rows: Sequence[int]) -> float:
        """From the first of `rows` to the last."""
        return float(self.published[rows[-1]] - self.published[rows[0]]) / DAY_MS

    def spelling(self, at: int) -> str:
        """How one article writes one of its terms."""
        return self.letters(at).decode(errors="ignore")

    def spell(self, terms: Whole, rows: Whole | None = None) -> list[str]:
        """Each term as most of the articles (or those `rows`) write it."""
        at = np.arange(len(self.held)) if rows is None else self.terms.places(rows)
        distinct, position = np.unique(terms, return_inverse=True)
        at = at[np.isin(self.terms.values[at], distinct, kind="table")]
        uses = grouped(np.searchsorted(distinct, self.terms.values[at]), at, len(distinct))
        return [self._commonest(uses.at(term)) for term in position.tolist()]

    def _commonest(self, uses: Whole) -> str:
        votes = Counter(map(self.spelling, uses[:: 1 + len(uses) // VOTES].tolist()))
        # A headline in capitals says nothing of how the word is written.
        return min(votes, key=lambda word: (word.isupper(), -votes[word], len(word), word))

    @cached_property
    def vectors(self) -> NDArray[np.int8]:
        return vectors_of(self.held, self.terms.bounds)

    @cached_property
    def _by_place(self) -> Longs:
        return np.argsort(self.places)
