"""From a selection to a context: ranking and choosing its terms, and reading their postings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from newsloom.lattice.fca.context import Context
from newsloom.lattice.index.postings import TermIds
from newsloom.lattice.index.selection import Selection
from newsloom.lattice.index.term_weights import TermWeights
from newsloom.lattice.ragged import Longs, Mask, Ragged, bounds_of

PROMINENT = 12  # an article is about its heaviest so many terms
CHANCE = 0.002  # of two articles sharing a thread, so that terms are ranked before any has grown

SAMPLE = 50_000  # articles, spread over the selection, by which story terms are judged
SPELLERS = 5  # articles asked how each term is written


def prominent(weighted: TermWeights) -> Mask:
    return (weighted.ranks() < PROMINENT) & weighted.are_words()


def story_terms(weighted: TermWeights, top: int, min_articles: int) -> Longs:
    """Positions in the vocabulary, the best first.

    The score is the chance that two articles with the term are both about it and in one thread,
    times the root of their number.
    """
    columns, size = weighted.columns, len(weighted.frequency)
    chosen = prominent(weighted)
    terms = weighted.top_terms.values[chosen].astype(np.int64)
    _, threads = np.unique(columns.threads, return_inverse=True)
    spread = max(1, len(threads))
    uses, counts = np.unique(
        terms * spread + threads[weighted.top_terms.owners()[chosen]], return_counts=True
    )
    about = np.bincount(terms, minlength=size)
    together = np.bincount(uses // spread, counts * (counts - 1.0), size) + CHANCE * about**2.0
    score = together / np.maximum(weighted.frequency, 1) ** 1.5
    score[about < min_articles] = 0
    return np.argsort(-score, kind="stable")[: min(top, np.count_nonzero(score))]


@dataclass(frozen=True)
class Chosen:
    """The context's article `n` is at `places[n]`; `counts` runs alongside its postings."""

    context: Context
    places: Longs
    counts: Longs

    def totals(self) -> Longs:
        """Each term's total frequency."""
        return np.diff(bounds_of(self.counts)[self.context.postings.bounds])


def commonest_terms(selection: Selection, places: Longs, top: int) -> TermIds:
    terms, totals = selection.reader.blocks.totals(np.sort(places))
    ranked = terms[np.argsort(-totals, kind="stable")]
    return ranked[~np.isin(ranked, selection.stopped)][:top]


def choose(selection: Selection, top: int, min_articles: int) -> Chosen:
    """The seeds, then the profile's best terms, over the articles that hold any seed."""
    places = selection.places(every_seed=False)
    if selection.paper:
        ranked = commonest_terms(selection, places, top)
    else:
        weighted = selection.weighted(places[:: 1 + len(places) // SAMPLE])
        ranked = weighted.columns.vocabulary[story_terms(weighted, top, min_articles)]
    others = ranked[~np.isin(ranked, selection.seed_parts)][: max(0, top - len(selection.seeds))]
    return context_of(selection, np.concatenate([selection.seed_ids, others]), places)


def context_of(selection: Selection, terms: TermIds, places: Longs) -> Chosen:
    places = np.sort(places)
    found = selection.postings(terms, places)
    sizes = np.bincount(found.term, minlength=len(terms))
    postings = Ragged(bounds_of(sizes), found.place.astype(np.int32))
    words = _Words(selection, terms, places, postings)
    return Chosen(Context(words, len(places), postings), places, found.counts.astype(np.int64))


class _Words(Sequence[str]):
    """Spelt when first asked for, since a lattice that is refused needs none."""

    def __init__(self, selection: Selection, terms: TermIds, places: Longs, postings: Ragged):
        sizes = postings.sizes()
        held = np.flatnonzero(sizes)
        spread = postings.bounds[held, None] + sizes[held, None] * np.arange(SPELLERS) // SPELLERS
        self._columns = selection.reader.columns(places[np.unique(postings.values[spread])])
        self._terms, self._held, self._seeds = terms, terms[held], selection.seeds

    def __len__(self) -> int:
        return len(self._terms)

    def __getitem__(self, at: Any) -> Any:
        return self._spelt[at]

    @cached_property
    def _spelt(self) -> list[str]:
        vocabulary = self._columns.vocabulary
        known = self._held[np.isin(self._held, vocabulary)]  # a phrase is not
        spelt = self._columns.spell(np.searchsorted(vocabulary, known))
        words = {term: seed.word for term, seed in self._seeds.items()}
        words.update(zip(known.tolist(), spelt, strict=True))
        return [words[term] for term in self._terms.tolist()]
