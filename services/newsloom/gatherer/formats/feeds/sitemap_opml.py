"""Documents that list links: news sitemaps, sitemap indexes and OPML."""

from collections.abc import Iterable

from newsloom.contracts.articles_pb2 import Article
from newsloom.gatherer.formats.common import credits
from newsloom.gatherer.formats.common.article_builder import ArticleBuilder, Items, Subscription
from newsloom.gatherer.formats.common.fields import web_link
from newsloom.gatherer.formats.common.plain_text import label
from newsloom.gatherer.formats.common.xml import (
    Element,
    each_element,
    find,
    find_all,
    value,
    values,
)


def read_sitemap(root: Element, builder: ArticleBuilder) -> Items:
    def build(page: Element) -> Article | None:
        news = find(page, "news")
        if news is None:
            return None
        article = builder.article(
            "",
            value(news, "title"),
            "",
            source=value(news, "publication/name"),
            url=value(page, "loc"),
            language=value(news, "publication/language"),
            categories=value(news, "keywords").split(","),
        )
        credits.set_image(article, values(page, "image/loc"), builder.options.base_url)
        builder.date(article, value(news, "publication_date"), value(page, "lastmod"))
        builder.document.note_summary(article, full=False)
        return article

    yield from each_element(root.iter("{*}url"), build, builder)
    if len(root) and find(root, "url/news") is None:
        yield builder.problem(None, "the sitemap has no news entries, and so no headlines")


def read_sitemap_index(root: Element, builder: ArticleBuilder) -> Items:
    return _subscribe(((value(entry, "loc"), "") for entry in find_all(root, "sitemap")), builder)


def read_opml(root: Element, builder: ArticleBuilder) -> Items:
    builder.document.title = label(value(root, "head/title"))
    outlines = (
        (value(outline, "@xmlUrl", "@xmlurl", "@xmlURL"), value(outline, "@title", "@text"))
        for outline in root.iter("{*}outline")
    )
    return _subscribe(outlines, builder)


def _subscribe(feeds: Iterable[tuple[str, str]], builder: ArticleBuilder) -> Items:
    titles = {web_link(link, builder.options.base_url): title for link, title in feeds}
    builder.document.feeds += (
        Subscription(url, label(title)) for url, title in titles.items() if url
    )
    return iter(())
