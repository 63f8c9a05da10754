"""What goes in the search index, and how people's words become a query of it."""

import re

import xxhash

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.errors import UserError

MAX_QUERY_CHARACTERS = 500
MAX_QUERY_WORDS = 64
# As the `search` table was made with.
TOKENIZER = ("porter", "unicode61", "remove_diacritics", "2", "categories", "L* N* Co M*")

# Thai, Lao, Burmese, Khmer, Chinese, Japanese and Korean, where spaces do not end words.
# Each character is a token, and a word is sought as a phrase of them.
SPACELESS = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U0003ffff"
)
_SPACELESS = re.compile(f"[{SPACELESS}]+")
_TERM = re.compile(r'["“”„«»]([^"“”„«»]*)["“”„«»]?|([^\s"“”„«»]+)')
_WORDLIKE = re.compile(r"[^\W_]+")
_URL_NOISE = re.compile(
    r"^https?://(www\.)?|#.*|(?<=[?&])(utm_\w+|fbclid|gclid)=[^&#]*&?", re.IGNORECASE
)


def columns(article: Article) -> tuple[str, str, str]:
    """Title, body and facets. A deletion must give the index the very same."""
    facets = [facet("category", category.casefold()) for category in article.categories]
    if source := article.source:
        facets.append(facet("source", source.casefold()))
    if language := article.language.casefold():
        # So that "en" finds "en-GB" too.
        tags = dict.fromkeys((language, language.partition("-")[0]))
        facets += [facet("language", tag) for tag in tags]
    if source_id := article.id:
        facets.append(facet("id", source_id))
    if url := article.url:
        facets.append(facet("url", bare_url(url)))
    if article.advisory:
        facets.append(facet("advisory"))
    return spaced(article.title), spaced(article.body), " ".join(facets)


def facet(kind: str, value: str = "") -> str:
    """One token that no text holds, and that ends in a digit so that the stemmer leaves it."""
    return xxhash.xxh3_64_hexdigest(f"{kind} {value}".encode()) + "0"


def bare_url(url: str) -> str:
    return _URL_NOISE.sub("", url.strip()).rstrip("?&").rstrip("/")


def phrases(query: str) -> list[str]:
    """Each word or quoted phrase as an FTS5 string, in which nothing is an operator."""
    if len(query) > MAX_QUERY_CHARACTERS:
        raise UserError(f"a search is at most {MAX_QUERY_CHARACTERS} characters long")
    terms = [quoted or bare for quoted, bare in _TERM.findall(query.replace("\0", " "))]
    found = [f'"{spaced(term)}"' for term in terms if _WORDLIKE.search(term)]
    if query.strip() and not found:
        raise UserError("a search needs a letter or a digit")
    if len(_WORDLIKE.findall(" ".join(found))) > MAX_QUERY_WORDS:
        raise UserError(f"a search has at most {MAX_QUERY_WORDS} words")
    return found


def spaced(text: str) -> str:
    return text if text.isascii() else _SPACELESS.sub(lambda run: f" {' '.join(run[0])} ", text)
