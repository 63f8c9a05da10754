"""Getting the text of items for which a feed gives only a summary."""

import asyncio
import re
from collections import defaultdict

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.errors import Problem
from newsloom.domain.withdrawal import WITHDRAWALS
from newsloom.gatherer.admission.delivery import Arrival
from newsloom.gatherer.admission.group_commit import GroupCommit
from newsloom.gatherer.formats import Document
from newsloom.gatherer.http.client import FetchError
from newsloom.gatherer.http.page_scraper import Page
from newsloom.gatherer.sources.environment import SourceEnvironment
from newsloom.gatherer.sources.feed_list import Listed

# After this long on one poll's pages, the rest go on as summaries rather than be late.
FULL_TEXT_SECONDS = 120
_AT_ONCE = 4
# The starts of longer words, or pairs of characters in scripts that are written without spaces.
_TERM = re.compile(r"(?=([\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]{2}))|\b(\w{4,5})")
_LEAST_SHARED = 0.2
# What consent, sign-in, paywall and error pages speak of.
_NOTICE = re.compile(
    r"cookie|consent|privac|datenschutz|zustimm|subscri|suscri|abonn|abbona|assina|paywall|premium"
    r"|sign[ -]?(?:in|up)\b|log[ -]?(?:in|on)\b|anmeld|connectez|regist|password|javascript|browser"
    r"|captcha|robot|ad[ -]?block|copyright|rights reserved|not available|unavailable|not found"
    r"|continue reading|подпис|войдите|ログイン|会員|登录|订阅|로그인|اشتر"
)
_WORDS_FOR_EACH_MENTION = 100


def is_the_story(page: Page, article: Article) -> bool:
    """Whether the text has the item's words or, short of that, is no notice and has its title."""
    # A notice may stand under the article's own headline.
    text = page.text.replace(article.title, " ") if article.title else page.text
    title, summary, terms = map(_terms, (article.title, article.body, text))
    parts = list(filter(None, (title, summary)))
    if not parts or any(len(part & terms) > _LEAST_SHARED * len(part) + 0.5 for part in parts):
        return True
    mentions = len(_NOTICE.findall(text.casefold()))
    has_title = len(title & _terms(page.heading)) > len(title) / 2
    return has_title and mentions * _WORDS_FOR_EACH_MENTION < len(text.split())


def _terms(text: str) -> set[str]:
    return {pair or word for pair, word in _TERM.findall(text.casefold())}


async def take_with_full_text(
    arrivals: list[Arrival],
    document: Document,
    listed: Listed,
    committer: GroupCommit,
    environment: SourceEnvironment,
) -> list[Problem]:
    """Takes a poll's articles in order, a few at a time as their pages come."""
    feed, origin = listed.settings.feed, listed.origin()
    deadline = asyncio.get_running_loop().time() + FULL_TEXT_SECONDS
    problems: list[Problem] = []
    titles_by_text: defaultdict[str, set[str]] = defaultdict(set)

    async def fetch(article: Article) -> Page:
        try:
            async with asyncio.timeout_at(deadline):
                return await environment.pages.page(article.url, origin)
        except (FetchError, TimeoutError) as error:
            keep_summary(str(error) or f"the feed's pages took over {FULL_TEXT_SECONDS} s")
            return Page()

    def keep_summary(cause: str) -> None:
        problems.append(Problem(feed, None, f"an item is kept as a summary: {cause}"))

    def body_for(article: Article, page: Page) -> str:
        if len(page.text) <= len(article.body):
            return article.body
        if len(titles_by_text[page.text]) > 1 or not is_the_story(page, article):
            keep_summary("its page has other text, such as a consent or sign-in notice")
            return article.body
        return page.text

    summaries = [
        (article, delivery)
        for article, delivery in arrivals
        if article.url in document.summaries and article.status not in WITHDRAWALS
    ]
    wanted = {id(article) for article, _ in await environment.work(committer.unknown, summaries)}
    start, fetching = 0, []
    for end, (article, _) in enumerate(arrivals, 1):
        if id(article) in wanted:
            fetching.append(article)
        if len(fetching) == _AT_ONCE or end == len(arrivals):
            pages = list(zip(fetching, await asyncio.gather(*map(fetch, fetching)), strict=True))
            for article, page in pages:
                titles_by_text[page.text].add(article.title)
            texts = [(article, body_for(article, page)) for article, page in pages]
            await environment.work(committer.take, arrivals[start:end], texts)
            start, fetching = end, []
    return problems
