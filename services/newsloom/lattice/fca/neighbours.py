"""One concept of the archive, and its neighbours."""

import re
from bisect import bisect
from typing import NamedTuple, Self

import numpy as np

from newsloom.contracts.lattice_pb2 import (
    BrowseRequest,
    BrowseResponse,
    Concept,
    CoveringEdge,
    Seed,
)
from newsloom.domain.errors import UserError
from newsloom.lattice.fca.concepts import Lattice, build_lattice, pruned
from newsloom.lattice.fca.context import Context
from newsloom.lattice.fca.hasse import labels_of, lay_out
from newsloom.lattice.fca.term_selection import commonest_terms, context_of, story_terms
from newsloom.lattice.index.postings import TermIds
from newsloom.lattice.index.reader import ChannelReader
from newsloom.lattice.index.selection import Selection
from newsloom.lattice.limits import MAX_HEADLINES, Cancellation, bounded
from newsloom.lattice.ragged import Ints, Longs, grouped
from newsloom.lattice.seeds.reading import exact_query
from newsloom.runtime.errors import TooCostly

HEADLINES = 20
SAMPLE = 5_000  # the newest articles, which suggest the narrower terms
SUGGESTED = 24
IMPLIED = 16  # terms shown beside the seeds; one article alone would imply all of its own
BROADER = 8
DRAWN = 22
MAX_CONCEPTS = 20_000


def browse(selection: Selection, request: BrowseRequest, stop: Cancellation) -> BrowseResponse:
    reader, limit = selection.reader, request.limit or HEADLINES
    bounded("limit", limit, 1, MAX_HEADLINES)
    scope = reader.places(selection.scope, originals=not selection.paper)
    holders = selection.holding(selection.seeds)
    places = scope if holders is None else scope[np.isin(scope, holders)]
    terms = _terms_around(selection, places)
    below = _lattice(context_of(selection, terms, places).context, stop)

    own = np.sort(below.terms.at(0))[: len(selection.seeds) + IMPLIED]
    found = selection.postings(terms[own], np.sort(scope))
    holding_own = grouped(found.term, found.place, len(own))
    above = Context(below.context.words(own), len(scope), holding_own)
    broader = [
        _Neighbour.of(selection, terms[own], above, cover) for cover in _broader(above)[:BROADER]
    ]

    def neighbour(lattice: Lattice, concept: int) -> _Neighbour:
        near = _Neighbour.of(selection, terms, lattice.context, lattice.terms.at(concept))
        near.concept.stability = lattice.stability[concept]
        return near

    narrower = sorted(below.edges[below.edges[:, 0] == 0, 1].tolist())
    response = BrowseResponse(
        concept=neighbour(below, 0).concept,
        broader=[each.concept for each in broader],
        narrower=[neighbour(below, n).concept for n in narrower if below.support[n]],
        sequence=reader.sequence,
        seeds=[Seed(word=seed.word, query=seed.query) for seed in selection.seeds.values()],
    )
    _list_articles(response, reader, _after(reader, places, request.page)[request.offset :], limit)
    drawn = pruned(below, 0, DRAWN, stop)
    _draw(response, broader, [neighbour(drawn, n) for n in range(len(drawn))], drawn.edges)
    return response


def _terms_around(selection: Selection, places: Longs) -> TermIds:
    """The seeds, then what all their articles also hold, then what would narrow them."""
    weighted = selection.weighted(places[:SAMPLE])
    vocabulary = weighted.columns.vocabulary
    everywhere = np.bincount(weighted.columns.terms.values) == len(weighted.columns)
    ranked = story_terms(weighted, len(vocabulary), 1)
    implied = vocabulary[ranked[everywhere[ranked]]]
    if selection.paper:
        suggested = commonest_terms(selection, places, SUGGESTED)
    else:
        ranked = story_terms(weighted, len(vocabulary), 2)
        suggested = vocabulary[ranked[~everywhere[ranked]]]
    listed = list(selection.seeds)
    for terms, most in (implied, IMPLIED), (suggested, SUGGESTED):
        listed += terms[~np.isin(terms, selection.seed_parts)][:most].tolist()
    return np.array(list(dict.fromkeys(listed)), np.uint64)


class _Neighbour(NamedTuple):
    concept: Concept
    seeds: list[str]  # the words of the seeds that it has
    needed: list[str]  # and of the fewest other terms that lead to it

    @classmethod
    def of(cls, selection: Selection, ids: TermIds, context: Context, terms: Ints) -> Self:
        """`ids` has each of the context's terms, of which the seeds are the first."""
        terms, support = np.sort(terms), len(context.holding(terms))
        seeds = [
            selection.seeds[seed] for seed in ids[terms[terms < len(selection.seeds)]].tolist()
        ]
        kept = terms
        for term in terms[len(seeds) :][::-1]:
            if len(context.holding(kept[kept != term])) == support:
                kept = kept[kept != term]
        needed = kept[len(seeds) :]
        query = [seed.query for seed in seeds]
        query += map(exact_query, context.words(needed), ids[needed].tolist())
        concept = Concept(terms=context.words(terms), support=support, query=query)
        return cls(concept, [seed.word for seed in seeds], context.words(needed))


def _lattice(context: Context, cancellation: Cancellation) -> Lattice:
    """Under the lowest support floor that keeps it small."""
    floor = min(1, context.articles)
    while True:
        try:
            return build_lattice(context, floor, MAX_CONCEPTS, cancellation)
        except TooCostly:
            floor = min(2 * floor, (floor + context.articles + 1) // 2)


def _broader(context: Context) -> list[Ints]:
    """The covers of all its terms: the largest sets, short of all, that some article holds."""
    postings, bits = context.postings, np.arange(len(context.terms), dtype=np.int32)
    masks = np.bincount(postings.values, 2.0 ** postings.owners(), context.articles)
    kinds, counts = np.unique(masks.astype(np.int64), return_counts=True)
    short = kinds != (1 << len(bits)) - 1
    kinds, counts = kinds[short], counts[short]
    covers = []
    while len(kinds):
        largest = kinds[-1]  # no superset has a lower number
        covers.append((bits[largest >> bits & 1 > 0], counts[-1]))
        others = kinds & ~largest != 0
        kinds, counts = kinds[others], counts[others]
    return [terms for terms, _ in sorted(covers, key=lambda cover: (-len(cover[0]), -cover[1]))]


def _after(reader: ChannelReader, places: Longs, page: str) -> Longs:
    """A page begins after a time and an arrival, so no new or killed article shifts it."""
    if not page:
        return places
    if not (parts := re.fullmatch(r"(-?[0-9]{1,19})_([0-9]{1,19})", page)):
        raise UserError("page must be the next_page of an earlier answer")
    last = tuple(map(int, parts.groups()))
    return places[bisect(places, False, key=lambda place: reader.position(int(place)) < last) :]


def _list_articles(
    response: BrowseResponse, reader: ChannelReader, rest: Longs, limit: int
) -> None:
    page = rest[:limit].tolist()
    response.articles.extend(map(reader.headlines(page).__getitem__, page))
    if len(rest) > limit:
        response.next_page = "{}_{}".format(*reader.position(page[-1]))


def _draw(
    response: BrowseResponse, broader: list[_Neighbour], below: list[_Neighbour], lower: Ints
) -> None:
    current, nodes = len(broader), [*broader, *below]
    upper = np.array([(n, current) for n in range(current)], np.int32).reshape(-1, 2)
    edges = np.concatenate([upper, lower + np.int32(current)])
    x, y = lay_out(len(nodes), edges)
    labels = labels_of([list(node.concept.terms) for node in nodes], edges)
    for n, (concept, seeds, needed) in enumerate(nodes):
        # No two concepts are reached by the same terms, and those below all have every seed.
        name = needed if n > current else seeds + needed
        response.nodes.add(
            concept=concept, label=labels[n], name=name, x=x[n], y=y[n], current=n == current
        )
    response.edges.extend(CoveringEdge(broader=a, narrower=b) for a, b in edges.tolist())
