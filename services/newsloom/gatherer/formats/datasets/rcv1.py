"""The Reuters corpora RCV1 and RCV2."""

from newsloom.contracts.articles_pb2 import Article
from newsloom.gatherer.formats.common import credits
from newsloom.gatherer.formats.common.article_builder import ArticleBuilder, Items
from newsloom.gatherer.formats.common.html import element_text
from newsloom.gatherer.formats.common.xml import (
    XML_LANG,
    Element,
    each_element,
    find,
    value,
    values,
)


def read(root: Element, builder: ArticleBuilder) -> Items:
    def build(item: Element) -> Article:
        article = builder.article(
            value(item, "@itemid"),
            value(item, "headline", "title"),  # the title starts with a country
            element_text(find(item, "text")),
            source=value(item, "metadata/dc[@element='dc.source']@value") or "Reuters",
            language=item.get(XML_LANG, ""),
            categories=values(item, "metadata/codes[@class='bip:topics:1.0']/code@code"),
        )
        credits.set_author(article, values(item, "byline"))
        builder.date(article, value(item, "@date"))
        return article

    return each_element([root], build, builder)
