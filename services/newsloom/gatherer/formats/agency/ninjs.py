"""ninjs 1 to 3, with Superdesk's keys, and the items of AP's Media API, which grew from it."""

import re
from collections.abc import Iterable, Iterator

from newsloom.contracts.articles_pb2 import Article
from newsloom.gatherer.formats.common import credits
from newsloom.gatherer.formats.common.article_builder import ApItem, ArticleBuilder, version_of
from newsloom.gatherer.formats.common.errors import BadRecord
from newsloom.gatherer.formats.common.fields import (
    Object,
    child,
    children,
    first,
    is_kill,
    keyword,
    strings,
    web_link,
)
from newsloom.gatherer.formats.common.plain_text import from_html, label, prose

_OWN_KEYS = frozenset(
    [
        "versioncreated",
        "firstcreated",
        "pubstatus",
        "headline",
        "body_text",
        "body_html",
        "body_xhtml",
        "type",
    ]
)
_OTHERS_KEYS = frozenset({"body", "text", "content", "published", "date"})
_MAX_ENCLOSED = 10_000
_AP_URI = re.compile(r"https?://(?:[\w-]+\.)*ap\.org/")
_NOT_TEXT = frozenset(["audio", "component", "event", "graphic", "picture", "planning", "video"])


def recognises(keys: Iterable[str]) -> bool:
    names = {key.lower() for key in keys}
    if names & {"headlines", "bodies", "altids"}:
        return True
    return bool(names & {"uri", "guid"} and names & _OWN_KEYS and not names & _OTHERS_KEYS)


def build(written: Object, builder: ArticleBuilder, from_ap: bool = False) -> Article | None:
    item = _lower_keys(written)  # ninjs 3 is ninjs 2 in camel case
    from_ap = from_ap or _AP_URI.match(first(item, "uri")) is not None
    ap_id = first(child(item, "altids"), "itemid") if from_ap or _looks_like_aps(item) else ""
    if builder.document.format in ("", "json", "jsonl"):
        builder.document.format = "ap-media" if ap_id else "ninjs"
    kind, body = keyword(first(item, "type")), _body(item)
    if kind in _NOT_TEXT:
        return None
    links = [link for link in children(item, "links") if link.get("rel") == "canonical"]
    article = builder.article(
        ap_id or first(item, "guid", "uri"),
        first(item, "headline") or _main(children(item, "headlines")) or first(item, "title"),
        body or _description(item),
        source=first(item, "source", "provider", "copyrightholder"),
        url=first(links[0], "href") if links else first(item, "url"),
        language=first(item, "language"),
        categories=strings(item.get("subject") or item.get("subjects")),
    )
    byline = strings(item.get("byline") or item.get("by"))
    bylines = [first(each, "by") for each in children(item, "bylines")]
    credits.set_author(article, byline or bylines or strings(item.get("authors")))
    if not ap_id:  # AP's links to pictures need the customer's key
        credits.set_image(article, _images(item), builder.options.base_url)
    article.version = label(first(item, "version"))
    article.embargo_lifted = True  # an item that states no embargo has none, says the schema
    article.slug = label(first(item, "slugline"))
    article.derived_from.extend(map(label, strings(item.get("evolvedfrom"))))
    builder.date(
        article,
        first(item, "firstcreated"),
        first(item, "versioncreated"),
        (first(item, key) for key in ("firstpublished", "contentcreated")),
    )
    builder.embargo_from_fields(article, item.items())
    builder.status(article, first(item, "pubstatus"))
    if "pubstatus" not in item:
        builder.status_if_known(article, first(item, "status"))
    builder.embargo_from_notes(article, [first(item, "ednote")])
    if is_kill(article):
        return article
    if kind == "composite" and not body:
        _add_enclosed(item, article, builder)
        return None
    if ap_id and (from_ap or not body) and not _is_for_publication(item):
        return None
    rendition = web_link(first(child(child(item, "renditions"), "nitf"), "href"))
    if rendition or ap_id:
        builder.document.ap_items[version_of(article)] = ApItem(
            rendition, first(child(item, "altids"), "etag"), builder.time(first(item, "expires"))
        )
    return article


def _looks_like_aps(item: Object) -> bool:
    """Any provider may call an id "itemid". AP's uri has a request's token, and so is no id."""
    uri = first(item, "guid", "uri")
    return not uri or "?" in uri or "signals" in item or "nitf" in child(item, "renditions")


def _add_enclosed(item: Object, package: Article, builder: ArticleBuilder) -> None:
    """The whole texts in a package, which are under its embargo as well as their own."""
    associations = _members(item, "associations")
    if len(associations) > _MAX_ENCLOSED:
        raise BadRecord(f"the package is over the limit of {_MAX_ENCLOSED:,} items")
    for enclosed in associations:
        if _body(_lower_keys(enclosed)) and (article := build(enclosed, builder)):
            is_open = article.embargo_open or package.embargo_open
            until_ms = max(article.embargo_until_ms, package.embargo_until_ms)
            article.embargo_open, article.embargo_until_ms = is_open, 0 if is_open else until_ms
            builder.add(article)


def _members(item: Object, key: str) -> list[Object]:
    """ninjs 1 keeps associations and renditions by name, and later versions in a list."""
    named = [each for each in child(item, key).values() if isinstance(each, dict)]
    return named or children(item, key)


def _images(item: Object) -> Iterator[str]:
    """Of the associated pictures that are neither withdrawn nor embargoed."""
    for picture in map(_lower_keys, _members(item, "associations")):
        usable = keyword(first(picture, "pubstatus")) in ("", "usable")
        embargoed = first(picture, "embargoed", "embargoeduntil")
        if keyword(first(picture, "type")) in ("picture", "graphic") and usable and not embargoed:
            yield from credits.links_in(_members(picture, "renditions"))


def _is_for_publication(item: Object) -> bool:
    """AP's advisories and daybooks have the status usable, yet are for editors alone."""
    if "signals" not in item:  # a request may have left the field out, and so lose every story
        raise BadRecord("the AP item has no signals, and without newscontent it is not to publish")
    return "newscontent" in map(keyword, strings(item["signals"]))


def _lower_keys(value: Object) -> Object:
    return {key.lower(): item for key, item in value.items()}


def _main(forms: list[Object]) -> str:
    main = [form for form in forms if keyword(first(form, "role")) in ("", "main")]
    return next(filter(None, (first(form, "value") for form in main or forms)), "")


def _body(item: Object) -> str:
    if "bodies" not in item:
        return prose(first(item, "body_text")) or from_html(first(item, "body_html", "body_xhtml"))
    return prose(_main(children(item, "bodies")))


def _description(item: Object) -> str:
    return prose(
        first(item, "description_text", "description_html", "description_summary")
        or _main(children(item, "descriptions"))
    )
