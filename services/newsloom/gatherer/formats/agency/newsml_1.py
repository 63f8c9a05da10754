"""NewsML 1.0 to 1.2."""

import re
from collections.abc import Iterator

from newsloom.contracts.articles_pb2 import STATUS_WITHHELD, Article
from newsloom.domain.withdrawal import WITHDRAWALS
from newsloom.gatherer.formats.agency.nitf import (
    inline_authors,
    inline_body,
    inline_headline,
    inline_images,
)
from newsloom.gatherer.formats.common import credits
from newsloom.gatherer.formats.common.article_builder import ArticleBuilder, Items
from newsloom.gatherer.formats.common.errors import BadRecord
from newsloom.gatherer.formats.common.fields import STATUSES, is_kill, keyword
from newsloom.gatherer.formats.common.plain_text import label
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

_IDENTIFIER = "Identification/NewsIdentifier"
_REVISED_URN = re.compile(r"(urn:newsml:[^:]*:[^:]*:.+):(\d+)[AU]?", re.IGNORECASE)
_NOT_THE_STORY = re.compile(
    r"caption|headline|title|contact|style|logo|thumbnail|preview|quicklook"
)


def read(root: Element, builder: ArticleBuilder) -> Items:
    items = list(root.iter("{*}NewsItem"))
    # An item may enclose others, whose text is not its own.
    for item in reversed(items):
        if (parent := item.getparent()) is not None:
            parent.replace(item, item.makeelement("NewsItemRef"))
    return each_element(items, lambda item: _article(item, builder), builder)


def _article(item: Element, builder: ArticleBuilder) -> Article | None:
    contents = _story(item)
    status = value(item, "NewsManagement/Status@FormalName", "NewsManagement/Status")
    # A picture, or a list of other items. A kill of a story may list the story's pictures.
    is_no_story = not contents and find(item, ".//NewsItemRef", ".//ContentItem[@Href]") is not None
    if is_no_story and STATUSES.get(keyword(status)) not in WITHDRAWALS:
        return None
    identifier, revision = _without_revision(value(item, f"{_IDENTIFIER}/PublicIdentifier"))
    article = builder.article(
        identifier or _assembled_urn(item),
        value(item, ".//NewsLines/HeadLine") or (inline_headline(contents[0]) if contents else ""),
        "\n\n".join(filter(None, map(inline_body, contents))),
        source=value(item, ".//Provider/Party@FormalName", f"{_IDENTIFIER}/ProviderId"),
        language=value(item, ".//Language@FormalName")
        or inherited(contents[0] if contents else item, XML_LANG),
        categories=values(item, ".//SubjectCode/*@FormalName"),
    )
    credits.set_author(
        article,
        values(item, ".//NewsLines/ByLine")[:1]
        or list(inline_authors(item))
        or values(item, ".//Creator/Party@FormalName")[:1],
    )
    credits.set_image(article, _images(item), builder.options.base_url)
    article.version = label(value(item, f"{_IDENTIFIER}/RevisionId") or revision)
    article.slug = label(value(item, ".//NewsLines/SlugLine", "Identification/NameLabel"))
    article.derived_from.extend(
        label(_without_revision(urn)[0])
        for urn in values(item, "NewsManagement/DerivedFrom@NewsItem")
    )
    builder.date(
        article,
        value(item, "NewsManagement/FirstCreated"),
        value(item, "NewsManagement/ThisRevisionCreated"),
        [value(item, f"{_IDENTIFIER}/DateId")],
    )
    for change in find_all(item, "NewsManagement/StatusWillChange"):
        if keyword(value(change, "FutureStatus@FormalName")) == "usable":
            builder.embargo(article, value(change, "DateAndTime"))
    builder.status(article, status)
    if find(item, "NewsComponent") is not None or is_kill(article):
        return article
    if keyword(status) != "embargoed":
        raise BadRecord("the item changes part of an earlier one, and only whole versions are read")
    # There is no text to hold, so the earlier one stays down until a whole version comes.
    article.status, article.embargo_until_ms, article.embargo_open = STATUS_WITHHELD, 0, False
    return article


def _story(item: Element) -> list[Element]:
    """The story's blocks of text. The items of one component are the same text in other forms."""
    blocks: list[tuple[str, Element]] = []
    for component in find_all(item, ".//NewsComponent"):
        role = value(component, "Role@FormalName").lower()
        texts = [content for content in find_all(component, "ContentItem") if _is_text(content)]
        data = find(texts[0], "DataContent") if texts else None
        if data is not None and not _NOT_THE_STORY.search(role):
            blocks.append((role, data))
    bodies = [data for role, data in blocks if role == "body"] or [data for _, data in blocks]
    in_several_languages = len({inherited(body, XML_LANG) for body in bodies}) > 1
    return bodies[:1] if in_several_languages else bodies


def _images(item: Element) -> Iterator[str]:
    for content in find_all(item, ".//ContentItem[@Href]"):
        link, kind = (
            content.get("Href", ""),
            value(content, "MimeType@FormalName", "MediaType@FormalName"),
        )
        if credits.is_image(link, kind):
            yield link
    yield from inline_images(item)


def _is_text(content: Element) -> bool:
    medium = value(content, "MediaType@FormalName").lower()
    form = f"{value(content, 'MimeType@FormalName')} {value(content, 'Format@FormalName')}".lower()
    return medium in ("", "text", "complexdata") and not re.search("css|image|video|audio", form)


def _without_revision(urn: str) -> tuple[str, str]:
    found = _REVISED_URN.fullmatch(urn)
    return (found[1], found[2]) if found else (urn, "")


def _assembled_urn(item: Element) -> str:
    parts = [
        value(item, f"{_IDENTIFIER}/{part}") for part in ("ProviderId", "DateId", "NewsItemId")
    ]
    return ":".join(["urn:newsml", *parts]) if parts[-1] else ""
