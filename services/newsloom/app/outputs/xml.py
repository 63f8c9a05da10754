"""The paper's thread XML, for every thread."""

from collections import Counter
from collections.abc import Iterator

from newsloom.app.outputs.view import View
from newsloom.domain.thread_xml import XmlArticle, threads_document
from newsloom.gatherer.formats.common.fields import headline


def render(view: View) -> Iterator[bytes]:
    # Links need ids that are unique, which a source's own may not be.
    uses = Counter(view.ids)
    ids = [
        name if uses[name] == 1 else article.key
        for name, article in zip(view.ids, view.articles, strict=True)
    ]
    children: list[list[str]] = [[] for _ in ids]
    genus: list[dict[str, None]] = [{} for _ in ids]
    arcs = zip(view.parents.tolist(), view.children.tolist(), view.genus(), strict=True)
    for parent, child, words in arcs:
        children[parent].append(ids[child])
        genus[child].update(dict.fromkeys(words))
    differentia = view.news.differentia

    def element(row: int) -> XmlArticle:
        article = view.articles[row]
        words = list(genus[row]), differentia[row]
        return XmlArticle(ids[row], article.url, headline(article), *words, children[row])

    return threads_document((thread, map(element, rows)) for thread, rows in view.threads.items())
