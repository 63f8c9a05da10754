"""Proposing chains between two given articles."""

import numpy as np

from newsloom.contracts.lattice_pb2 import Chain, Scope
from newsloom.lattice.chains.best_path import paths_across
from newsloom.lattice.chains.coherence import TermPostings, key_terms
from newsloom.lattice.chains.link_evidence import COLUMN, Evidence, Features, log_odds
from newsloom.lattice.chains.links import Links, strengths
from newsloom.lattice.index.reader import ChannelReader
from newsloom.lattice.index.selection import weigh
from newsloom.lattice.index.term_weights import TermWeights

RELATED_BY = (6.6, 5.5, 1.6)  # for the ends' meaning, their words, and the log odds of a bridge
LEAST_RELATED = 0.25
SURE_STEP = 1.0  # log odds
LEAST_COHERENCE = 0.03
CANDIDATES = 120  # articles like the first, like the last, and like both


def candidates_between(reader: ChannelReader, ends: list[int]) -> TermWeights:
    """The two articles, and those published between them that could lead from one to the other."""
    own = weigh(reader, np.array(ends))
    since, until = own.columns.published.tolist()
    between = np.sort(reader.places(Scope(since_ms=since, until_ms=until + 1), originals=True))
    keys = [key_terms(own, np.array([row])) for row in range(2)]
    holders = TermPostings(reader, [terms for terms, _ in keys])
    likeness = np.zeros((2, len(between)))
    for like, key in zip(likeness, keys, strict=True):
        places, overlap = holders.overlap(*key)
        inside = np.isin(places, between)
        like[np.searchsorted(between, places[inside])] = overlap[inside]
    candidates = [own.columns.places]
    for like in (*likeness, likeness[0] * likeness[1]):
        some = np.flatnonzero(like)
        candidates.append(between[some[np.argsort(-like[some], kind="stable")[:CANDIDATES]]])
    return weigh(reader, np.unique(np.concatenate(candidates)))


def connections(weighted: TermWeights, ends: list[int], longest: int) -> list[list[int]]:
    """The best path of each length, as places; none unless the two seem to be of one story."""
    first, last = np.sort(weighted.columns.rows_at(ends)).tolist()
    rows = np.arange(first, last + 1)
    earlier = np.where(rows < rows[:, None], rows, -1).astype(np.int32)
    features = Evidence.of(weighted).features(rows, earlier)
    if not are_related(features, longest):
        return []
    links = Links(earlier - np.int32(first), np.tril(strengths(features), -1))
    return [weighted.columns.places[rows[path]].tolist() for path in paths_across(links, longest)]


def are_related(features: Features, longest: int) -> bool:
    """A few weak steps lead from almost any article to any other. So the first and the last must
    be alike and well bridged by one article, or else have sure steps all the way between them."""
    odds = np.where(np.tri(len(features), k=-1, dtype=bool), log_odds(features), -np.inf)
    weakest = [odds[:, 0]]  # on the best way to each article, of at most 1, 2, ... steps
    for _ in range(max(1, longest - 2)):
        weakest.append(np.maximum(weakest[-1], np.minimum(odds, weakest[-1]).max(axis=1)))
    direct = features[-1, 0]
    likeness = np.dot(
        RELATED_BY, (np.sqrt(direct[COLUMN["meaning"]]), direct[COLUMN["words"]], weakest[1][-1])
    )
    return bool(likeness >= LEAST_RELATED or weakest[-1][-1] >= SURE_STEP)


def best_connection(chains: list[Chain]) -> Chain | None:
    """The direct step would nearly always win and tells nothing, so it is the last resort."""
    told = [
        chain for chain in chains if len(chain.steps) > 2 and chain.coherence >= LEAST_COHERENCE
    ]
    return max(told or chains, key=lambda chain: chain.coherence, default=None)
