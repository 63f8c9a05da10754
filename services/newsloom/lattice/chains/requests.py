"""Answering the requests for chains: read, search with the index left free, then read to score."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np

from newsloom.contracts.lattice_pb2 import Chain, FindChainsRequest, FindChainsResponse
from newsloom.domain.batch import Analyze
from newsloom.lattice.chains.coherence import Scorer
from newsloom.lattice.chains.from_lattice import DISTINCT, Proposal, Wanted, propose
from newsloom.lattice.chains.paper_2015 import cluster_titles, walk
from newsloom.lattice.fca.concepts import build_lattice
from newsloom.lattice.fca.term_selection import choose
from newsloom.lattice.index.postings import TermIds
from newsloom.lattice.index.reader import Readable
from newsloom.lattice.index.selection import Selection
from newsloom.lattice.limits import (
    MAX_CHAINS,
    MAX_LENGTH,
    MAX_MINED,
    MAX_TOP_TERMS,
    Cancellation,
    bounded,
)
from newsloom.lattice.ragged import Longs
from newsloom.runtime.errors import TooCostly

CHAINS = 20
SPARE = 10  # proposals beyond the chains wanted, for coherence to choose among
TERMS, PAPER_TERMS = 10_000, 10
SHORTEST, LONGEST = 5, 8
MAX_DAYS = 36_500.0


def find_chains(
    index: Readable, analyze: Analyze, request: FindChainsRequest, cancellation: Cancellation
) -> FindChainsResponse:
    top = bounded("top", request.top or CHAINS, 1, MAX_CHAINS)
    response = FindChainsResponse()
    search = _by_the_paper if request.scope.profile == "paper" else _from_all_edges
    offered, stopped = search(index, analyze, request, top, response, cancellation)
    proposals: list[Proposal] = []
    chains: list[Chain] = []
    # Ranking drops a few, so more may be needed.
    while len(chains) < top and (more := list(islice(offered, top + SPARE - len(chains)))):
        proposals += more
        with index.reading(request.scope.channel) as reader:
            scorer = Scorer.reading(reader, [proposal.places for proposal in proposals], stopped)
        chains = best_first(scorer, proposals, cancellation)
    response.chains.extend(chains[:top])
    return response


def best_first(scorer: Scorer, proposals: Sequence[Proposal], stop: Cancellation) -> list[Chain]:
    """An episode of a story already told may not stand among the first few."""
    scored = []
    for proposal in proposals:
        stop.check()
        if chain := scorer.chain(proposal.places):
            chain.concept.extend(proposal.concept)
            scored.append((chain, proposal.episode))
    chains: list[Chain] = []
    for chain, episode in sorted(scored, key=lambda pair: -pair[0].coherence):
        if not episode or len(chains) >= DISTINCT:
            chains.append(chain)
    return chains


def _wanted(request: FindChainsRequest, chains: int, terms: int, lengths: range) -> Wanted:
    shortest = request.min_length or min(lengths[0], max(2, request.max_length or MAX_LENGTH))
    bounded("min-length", shortest, 2, MAX_LENGTH)
    longest = request.max_length or max(shortest, lengths[-1])
    bounded("max-length", longest, shortest, MAX_LENGTH)
    terms = bounded("top-terms", request.top_terms or terms, 1, MAX_TOP_TERMS)
    days = bounded("min-days", request.min_days, 0.0, MAX_DAYS)
    given = request.HasField("min_days")
    return Wanted(chains, terms, range(shortest, longest + 1), days if given else None)


def _from_all_edges(
    index: Readable,
    analyze: Analyze,
    request: FindChainsRequest,
    top: int,
    response: FindChainsResponse,
    cancellation: Cancellation,
) -> tuple[Iterator[Proposal], TermIds]:
    wanted = _wanted(request, top, TERMS, range(SHORTEST, LONGEST + 1))
    with index.reading(request.scope.channel) as reader:
        selection = Selection(reader, request.scope, analyze, cancellation)
        weighted = selection.weighted(_few_enough(selection.places(every_seed=True)))
        response.sequence = reader.sequence
        if selection.seeds:
            _offer_broader(selection, response)
    return propose(weighted, selection.seed_parts, wanted, cancellation), selection.stopped


def _offer_broader(selection: Selection, response: FindChainsResponse) -> None:
    seeds = list(selection.seeds)
    response.asked.CopyFrom(selection.concept_of(seeds))
    others = combinations(seeds, len(seeds) - 1)
    broader = [selection.concept_of(list(rest)) for rest in others if rest]
    broader.sort(key=lambda concept: concept.support)
    response.broader.extend(each for each in broader if each.support > response.asked.support)


def _by_the_paper(
    index: Readable,
    analyze: Analyze,
    request: FindChainsRequest,
    top: int,
    response: FindChainsResponse,
    cancellation: Cancellation,
) -> tuple[Iterator[Proposal], TermIds]:
    """The largest clusters."""
    wanted = _wanted(request, top, PAPER_TERMS, range(2, MAX_LENGTH + 1))
    with index.reading(request.scope.channel) as reader:
        selection = Selection(reader, request.scope, analyze, cancellation)
        chosen = choose(selection, wanted.terms, 1)
        weighted = selection.weighted(_few_enough(chosen.places))
        response.sequence = reader.sequence
    lattice = build_lattice(chosen.context, cancellation=cancellation)
    columns, proposals = weighted.columns, []
    for step in walk(lattice, chosen.totals()):
        terms, support = lattice.words(step.concept), int(lattice.support[step.concept])
        dropped = chosen.context.words(step.dropped)
        response.path.add(terms=terms, dropped=dropped, support=support, gained=len(step.gained))
        rows = columns.rows_at(chosen.places[np.array(step.gained, np.int64)])
        for cluster in cluster_titles(weighted, rows, wanted.lengths[-1], cancellation):
            if len(cluster) in wanted.lengths and columns.days(cluster) >= request.min_days:
                proposals.append(Proposal(columns.places[cluster].tolist(), terms))
    proposals.sort(key=lambda proposal: -len(proposal.places))
    return iter(proposals[:top]), selection.stopped


def _few_enough(places: Longs) -> Longs:
    if len(places) > MAX_MINED:
        raise TooCostly(
            f"{len(places):,} articles are too many to search, and the most is {MAX_MINED:,}: "
            "set terms, since or until"
        )
    return places
