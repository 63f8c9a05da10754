"""The paper's thread XML, for every thread."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from newsloom.app.outputs.result import Result, Spread
from newsloom.app.outputs.view import View
from newsloom.domain.thread_xml import XmlArticle, thread_element, threads_document
from newsloom.gatherer.formats.common.fields import headline
from newsloom.runtime.spooling.spool import Rows


def render(result: Result, spread: Spread = map) -> Iterator[bytes]:
    shared = _shared_ids(result)
    parts = result.thread_parts(np.arange(len(result.threads.ids)))
    return threads_document(spread(lambda rows: _elements(result.view(rows), shared), parts))


def _shared_ids(result: Result) -> set[str]:
    """Those of more than one article. Only the ids whose hashes repeat are held."""

    def ids(rows: Rows | None = None) -> Iterator[str]:
        for some in result.parts(rows):
            articles = result.spool.articles.take(result.threading.inputs[some])
            yield from (article.id or article.key for article in articles)

    hashes = np.fromiter(map(hash, ids()), np.int64, len(result))
    _, places, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    uses = Counter(ids(np.flatnonzero(counts[places] > 1)))
    return {name for name, count in uses.items() if count > 1}


def _elements(view: View, shared: set[str]) -> bytes:
    # Links need ids that are unique, which a source's own may not be.
    ids = [
        article.key if name in shared else name
        for name, article in zip(view.ids, view.articles, strict=True)
    ]
    children: list[list[str]] = [[] for _ in ids]
    genus: list[dict[str, None]] = [{} for _ in ids]
    arcs = zip(view.parents.tolist(), view.children.tolist(), view.genus, strict=True)
    for parent, child, words in arcs:
        children[parent].append(ids[child])
        genus[child].update(dict.fromkeys(words))
    differentia = view.news.differentia

    def element(row: int) -> XmlArticle:
        article = view.articles[row]
        words = list(genus[row]), differentia[row]
        return XmlArticle(ids[row], article.url, headline(article), *words, children[row])

    threads = view.threads.items()
    return b"".join(thread_element(thread, map(element, rows)) for thread, rows in threads)
