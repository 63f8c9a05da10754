"""The articles and terms that a request's scope stands for."""

from collections.abc import Iterable

import numpy as np
from xxhash import xxh3_64_intdigest

from newsloom.contracts import lattice_pb2 as pb
from newsloom.domain.batch import Analyze
from newsloom.domain.errors import UserError
from newsloom.lattice.index.postings import Postings, TermIds
from newsloom.lattice.index.reader import ChannelReader
from newsloom.lattice.index.term_weights import TermWeights
from newsloom.lattice.limits import (
    MAX_REREAD,
    MAX_SEEDS,
    MAX_STOP_WORDS,
    MAX_WORD,
    Cancellation,
    bounded,
)
from newsloom.lattice.ragged import Longs
from newsloom.lattice.seeds.phrases import Phrase
from newsloom.lattice.seeds.reading import Seed, SeedReader
from newsloom.runtime.errors import TooCostly

TOP_TERMS = 32  # terms weighed for each article
NO_TERMS: TermIds = np.empty(0, np.uint64)
NO_PLACES: Longs = np.empty(0, np.int64)


class Selection:
    """`seeds` has each seed under its term's id. A phrase, or a word whose term depends on the
    language, gets an id of its own, and `postings` answers for it as for any term."""

    def __init__(
        self, reader: ChannelReader, scope: pb.Scope, analyze: Analyze, stop: Cancellation
    ) -> None:
        if scope.profile not in ("", "default", "paper"):
            raise UserError(f"unknown profile {scope.profile!r}: choose default or paper")
        bounded("the number of terms", len(scope.terms), 0, MAX_SEEDS)
        bounded("the number of stop words", len(scope.stop_words), 0, MAX_STOP_WORDS)
        longest = max(map(len, [*scope.terms, *scope.stop_words]), default=0)
        bounded("a word's length", longest, 0, MAX_WORD)
        self.reader, self.scope, self._analyze, self._stop = reader, scope, analyze, stop
        self.paper = scope.profile == "paper"
        self._unlimited = pb.Scope()
        self._unlimited.CopyFrom(scope)
        self._unlimited.latest = 0
        words = SeedReader(reader, analyze)
        self.seeds: dict[int, Seed] = {}
        for seed in words.read(scope.terms):
            self.seeds.setdefault(_id_of(seed), seed)
        bounded("the number of terms", len(self.seeds), 0, MAX_SEEDS)
        self.seed_ids: TermIds = np.array(list(self.seeds), np.uint64)
        self.seed_parts = np.concatenate([NO_TERMS, *(seed.parts for seed in self.seeds.values())])
        self._held = {term: self._holders(seed) for term, seed in self.seeds.items()}
        self.stopped = NO_TERMS
        if scope.stop_words:
            stopped = words.in_every_language(["\n\n".join(scope.stop_words)]).terms["id"]
            self.stopped = np.setdiff1d(stopped, self.seed_parts)

    def places(self, every_seed: bool) -> Longs:
        """The newest first. The default profile leaves out copies and routine items."""
        return self.reader.places(self.scope, not self.paper, self.holding(self.seeds, every_seed))

    def holding(self, seeds: Iterable[int], every_seed: bool = True) -> Longs | None:
        """The sorted places with those seeds, in the scope or not; None stands for all."""
        if not (holders := [self._held[seed][0] for seed in seeds]):
            return None
        places, held = np.unique(np.concatenate(holders), return_counts=True)
        return places[held >= (len(holders) if every_seed else 1)]

    def concept_of(self, seeds: list[int]) -> pb.Concept:
        """Some of the seeds, and how many articles hold them."""
        places = self.reader.places(self._unlimited, not self.paper, self.holding(seeds))
        own = [self.seeds[seed] for seed in seeds]
        terms, query = [seed.word for seed in own], [seed.query for seed in own]
        return pb.Concept(terms=terms, query=query, support=len(places))

    def postings(self, terms: TermIds, places: Longs) -> Postings:
        """By term, with each article numbered by its position in the sorted `places`."""
        seeded = np.isin(terms, self.seed_ids)
        parts = [self.reader.blocks.postings(np.where(seeded, np.uint64(0), terms))]
        for number in np.flatnonzero(seeded).tolist():
            holders, counts = self._held[int(terms[number])]
            parts.append(Postings(np.full(len(holders), number), holders, counts.astype(np.uint16)))
        found = Postings(*map(np.concatenate, zip(*parts, strict=True)))
        at = np.flatnonzero(np.isin(found.place, places))
        at = at[np.lexsort((found.place[at], found.term[at]))]
        return Postings(found.term[at], np.searchsorted(places, found.place[at]), found.counts[at])

    def weighted(self, places: Longs) -> TermWeights:
        return weigh(self.reader, places, self.stopped)

    def _holders(self, seed: Seed) -> tuple[Longs, Longs]:
        """The places that have it, and how often each does."""
        if seed.phrase:
            return self._phrase_holders(seed.word, seed.phrase)
        found = self.reader.blocks.postings(seed.parts)
        kept = np.ones(len(found.place), np.bool_)
        for number, languages in enumerate(seed.terms.values()):
            if languages:
                own = found.place[found.term == number]
                kept[found.term == number] = np.isin(own, self.reader.in_languages(own, languages))
        return found.place[kept], found.counts[kept].astype(np.int64)

    def _phrase_holders(self, word: str, phrase: Phrase) -> tuple[Longs, Longs]:
        places = np.sort(self.reader.places(self._unlimited, False, phrase.candidates(self.reader)))
        if len(places) > MAX_REREAD:
            raise TooCostly(
                f"{len(places):,} articles have the words of {word!r}, and at most "
                f"{MAX_REREAD:,} are read for a phrase: set since or until"
            )
        parts = [NO_PLACES]
        for part in phrase.counts(self.reader, self._analyze, places):
            self._stop.check()
            parts.append(part)
        counts = np.concatenate(parts)
        return places[counts > 0], counts[counts > 0]


def _id_of(seed: Seed) -> int:
    if list(seed.terms.values()) == [[]]:
        return next(iter(seed.terms))
    return xxh3_64_intdigest(seed.parts.tobytes() + repr(seed.phrase and seed.phrase.gaps).encode())


def weigh(
    reader: ChannelReader, places: Longs, stopped: TermIds = NO_TERMS, top_terms: int = TOP_TERMS
) -> TermWeights:
    columns = reader.columns(places)
    frequency = reader.blocks.frequencies(columns.vocabulary)
    ignored = np.isin(columns.vocabulary, stopped)
    return TermWeights.of(columns, frequency, reader.size(), ignored, top_terms)
