"""What `newsloom chains` and `newsloom.chains` are asked, and which query answers it."""

from collections.abc import Sequence
from dataclasses import dataclass

from newsloom.app.mining.printing import no_chain, no_connection
from newsloom.app.report import Report
from newsloom.contracts import lattice_pb2 as pb
from newsloom.domain.errors import UserError
from newsloom.lattice.limits import Cancellation
from newsloom.lattice.queries import Queries


@dataclass(frozen=True)
class ChainQuestion:
    search: pb.FindChainsRequest
    connect: Sequence[str] = ()  # two articles, in place of a search
    score: Sequence[Sequence[str]] = ()  # or the user's own chains

    def __post_init__(self) -> None:
        if sum(map(bool, (self.search.scope.terms, self.connect, self.score))) > 1:
            raise UserError("give only one of --terms, --connect and --score")

    def answer(self, queries: Queries, report: Report) -> pb.FindChainsResponse:
        report.progress("searching for chains")
        channel, never = self.search.scope.channel, Cancellation()
        found = pb.FindChainsResponse()
        if self.connect:
            first, last = self.connect
            ends = pb.ConnectRequest(
                channel=channel, first=first, last=last, max_length=self.search.max_length
            )
            if (connected := queries.connect(ends, never)).HasField("chain"):
                found.chains.append(connected.chain)
            else:
                report.note(no_connection(connected.ends))
        elif self.score:
            for articles in self.score:
                own = pb.ScoreChainRequest(channel=channel, articles=articles)
                found.chains.append(queries.score_chain(own, never).chain)
        else:
            found = queries.find_chains(self.search, never)
            if not found.chains:
                report.note(no_chain(found))
        report.clear()
        return found
