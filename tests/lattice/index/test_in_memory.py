"""The index in memory answers as the file does."""

from contextlib import closing

import numpy as np
import pytest

from newsloom import sample
from newsloom.contracts import lattice_pb2 as pb
from newsloom.contracts.articles_pb2 import Article
from newsloom.gatherer.admission.from_files import admit_files
from newsloom.gatherer.formats import ReadOptions
from newsloom.lattice.index import in_memory, postings
from newsloom.lattice.index.database import Index
from newsloom.lattice.index.in_memory import MemoryIndex
from newsloom.lattice.queries import Queries
from newsloom.threader.batch.run import thread_all
from newsloom.threader.profile import Profile
from tests.lattice.wire import NEVER, analyzer


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    articles = admit_files([sample.ARTICLES], ReadOptions(), print).articles
    early = articles[0].published_ms
    articles += [
        Article(key="late", body="Flood waters rose. " * 20, language="en", published_ms=early),
        Article(key="fr", title="La crue du fleuve", language="fr", published_ms=early),
    ]
    for article in articles[::3]:
        article.categories.append("World  News")
    whole = thread_all([analyzer().analyze(articles)], Profile.named("default"))
    with (
        pytest.MonkeyPatch.context() as patch,
        closing(Index(tmp_path_factory.mktemp("both") / "index")) as stored,
    ):
        for module in (in_memory, postings):
            patch.setattr(module, "BLOCK_SHIFT", 5)
        stored.load("main", whole)
        yield [
            Queries(index, analyzer().analyze)
            for index in (stored, MemoryIndex(whole, whole.batch.take))
        ]


def same(both, method, request):
    stored, remembered = (getattr(queries, method)(request, NEVER) for queries in both)
    assert stored == remembered
    return stored


def test_every_query_gets_the_same_answer(both):
    chain = same(both, "find_chains", pb.FindChainsRequest()).chains[0]
    steps = [step.article for step in chain.steps]
    pair = " ".join(steps[0].title.split()[:2])
    for scope in (
        pb.Scope(),
        pb.Scope(profile="paper"),
        pb.Scope(terms=chain.terms[:1]),
        pb.Scope(terms=[f'"{pair}"']),
        pb.Scope(terms=["crue"]),
        pb.Scope(terms=["flood"], until_ms=steps[-1].published_ms),
        pb.Scope(since_ms=steps[1].published_ms, until_ms=steps[-1].published_ms, latest=30),
        pb.Scope(categories=["world news", "world"]),
    ):
        same(both, "find_chains", pb.FindChainsRequest(scope=scope, min_length=2, top=3))
        same(both, "list_terms", pb.ListTermsRequest(scope=scope, postings=5))
        same(both, "build_lattice", pb.BuildLatticeRequest(scope=scope, articles=True))
        same(both, "suggest_terms", pb.SuggestTermsRequest(scope=scope, typed="FLO"))
        page = same(both, "browse", pb.BrowseRequest(scope=scope, limit=2)).next_page
        same(both, "browse", pb.BrowseRequest(scope=scope, page=page))
    assert same(both, "connect", pb.ConnectRequest(first=steps[0].key, last=steps[-1].id)).ends
    same(both, "score_chain", pb.ScoreChainRequest(articles=["late", steps[0].id, "fr"]))


def test_both_know_the_same_languages(both):
    with both[0].index.reading("") as stored, both[1].index.reading("") as remembered:
        assert stored.languages() == remembered.languages()
        assert stored.language_shares() == remembered.language_shares()
        for reader in (stored, remembered):
            everything = reader.places(pb.Scope(), originals=False)
            french = reader.in_languages(everything, ["fr", "de"])
            assert np.array_equal(french, [reader.place_of("fr")])
