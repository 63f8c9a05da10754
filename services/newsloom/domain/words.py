"""Terms as people are shown them: in the article's own words, never as stems."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.key_names import Mention, leading_names, widely_used
from newsloom.domain.phrases.figures import changed_first, with_earlier_figure
from newsloom.domain.phrases.lexicon import lexicon
from newsloom.domain.phrases.selection import FIGURES, MARKS, NEW, SHARED, choose_phrases
from newsloom.domain.phrases.tagging import MOST_WORDS, WORD
from newsloom.domain.phrases.term_spans import (
    CHOICE,
    EXTENT,
    SPAN,
    WIDEST_GAP,
    find_shared,
    join_terms,
    write_spans,
)
from newsloom.domain.ranges import ranges
from newsloom.domain.terms import (
    CAPITALS,
    DIFFERENTIA,
    GENUS,
    IN_LEAD,
    IN_TITLE,
    NAME,
    NEGATION,
    NUMBER,
    TABLE,
    TITLE_CASE,
)

GENUS_LIMIT = 6  # what the default profile shows; the paper shows all
DIFFERENTIA_LIMIT = 5
KEY_NAME_LIMIT = 5
_NO_LIMIT = 1 << 62
_NAMES_PER_ARTICLE, _FIGURES_PER_ARTICLE = 8, 12
_SHORT = 120  # words
_TERMS = -1  # a purpose beside those of `selection`: the terms themselves, with no grammar
_PADDING = b"\n" * 8  # for loops that look a few bytes ahead or behind
_FIRST_UNSPACED_BYTE = 0xE0

Numbers = NDArray[np.int64]
Rows = Numbers | Sequence[int]
Item = TypeVar("Item")


class News(NamedTuple):
    """For each article, what is new in it, and those of the same phrases that a child takes up."""

    differentia: list[list[str]]
    topic_words: list[list[str]]


class _Phrases(NamedTuple):
    """Group `n` has those from `ends[n]` to `ends[n + 1]`."""

    texts: list[str]
    spans: NDArray[np.void]
    ends: Numbers

    def grouped(self) -> list[list[str]]:
        return _grouped(self.texts, self.ends)


class Words:
    """The words of a batch whose terms carry the threader's weights and flags.

    Lists have the most telling first. With no `genus_limit`, as under the paper profile, they
    hold every keyword as it stands; otherwise a few names, noun phrases and figures.
    """

    def __init__(self, batch: AnalyzedBatch, genus_limit: int | None = GENUS_LIMIT) -> None:
        """Raises ValueError if a term points outside its article's text."""
        self._articles, self._terms, self._bounds = batch.articles, batch.terms, batch.bounds
        self._counts, self._limit = np.diff(batch.bounds), genus_limit
        sections = [part.encode() for a in batch.articles for part in (a.title, a.body)]
        self._text = np.frombuffer(b"\n".join([*sections, _PADDING]), np.uint8)
        starts = np.cumsum([0, *map(len, sections)]) + np.arange(len(sections) + 1)
        extents = self._extents = np.zeros(len(batch), EXTENT)
        extents["start"], extents["body"], extents["end"] = (
            starts[:-1:2],
            starts[1::2],
            starts[2::2] - 1,
        )
        extents["english"] = [
            a.language[:3].lower() in ("en", "en-", "en_", "eng") for a in batch.articles
        ]
        self._traits = batch.traits
        extents["caseless"] = batch.traits["form"] & (CAPITALS | TITLE_CASE) != 0
        self._sizes = extents["end"] - extents["start"]
        ends = batch.terms["length"].astype(np.int64) + batch.terms["start"]
        filled = self._counts > 0
        if np.any(np.maximum.reduceat(ends, batch.bounds[:-1][filled]) > self._sizes[filled]):
            raise ValueError("an article's terms do not fit its text")

    def differentia(self) -> list[list[str]]:
        """For each article, what is new in it, in its own words alone."""
        return self._new.grouped()

    def news(self, parents: Rows, children: Rows) -> News:
        """Given the arcs, with each child's closest parent first."""
        parents, children = np.array(parents, np.int64), np.array(children, np.int64)
        order = np.argsort(parents, kind="stable")
        shared, _ = self._shared(parents[order], children[order], DIFFERENTIA, -1.0)
        recurring = np.flatnonzero(np.bincount(shared["place"]))
        if self._limit is None:
            return News(self.differentia(), self._of_each(recurring, NEW, _NO_LIMIT).grouped())
        new = self._new
        starts = np.sort(self._starts(recurring))
        recurs = np.searchsorted(starts, new.spans["end"]) > np.searchsorted(
            starts, new.spans["start"]
        )
        changed = self._changed_figures(parents, children)
        texts = list(new.texts)
        for phrases in changed.values():
            for at, phrase in phrases.items():
                texts[at] = phrase
        topics = np.flatnonzero(recurs)
        news = News(
            _grouped(texts, new.ends),
            _grouped([texts[at] for at in topics.tolist()], np.searchsorted(topics, new.ends)),
        )
        for lists in news:
            for row in changed:
                lists[row] = changed_first(lists[row])
        return news

    def figures(self, rows: Rows) -> list[list[str]]:
        """For each of these articles, the figures that a later one may change.

        Those of a table, or deep in a long article, too often count something else.
        """
        rows = np.array(rows, np.int64)
        places, groups = self._places(rows)
        chosen = np.flatnonzero(self._terms["flags"][places] & NUMBER)
        traits = self._traits[rows[np.searchsorted(groups, chosen, "right") - 1]]
        leads = self._terms["flags"][places[chosen]] & (IN_TITLE | IN_LEAD) != 0
        chosen = chosen[(traits["form"] & TABLE == 0) & (leads | (traits["words"] <= _SHORT))]
        choices, groups = self._by_weight(places[chosen]), np.searchsorted(chosen, groups)
        return self._phrases(rows, choices, groups, FIGURES, _FIGURES_PER_ARTICLE).grouped()

    def inherited(self) -> list[list[str]]:
        """For each article, its genus: what it shared with its parents when it arrived."""
        places = self._flagged(GENUS)
        if self._limit is not None:
            places = places[self._terms["weight"][places] > 0]
        return self._of_each(places, SHARED, self._limit or _NO_LIMIT).grouped()

    def genus(self, parents: Rows, children: Rows) -> list[list[str]]:
        """For each arc, what its ends share, as the child spells it.

        With a limit, terms that weigh nothing at either end are left out.
        """
        rows = np.array(children, np.int64)
        choices, groups = self._shared(rows, parents, 0, -1.0 if self._limit is None else 0.0)
        return self._phrases(rows, choices, groups, SHARED, self._limit or _NO_LIMIT).grouped()

    def key_names(self, rows: Rows | None = None) -> list[str]:
        """The names that run through these articles of a thread; its nouns, if no name does."""
        rows = np.arange(len(self._counts)) if rows is None else np.array(rows, np.int64)
        return self.key_names_of_each(rows, [len(rows)])[0]

    def key_names_of_each(self, rows: Numbers, sizes: Sequence[int]) -> list[list[str]]:
        """The same for several threads, whose rows stand end to end. It is quicker at once."""
        threads = np.repeat(np.arange(len(sizes)), sizes)
        places, _ = self._places(rows)
        counts = self._counts[rows]
        owners, articles = np.repeat(threads, counts), np.array(sizes, np.int64)
        is_chosen, has_names = widely_used(self._terms.take(places), owners, articles)
        mentions: list[list[list[Mention]]] = [[] for _ in sizes]
        for purpose, is_own in (_TERMS, has_names[threads]), (SHARED, ~has_names[threads]):
            if is_own.any():
                chosen = np.flatnonzero(is_chosen & np.repeat(is_own, counts))
                groups = np.append(0, np.searchsorted(chosen, counts.cumsum()[is_own]))
                found = self._mentions(rows[is_own], places[chosen], groups, purpose)
                for thread, of_article in zip(threads[is_own].tolist(), found, strict=True):
                    mentions[thread].append(of_article)
        return [leading_names(each, KEY_NAME_LIMIT) for each in mentions]

    def _mentions(
        self, rows: Numbers, places: Numbers, groups: Numbers, purpose: int
    ) -> list[list[Mention]]:
        found = self._phrases(rows, self._by_weight(places), groups, purpose, _NAMES_PER_ARTICLE)
        terms, words = self._terms.take(found.spans["place"]), found.spans.copy()
        words["start"] = self._starts(words["place"])
        words["end"] = words["start"] + terms["length"]
        # A name deep in the body is often a source.
        weights = terms["weight"] * np.where(terms["flags"] & (IN_TITLE | IN_LEAD), 3, 1)
        mentions = map(
            Mention, terms["id"].tolist(), self._written(words), found.texts, weights.tolist()
        )
        return _grouped(list(mentions), found.ends)

    @cached_property
    def _new(self) -> _Phrases:
        limit = _NO_LIMIT if self._limit is None else DIFFERENTIA_LIMIT
        return self._of_each(self._flagged(DIFFERENTIA), NEW, limit)

    def _changed_figures(self, parents: Numbers, children: Numbers) -> dict[int, dict[int, str]]:
        """For each child that changes a figure of its parents', those phrases by their index."""
        new = self._new
        places = np.flatnonzero(self._terms["flags"][new.spans["place"]] & NUMBER)
        rows = np.searchsorted(new.ends, places, "right") - 1
        arcs = np.isin(children, rows)
        distinct, parent_at = np.unique(parents[arcs], return_inverse=True)
        figures = self.figures(distinct)
        earlier: dict[int, list[list[str]]] = defaultdict(list)
        times = np.array([self._articles[row].published_ms for row in distinct.tolist()], np.int64)
        order = np.argsort(-times[parent_at], kind="stable")
        links = zip(children[arcs][order].tolist(), parent_at[order].tolist(), strict=True)
        for child, parent in links:
            if figures[parent]:
                earlier[child].append(figures[parent])
        changed: dict[int, dict[int, str]] = defaultdict(dict)
        for row, at in zip(rows.tolist(), places.tolist(), strict=True):
            if row in earlier:
                phrase = with_earlier_figure(new.texts[at], self._articles[row], earlier[row])
                if phrase != new.texts[at]:
                    changed[row][at] = phrase
        return changed

    def _flagged(self, flag: int) -> Numbers:
        return np.flatnonzero(self._terms["flags"] & flag)

    def _places(self, rows: Numbers) -> tuple[Numbers, Numbers]:
        """All the terms of these articles, and where each article's begin among them."""
        counts = self._counts[rows]
        groups = np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)
        return ranges(self._bounds[rows], counts), groups

    def _starts(self, places: Numbers) -> Numbers:
        rows = np.searchsorted(self._bounds, places, "right") - 1
        starts: Numbers = self._extents["start"][rows] + self._terms["start"][places]
        return starts

    def _by_weight(self, places: Numbers) -> NDArray[np.void]:
        choices = np.empty(len(places), CHOICE)
        choices["place"], choices["score"] = places, self._terms["weight"][places]
        return choices

    def _of_each(self, places: Numbers, purpose: int, limit: int) -> _Phrases:
        rows, groups = np.arange(len(self._counts)), np.searchsorted(places, self._bounds)
        return self._phrases(rows, self._by_weight(places), groups, purpose, limit)

    def _shared(
        self, rows: Numbers, others: Rows, flags: int, floor: float
    ) -> tuple[NDArray[np.void], Numbers]:
        others = np.array(others, np.int64)
        table = np.empty(6 * int(self._counts[rows].max(initial=0)) + 8, np.int64)
        choices = np.empty(int(self._counts[others].sum()), CHOICE)
        groups = np.zeros(len(rows) + 1, np.int64)
        find_shared(self._terms, self._bounds, rows, others, flags, floor, table, choices, groups)
        return choices[: groups[-1]], groups

    def _phrases(
        self, rows: Numbers, choices: NDArray[np.void], groups: Numbers, purpose: int, limit: int
    ) -> _Phrases:
        """Group `n` is `choices[groups[n] : groups[n + 1]]`, all of article `rows[n]`."""
        given = self._text, self._extents, self._terms, rows, choices, groups
        spans, counts = np.empty(len(choices), SPAN), np.full(len(rows), -1)
        has_grammar = self._limit is not None and purpose != _TERMS
        if has_grammar:
            words, marks = np.empty(MOST_WORDS + 2, WORD), np.zeros(MARKS, np.int64)
            choose_phrases(*given, purpose, limit, lexicon(), words, marks, spans, counts)
        rest = rows[counts < 0]
        if has_grammar and len(rest):
            self._prefer_names(choices)
        edges = np.full(2 * (int(self._sizes[rest].max(initial=0)) + WIDEST_GAP + 1), -1)
        join_terms(*given, limit, edges, spans, counts)
        ends = np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)
        spans = spans.take(ranges(groups[:-1], counts))
        return _Phrases(self._written(spans), spans, ends)

    def _prefer_names(self, choices: NDArray[np.void]) -> None:
        """For languages whose word classes we lack. A negative score leaves a term out."""
        terms, starts = self._terms.take(choices["place"]), self._starts(choices["place"])
        flags, first = terms["flags"], self._text[starts]
        last = self._text[starts + terms["length"] - 1]
        is_bare = (flags & NUMBER != 0) & (last <= ord("9")) | (flags & NEGATION != 0)
        is_deep = (flags & (IN_TITLE | IN_LEAD | NAME | NUMBER) == 0) & (terms["count"] < 2)
        stands_out = (flags & (NAME | NUMBER) != 0) | (first <= ord("Z"))
        choices["score"] *= np.where(stands_out, 4, 1)
        choices["score"][(is_bare | is_deep) & (first < _FIRST_UNSPACED_BYTE)] = -1

    def _written(self, spans: NDArray[np.void]) -> list[str]:
        written = np.empty(int((spans["end"] - spans["start"]).sum()) + len(spans), np.uint8)
        size = write_spans(self._text, spans, written)
        return written[:size].tobytes().decode(errors="replace").split("\n")[:-1]


def _grouped(items: list[Item], ends: Numbers) -> list[list[Item]]:
    return [items[first:last] for first, last in pairwise(ends.tolist())]
