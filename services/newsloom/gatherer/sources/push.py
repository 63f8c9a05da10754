"""Checking what is pushed. One bad article refuses the whole request, so nothing is half taken."""

import re
from dataclasses import replace

from newsloom.contracts.articles_pb2 import Article, Articles, Precision, Status
from newsloom.contracts.gatherer_pb2 import SubmitRequest
from newsloom.domain.errors import UserError
from newsloom.domain.withdrawal import WITHDRAWALS
from newsloom.gatherer.admission.delivery import Delivery
from newsloom.gatherer.feed_names import NAME, NAME_RULE
from newsloom.gatherer.formats import ReadOptions, TooManyItems, read_document
from newsloom.gatherer.formats.common import credits, fields, plain_text
from newsloom.gatherer.formats.common.dates import Dates
from newsloom.gatherer.formats.common.embargo_notes import hold_if_noted
from newsloom.gatherer.sources.environment import split_problems
from newsloom.runtime.errors import TooCostly

MAX_ARTICLES = 10_000
_TOO_MANY = f"a push may hold up to {MAX_ARTICLES:,} articles"
MAX_DOCUMENT_BYTES = 16 << 20
# From the year 1 to the year 9999, which is what dates can be written in.
_TIMES = range(-62_135_596_800_000, 253_402_300_800_000)
_STATUSES, _PRECISIONS = frozenset(Status.values()), frozenset(Precision.values())


def check_name(what: str, name: str) -> str:
    if not re.fullmatch(NAME, name):
        raise UserError(f"a {what}'s name is {NAME_RULE}")
    return name


def delivery_of(request: SubmitRequest, options: ReadOptions) -> Delivery:
    """Its articles are copies, so the request can be tried again as it was."""
    if request.document and request.articles:
        raise UserError("send articles or a document, not both")
    if len(request.articles) > MAX_ARTICLES:
        raise TooCostly(_TOO_MANY)
    delivery = (
        _parse(request.document, replace(options, charset=request.charset))
        if request.document
        else Delivery(list(Articles(articles=request.articles).articles), pushed=True)
    )
    for number, article in enumerate(delivery.articles, 1):
        if article.ByteSize() > options.limits.article_bytes:
            limit = options.limits.article_bytes >> 10
            raise TooCostly(f"article {number} is over the limit of {limit} KiB")
        if not request.document:
            _tidy(article)
        article.backfill = request.backfill
        if fault := _fault(article):
            raise UserError(f"article {number} {fault}")
        if not request.document:
            hold_if_noted(article, Dates(options.zone, options.date_order))
    return delivery


def _parse(data: bytes, options: ReadOptions) -> Delivery:
    if len(data) > MAX_DOCUMENT_BYTES:
        raise TooCostly(f"a pushed document may be up to {MAX_DOCUMENT_BYTES >> 20} MiB")
    try:
        document = read_document(data, "the document", options, MAX_ARTICLES)
    except TooManyItems:
        raise TooCostly(_TOO_MANY) from None
    articles, problems = split_problems(document.items)
    if problems:
        # A reader may say that it kept the item, which is not so here.
        raise UserError(str(problems[0]).partition(" (the item is kept")[0])
    if document.feeds:
        raise UserError("the document lists feeds and holds no articles; name it as a feed")
    return Delivery(articles, document.format, pushed=True)


def _fault(article: Article) -> str:
    if article.status not in _STATUSES or article.precision not in _PRECISIONS:
        return "has an unknown status or precision"
    times = (article.published_ms, article.revised_ms, article.embargo_until_ms)
    if not all(time in _TIMES for time in times):
        return "has a time out of range; times are milliseconds since 1970"
    if article.status in WITHDRAWALS:
        return "" if article.id or article.url else "is a kill, and needs the id of what it kills"
    return "" if article.id or article.title or article.body else "has no id, title or body"


def _tidy(article: Article) -> None:
    """Clears what is ours to set, and reads the text as it would be read from a file."""
    article.key, article.replaces = "", False
    del article.aliases[:]
    article.title, article.body = fields.clean_title(article.title), plain_text.prose(article.body)
    article.id, article.source = plain_text.label(article.id), plain_text.label(article.source)
    article.url = fields.web_link(article.url)
    author, image, article.author, article.image_url = article.author, article.image_url, "", ""
    if author or image:
        credits.set_author(article, [author])
        credits.set_image(article, [image], "")
    if not article.prefix:
        article.prefix, article.title = fields.split_prefix(article.title)
    if fields.announces_withdrawal(article.title) or fields.announces_withdrawal(article.body):
        article.advisory = True
