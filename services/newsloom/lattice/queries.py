"""Every request that the lattice service answers, whatever carried it."""

from dataclasses import dataclass
from math import log10

import numpy as np

from newsloom.contracts import lattice_pb2 as pb
from newsloom.domain.batch import Analyze
from newsloom.domain.errors import UserError
from newsloom.lattice.chains import requests
from newsloom.lattice.chains.between_articles import (
    best_connection,
    candidates_between,
    connections,
)
from newsloom.lattice.chains.coherence import Scorer
from newsloom.lattice.chains.from_lattice import Proposal
from newsloom.lattice.fca import neighbours
from newsloom.lattice.fca.concepts import Lattice, build_lattice, pruned
from newsloom.lattice.fca.export import articles_of, check_format, export
from newsloom.lattice.fca.term_selection import choose, commonest_terms, context_of
from newsloom.lattice.index.reader import DEFAULT_CHANNEL, Readable
from newsloom.lattice.index.selection import NO_TERMS, Selection
from newsloom.lattice.limits import (
    MAX_LENGTH,
    MAX_LISTED,
    MAX_SUGGESTIONS,
    MAX_TOP_TERMS,
    MAX_WORD,
    Cancellation,
    bounded,
)
from newsloom.lattice.seeds.suggestions import suggestions
from newsloom.runtime.errors import TooCostly, Unavailable

LISTED_TERMS, SUGGESTIONS = 50, 10
AWAIT_SECONDS = 3
TERMS, MIN_SUPPORT, MIN_STABILITY = 200, 5, 2
MAX_SENT = 100_000  # concepts in one response


@dataclass(frozen=True)
class Built:
    lattice: Lattice
    names: list[tuple[str, str]]  # the key and id of each article, if they were asked for
    sequence: int


@dataclass(frozen=True)
class Queries:
    """`analyze` must be what analysed the indexed articles: it turns seed words into terms."""

    index: Readable
    analyze: Analyze

    def list_terms(self, request: pb.ListTermsRequest, stop: Cancellation) -> pb.ListTermsResponse:
        top = bounded("top", request.top or LISTED_TERMS, 1, MAX_TOP_TERMS)
        with self.index.reading(request.scope.channel) as reader:
            selection = Selection(reader, request.scope, self.analyze, stop)
            places = reader.places(request.scope, originals=False)
            ids = selection.seed_ids if selection.seeds else commonest_terms(selection, places, top)
            chosen = context_of(selection, ids, places)
            postings, sizes = chosen.context.postings, chosen.context.postings.sizes()
            if np.minimum(sizes, request.postings).sum() > MAX_LISTED:
                raise TooCostly(
                    f"over {MAX_LISTED:,} postings: lower postings, or list fewer terms"
                )
            names = reader.names(chosen.places) if request.postings else []
            response = pb.ListTermsResponse(articles=len(places), sequence=reader.sequence)
        totals, words = chosen.totals().tolist(), chosen.context.terms
        for n in sorted(range(len(ids)), key=lambda n: (-totals[n], -sizes[n], words[n])):
            idf = log10(len(places) / sizes[n]) if sizes[n] else 0
            term = response.terms.add(word=words[n], tf=totals[n], articles=int(sizes[n]), idf=idf)
            for at in range(*postings.bounds[n : n + 2])[: request.postings]:
                key, given = names[postings.values[at]]
                term.postings.add(key=key, id=given, count=int(chosen.counts[at]))
        return response

    def lattice(self, request: pb.BuildLatticeRequest, stop: Cancellation, most: int = 0) -> Built:
        paper = request.scope.profile == "paper"
        top, floor, stability = (requests.PAPER_TERMS, 0, 0)
        if not paper:
            top, floor, stability = TERMS, MIN_SUPPORT, MIN_STABILITY
        top = bounded("top-terms", request.top_terms or top, 1, MAX_TOP_TERMS)
        floor = request.min_support if request.HasField("min_support") else floor
        stability = request.min_stability if request.HasField("min_stability") else stability
        with self.index.reading(request.scope.channel) as reader:
            chosen = choose(
                Selection(reader, request.scope, self.analyze, stop), top, max(1, floor)
            )
            names = reader.names(chosen.places) if request.articles else []
        whole = build_lattice(chosen.context, floor, cancellation=stop)
        return Built(pruned(whole, stability, request.keep, stop, most), names, reader.sequence)

    def build_lattice(
        self, request: pb.BuildLatticeRequest, stop: Cancellation
    ) -> pb.BuildLatticeResponse:
        check_format(request.format or "json")
        built = self.lattice(request, stop, 0 if request.format == "plot" else MAX_SENT)
        lattice, response = built.lattice, pb.BuildLatticeResponse(sequence=built.sequence)
        if request.articles and lattice.support.sum() > MAX_LISTED:
            raise TooCostly(
                f"over {MAX_LISTED:,} articles to list: leave articles off, or set keep"
            )
        keys = [key for key, _ in built.names]
        if request.format:
            pieces = []
            for piece in export(lattice, request.format, keys if request.articles else None):
                stop.check()
                pieces.append(piece)
            response.document = "".join(pieces)
            return response
        for number in range(len(lattice)):
            stop.check()
            response.concepts.add(
                terms=lattice.words(number),
                support=int(lattice.support[number]),
                stability=int(lattice.stability[number]),
                articles=articles_of(lattice, number, keys) if keys else (),
            )
        for broader, narrower in lattice.edges.tolist():
            response.edges.add(broader=broader, narrower=narrower)
        return response

    def browse(self, request: pb.BrowseRequest, stop: Cancellation) -> pb.BrowseResponse:
        with self.index.reading(request.scope.channel) as reader:
            return neighbours.browse(
                Selection(reader, request.scope, self.analyze, stop), request, stop
            )

    def suggest_terms(
        self, request: pb.SuggestTermsRequest, stop: Cancellation
    ) -> pb.SuggestTermsResponse:
        limit = bounded("limit", request.limit or SUGGESTIONS, 1, MAX_SUGGESTIONS)
        bounded("the length of typed", len(request.typed), 0, MAX_WORD)
        with self.index.reading(request.scope.channel) as reader:
            selection = Selection(reader, request.scope, self.analyze, stop)
            found = suggestions(selection, self.analyze, request.typed)
        return pb.SuggestTermsResponse(suggestions=found[:limit], sequence=reader.sequence)

    def find_chains(
        self, request: pb.FindChainsRequest, stop: Cancellation
    ) -> pb.FindChainsResponse:
        return requests.find_chains(self.index, self.analyze, request, stop)

    def connect(self, request: pb.ConnectRequest, stop: Cancellation) -> pb.ConnectResponse:
        longest = bounded("max-length", request.max_length or requests.LONGEST, 2, MAX_LENGTH)
        with self.index.reading(request.channel) as reader:
            ends = [reader.place_of(request.first), reader.place_of(request.last)]
            if ends[0] == ends[1]:
                raise UserError("a connection needs two different articles")
            paths = connections(candidates_between(reader, ends), ends, longest)
            scorer = Scorer.reading(reader, paths, NO_TERMS)
            named = list(map(reader.headlines(ends).__getitem__, ends))
        chains = requests.best_first(scorer, [Proposal(path, []) for path in paths], stop)
        return pb.ConnectResponse(
            chain=best_connection(chains), ends=named, sequence=reader.sequence
        )

    def score_chain(self, request: pb.ScoreChainRequest, _: Cancellation) -> pb.ScoreChainResponse:
        bounded("a chain's length", len(request.articles), 2, MAX_LENGTH)
        with self.index.reading(request.channel) as reader:
            places = [reader.place_of(name) for name in request.articles]
            if len(set(places)) < len(places):
                raise UserError("an article may stand in a chain only once")
            scorer = Scorer.reading(reader, [places], NO_TERMS)
        return pb.ScoreChainResponse(chain=scorer.chain(places), sequence=reader.sequence)

    def await_update(self, request: pb.AwaitUpdateRequest) -> pb.AwaitUpdateResponse:
        if not self.index.reaches(
            request.channel or DEFAULT_CHANNEL, request.sequence, AWAIT_SECONDS
        ):
            raise Unavailable("the lattice's index is behind the archive; try again shortly")
        return pb.AwaitUpdateResponse()
