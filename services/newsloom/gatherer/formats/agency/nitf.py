"""NITF, whether alone, inside NewsML, or in the flavour of the New York Times corpus."""

import time
from collections.abc import Iterator
from itertools import islice

from newsloom.contracts.articles_pb2 import Article
from newsloom.gatherer.formats.common import credits
from newsloom.gatherer.formats.common.article_builder import ArticleBuilder, Items
from newsloom.gatherer.formats.common.html import element_text
from newsloom.gatherer.formats.common.plain_text import label, prose
from newsloom.gatherer.formats.common.xml import (
    XML_LANG,
    Element,
    each_element,
    find,
    find_all,
    inherited,
    value,
    values,
)

_DOCDATA = "head/docdata"
_TEXT_CLASSES = (
    # The Times repeats the lead in a block of its own.
    ("{*}block", "full_text"),
    ("{*}block", "lead_paragraph"),
    # dpa and TT put keywords and the headline around the text.
    ("{*}section", "main"),
    ("{*}div", "bodytext"),
)


def read(root: Element, builder: ArticleBuilder) -> Items:
    return each_element([root], lambda nitf: _article(nitf, builder), builder)


def inline_headline(content: Element) -> str:
    return value(content, ".//hl1", ".//head/title", ".//h1")


def inline_body(content: Element) -> str:
    """The text of NITF, XHTML or plain content."""
    for tag, name in _TEXT_CLASSES:
        if blocks := [each for each in content.iter(tag) if name in each.get("class", "").split()]:
            return element_text(*(b for b in blocks if b.getparent() is blocks[0].getparent()))
    body = find(content, ".//body.content", ".//body")
    if body is None and not len(content):
        return prose(content.text or "")
    body = content if body is None else body
    # In XHTML, a header holds the date, the keywords and the headline.
    heading = [*body.iter("{*}header"), *islice(body.iter("{*}h1"), 1)]
    return element_text(body, *body.itersiblings("{*}body.content"), without=heading)


def inline_authors(content: Element) -> Iterator[str]:
    """Each byline's people, or else its words less the writer's job title."""
    for byline in find_all(content, ".//body.head/byline"):
        if byline.get("class") != "normalized_byline":  # the Times gives each name twice
            words = " ".join([byline.text or "", *(part.tail or "" for part in byline)])
            yield from values(byline, "person") or [words]


def inline_images(content: Element) -> Iterator[str]:
    for reference in content.iter("{*}media-reference"):
        link, media = reference.get("source", ""), reference.getparent()
        medium = "" if media is None else media.get("media-type", "")
        if credits.is_image(link, reference.get("mime-type") or medium):
            yield link


def _article(nitf: Element, builder: ArticleBuilder) -> Article | None:
    article = builder.article(
        value(nitf, f"{_DOCDATA}/doc-id@id-string"),
        inline_headline(nitf),
        inline_body(nitf) or element_text(find(nitf, "body/body.head/abstract")),
        source=value(
            nitf, "body/body.head/distributor", "head/pubdata@name", ".//doc.copyright@holder"
        ),
        url=value(nitf, "head/pubdata@ex-ref"),
        language=inherited(nitf, XML_LANG) or value(nitf, "@baselang", f"body@{XML_LANG}"),
        categories=[
            *values(nitf, "head/tobject/tobject.subject@tobject.subject.type"),
            *values(nitf, ".//classifier[@type='descriptor']"),
        ],
    )
    credits.set_author(article, inline_authors(nitf))
    credits.set_image(article, inline_images(nitf), builder.options.base_url)
    article.slug = label(value(nitf, f"{_DOCDATA}/du-key@key", "head/meta[@name='slug']@content"))
    article.version = label(value(nitf, f"{_DOCDATA}/du-key@version"))
    article.derived_from.extend(map(label, values(nitf, f"{_DOCDATA}/correction@id-string")))

    issued = value(nitf, f"{_DOCDATA}/date.issue@norm")
    printed = value(nitf, "head/pubdata@date.publication").removesuffix("T000000")
    builder.date(article, issued or printed or value(nitf, ".//story.date@norm"), issued)

    status = value(nitf, f"{_DOCDATA}@management-status")
    # Agencies give a release time for every item, mostly the time of issue.
    release = value(nitf, f"{_DOCDATA}/date.release@norm")
    if release and (release != issued or article.revised_ms > time.time() * 1000):
        builder.embargo(article, release)
    elif release:
        article.embargo_lifted = True
    builder.status(article, status)
    builder.embargo_from_notes(article, values(nitf, f"{_DOCDATA}/ed-msg@info"))

    if other := value(nitf, f"{_DOCDATA}@management-doc-idref"):
        builder.act_on(article, other, value(nitf, f"{_DOCDATA}@management-idref-status"))
        if not (article.id or article.title or article.body):
            return None
    return article
