"""Compiling every loop by using it on the sample, so that it is for the types of real use."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from newsloom.app.compiling import kernel_compiled_meanwhile
from newsloom.app.embedded.warm_up import warm
from newsloom.app.precompile.kernel import compile_kernel
from newsloom.contracts import lattice_pb2 as pb
from newsloom.contracts.updates_pb2 import ArticleRecord
from newsloom.gatherer.admission.from_files import admit_files
from newsloom.gatherer.feed_names import MAIN
from newsloom.gatherer.formats.common.options import ReadOptions
from newsloom.lattice.index.database import Index
from newsloom.lattice.index.in_memory import MemoryIndex
from newsloom.lattice.limits import Cancellation
from newsloom.lattice.queries import Queries
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.publisher.matching.article_words import words_in
from newsloom.publisher.overview import preparation
from newsloom.publisher.queries import articles
from newsloom.sample import ARTICLES
from newsloom.threader.batch.run import thread_all
from newsloom.threader.profile import Profile


def compile_every_loop() -> None:
    profile = Profile.named()
    with kernel_compiled_meanwhile():
        analyze = Analyzer(profile.name).analyze
        batch = analyze(admit_files([ARTICLES], ReadOptions(), print).articles)
        record = ArticleRecord(article=batch.articles[0], analysis=batch.analysis(0))
        words_in([record.SerializeToString()])
        articles.warm_up()
        preparation.warm_up()
        warm(analyze, profile)
        threaded = thread_all([batch], profile)
        _mine(Queries(MemoryIndex(threaded, threaded.batch.take), analyze))
        with TemporaryDirectory() as folder, closing(Index(Path(folder, "index"))) as index:
            index.load(MAIN, threaded)
            _mine(Queries(index, analyze))
        compile_kernel()  # waits for what the other process has not finished


def _mine(queries: Queries) -> None:
    scope, never = pb.Scope(channel=MAIN), Cancellation()
    # So low a support keeps enough terms that the lattice's size is estimated first.
    queries.lattice(pb.BuildLatticeRequest(scope=scope, min_support=2), never)
    steps = queries.find_chains(pb.FindChainsRequest(scope=scope), never).chains[0].steps
    first, last = steps[0].article.key, steps[-1].article.key
    queries.connect(pb.ConnectRequest(channel=MAIN, first=first, last=last), never)
