"""What goes in the search index, and how a query is put to it."""

import re
from functools import lru_cache

import xxhash

from newsloom.contracts.articles_pb2 import Article
from newsloom.publisher.matching.article_words import ArticleWords
from newsloom.publisher.matching.query import And, Not, Or, Phrase, Query, only_excludes
from newsloom.publisher.matching.words import spaced

_URL_NOISE = re.compile(
    r"^https?://(www\.)?|#.*|(?<=[?&])(utm_\w+|fbclid|gclid)=[^&#]*&?", re.IGNORECASE
)


def columns(article: Article, words: ArticleWords) -> tuple[str, str, bytes]:
    """Title, body and facets. A deletion must give the index the very same."""
    facets = [facet("category", category.casefold()) for category in article.categories[:]]
    facets.append(_origin_facets(article.source, article.language))
    if source_id := article.id:
        facets.append(facet("id", source_id))
    if url := article.url:
        facets.append(facet("url", bare_url(url)))
    if article.advisory:
        facets.append(facet("advisory"))
    return spaced(article.title), spaced(article.body), " ".join(facets).encode() + words.tags


@lru_cache(1024)
def _origin_facets(source: str, language: str) -> str:
    language = language.casefold()
    # So that "en" finds "en-GB" too.
    tags = dict.fromkeys((language, language.partition("-")[0])) if language else ()
    facets = [facet("source", source.casefold())] if source else []
    return " ".join(facets + [facet("language", tag) for tag in tags])


def facet(kind: str, value: str = "") -> str:
    """One token that no text holds, and that ends in a digit so that the stemmer leaves it."""
    return xxhash.xxh3_64_hexdigest(f"{kind} {value}".encode()) + "0"


def bare_url(url: str) -> str:
    return _URL_NOISE.sub("", url.strip()).rstrip("?&").rstrip("/")


def expression(query: Query) -> str:
    """In FTS5's syntax, where all that was typed stands inside strings."""
    match query:
        case Phrase(terms):
            found = '"{}"'.format(" ".join(term.written for term in terms))
            for term in dict.fromkeys(terms):
                tags = " OR ".join(f'"{tag}"' for tag in term.tags)
                found += (
                    f' NOT ("{term.veto}" NOT ({tags}))' if term.any_ending else f" AND ({tags})"
                )
            return f"({found})"
        case Not(part):
            return expression(part)
        case And(parts) | Or(parts):
            # FTS5's NOT only takes one set from another. So a part that only excludes is written
            # as what it leaves out, and De Morgan's laws carry that up to an AND.
            kept = [expression(part) for part in parts if not only_excludes(part)]
            excluded = [expression(part) for part in parts if only_excludes(part)]
            every, some = (kept, excluded) if isinstance(query, And) else (excluded, kept)
            if not every:
                return f"({' OR '.join(some)})"
            return "({})".format(" NOT ".join([f"({' AND '.join(every)})", *some]))
