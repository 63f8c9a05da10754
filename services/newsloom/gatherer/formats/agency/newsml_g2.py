"""NewsML-G2: the text items of a news message, or one item alone."""

from collections.abc import Iterator
from itertools import chain

from newsloom.contracts.articles_pb2 import Article
from newsloom.gatherer.formats.agency.nitf import (
    inline_authors,
    inline_body,
    inline_headline,
    inline_images,
)
from newsloom.gatherer.formats.common import credits
from newsloom.gatherer.formats.common.article_builder import ArticleBuilder, Items
from newsloom.gatherer.formats.common.fields import is_kill, keyword
from newsloom.gatherer.formats.common.plain_text import label, prose
from newsloom.gatherer.formats.common.xml import (
    XML_LANG,
    Element,
    each_element,
    find,
    find_all,
    inherited,
    text_of,
    value,
    values,
)

_MAIN_ROLES = ("", "main", "headline", "title", "full")
_DERIVATIONS = ("derivedfrom", "evolvedfrom", "previousversion", "translatedfrom")


def read(root: Element, builder: ArticleBuilder) -> Items:
    kinds = {item: _kind(item) for item in root.iter("{*}newsItem")}
    pictures = {
        value(item, "@guid"): list(_image_links(find_all(item, "contentSet/remoteContent")))[:1]
        for item, kind in kinds.items()
        if kind == "picture" and _is_free(item)
    }
    has_one_story = list(kinds.values()).count("text") == 1

    def build(item: Element) -> Article | None:
        if article := _article(item, kinds[item], builder):
            linked = (
                pictures
                if has_one_story and kinds[item] == "text"
                else values(item, "itemMeta/link@residref")
            )
            images = chain(
                _image_links(
                    find_all(item, "itemMeta/link") + find_all(item, "contentSet/remoteContent")
                ),
                (link for guid in linked for link in pictures.get(guid, ())),
                inline_images(item),
            )
            credits.set_image(article, images, builder.options.base_url)
        return article

    return each_element(kinds, build, builder)


def _kind(item: Element) -> str:
    return keyword(value(item, "itemMeta/itemClass@qcode", "itemMeta/itemClass@uri")) or "text"


def _status(item: Element) -> str:
    return value(item, "itemMeta/pubStatus@qcode", "itemMeta/pubStatus@uri", "itemMeta/pubStatus")


def _is_free(picture: Element) -> bool:
    return (
        keyword(_status(picture)) in ("", "usable") and find(picture, "itemMeta/embargoed") is None
    )


def _image_links(references: list[Element]) -> Iterator[str]:
    for each in references:
        if credits.is_image(link := each.get("href", ""), each.get("contenttype", "")):
            yield link


def _article(item: Element, kind: str, builder: ArticleBuilder) -> Article | None:
    contents = [
        content
        for content in find_all(item, "contentSet/inlineXML")
        + find_all(item, "contentSet/inlineData")
        if not content.get("encoding") and "css" not in content.get("contenttype", "")
    ]
    if kind not in ("text", "composite"):
        return None
    article = builder.article(
        value(item, "@guid"),
        _headline(item)
        or next(filter(None, map(inline_headline, contents)), "")
        or value(item, "itemMeta/title"),
        next(filter(None, map(inline_body, contents)), "")
        or ("" if contents else prose(value(item, "contentMeta/description"))),
        source=value(item, "itemMeta/provider/name", "itemMeta/provider@literal")
        or value(item, "itemMeta/provider@qcode").partition(":")[2],
        language=value(item, "contentMeta/language@tag") or inherited(item, XML_LANG),
        categories=(
            value(subject, "name", "@literal", "@qcode")
            for subject in find_all(item, "contentMeta/subject")
        ),
    )
    credits.set_author(
        article,
        values(item, "contentMeta/by")[:1]
        or list(inline_authors(item))
        # A creator's name of one word is mostly a login.
        or [name for name in values(item, "contentMeta/creator/name") if " " in name],
    )
    article.version = label(value(item, "@version")) or "1"
    article.embargo_lifted = True  # an item that states no embargo has none, says the schema
    article.slug = label(value(item, "contentMeta/slugline"))
    article.derived_from.extend(
        label(target)
        for link in find_all(item, "itemMeta/link")
        if keyword(value(link, "@rel", "@reluri")) in _DERIVATIONS
        for target in values(link, "@residref")
    )
    builder.date(
        article,
        value(item, "itemMeta/firstCreated"),
        value(item, "itemMeta/versionCreated"),
        _other_dates(item),
    )
    if (embargoed := find(item, "itemMeta/embargoed")) is not None:
        builder.embargo(article, text_of(embargoed))
    builder.status(article, _status(item))
    builder.embargo_from_notes(article, values(item, "itemMeta/edNote"))
    is_no_story = (kind == "composite" and not contents) or _is_for_aps_editors(item)
    return None if is_no_story and not is_kill(article) else article


def _other_dates(item: Element) -> Iterator[str]:
    yield value(item, "contentMeta/contentCreated")
    yield value(item, "contentMeta/contentModified")
    yield value(item, "contentSet//date.issue@norm", "contentSet//time@datetime")
    for message in item.iterancestors("{*}newsMessage"):
        yield value(message, "header/sent", "header/Sent")


def _is_for_aps_editors(item: Element) -> bool:
    """AP's older stories lack the newscontent signal too, so the profile must agree."""
    return (
        keyword(value(item, "itemMeta/profile")) in ("advisory", "daybook")
        and "ap:itemId" in values(item, "contentMeta/altId@type")
        and "newscontent" not in map(keyword, values(item, "itemMeta/signal@qcode"))
    )


def _headline(item: Element) -> str:
    headlines = [line for line in find_all(item, "contentMeta/headline") if text_of(line)]
    main = (line for line in headlines if keyword(line.get("role", "")) in _MAIN_ROLES)
    return text_of(next(main, headlines[0] if headlines else None))
