"""Normalising field values, whatever the format: links, language, status, titles, JSON values."""

import re
import unicodedata
from functools import lru_cache
from typing import Any
from urllib.parse import urljoin, urlsplit

from newsloom.contracts.articles_pb2 import STATUS_CANCELED, STATUS_USABLE, STATUS_WITHHELD, Article
from newsloom.domain.withdrawal import WITHDRAWALS
from newsloom.gatherer.formats.common.plain_text import composed, label, prose

STATUSES = {
    "usable": STATUS_USABLE,
    **dict.fromkeys(
        "withheld retracted recalled spiked unpublished deleted removed".split(), STATUS_WITHHELD
    ),
    **dict.fromkeys(("trash", "draft", "private"), STATUS_WITHHELD),
    **dict.fromkeys(("canceled", "cancelled", "killed", "kill", "withdrawn"), STATUS_CANCELED),
}
EMBARGOED = re.compile(
    r"(?:under.)?embargo.*|held|(?:on.)?hold(?:.?for.?release)?|hfr|scheduled|future"
)
NOTHING = frozenset({"", "null", "none", "nan", "nat", "n/a", "na", "-"})
NO = NOTHING | {"false", "no", "n", "f", "0", "0.0", "falsch", "nein", "faux", "non"}

_OTHER_SPELLINGS = {
    "ar": "ara arabic",
    "da": "dan danish",
    "de": "deu ger german deutsch",
    "en": "eng english",
    "es": "spa spanish",
    "fi": "fin finnish",
    "fr": "fra fre french",
    "it": "ita italian",
    "ja": "jpn jp japanese",
    "ko": "kor korean",
    "nl": "nld dut dutch",
    "no": "nor norwegian",
    "pt": "por portuguese",
    "ru": "rus russian",
    "sv": "swe swedish",
    "zh": "zho chi chinese",
}
_LANGUAGES = {name: code for code, names in _OTHER_SPELLINGS.items() for name in names.split()}
_LANGUAGE = re.compile(r"[a-z]{2,3}")
# Of what a feed says once and every item then takes: its name, and the base of its links.
LONGEST_SHARED = 500
_USUAL_LINK = re.compile(r"https?://([a-z0-9.-]+)(?=[/?#]|$)")

_MARKER = (
    r"(?:UPDATED?|UDPATE|WRAPUP|CORRECTED|CORRECTION|REFILE[DS]?|RPT|REPEAT)"
    r"(?: ?\d{1,2})?(?: ?\(OFFICIAL\)| FROM SOURCE)?"
)
_MARKERS = re.compile(_MARKER)
_PREFIX = re.compile(rf"(?:{_MARKER} ?[-:–] ?|(?:CORRECTED|REFILE|RPT) (?={_MARKER}[-:])){{1,6}}")

_PIECE = r"(?:story|stories|article|alerts?|item|headlined?|analysis|(?:news|press) release)"
_WITHDRAWAL = re.compile(
    rf"""^\W{{0,3}}(?:advisory|notice\ to\ editors)\ ?[-:–].{{0,200}}\bwithdrawn\b
    | ^\W{{0,3}}(?:(?:story|bulletin|mandatory)\ kill|kill\ (?:advisory|notice|bulletin|kill))\b
    | \b{_PIECE}\ withdrawn\b
    | \b{_PIECE}\b.{{0,250}}\b(?:is|are|been|being)\ (?:wrong\ and\ (?:is\ )?)?withdrawn\b
    | \b(?:withdrawn|withdraws|withdrawing|please\ (?:kill|disregard))
      \ (?:its|the|this|our)\ (?:\S+\ ){{0,3}}{_PIECE}\b""",
    re.IGNORECASE | re.VERBOSE,
)
_KILL = re.compile(r"kill\b").search
# A notice is a few lines. A longer text that tells of a withdrawal is news about one.
LONGEST_NOTICE = 700

Object = dict[str, Any]

# Where formats put the text of a value that has attributes too.
_TEXT_KEYS = ("name", "value", "rendered", "main", "text", "title", "term", "$date", "$oid")


def web_link(link: str, base: str = "") -> str:
    """An absolute http or https address, or nothing."""
    link = label(link)
    if not link or _USUAL_LINK.match(link):
        return link
    try:
        link = urljoin(label(base[:LONGEST_SHARED]), link)
        parts = urlsplit(link)
    except ValueError:
        return ""
    return link if parts.scheme in ("http", "https") and parts.hostname else ""


def host_of(link: str) -> str:
    found = _USUAL_LINK.match(link)
    return found[1] if found else ""


@lru_cache(maxsize=256)
def language_code(tag: str) -> str:
    """The language alone: "en" for "en_GB", "eng" and "English"."""
    primary = re.split(r"[-_,; ]", tag.strip().lower(), maxsplit=1)[0]
    code = _LANGUAGES.get(primary, primary)
    return code if _LANGUAGE.fullmatch(code) and code not in ("und", "nan") else ""


def keyword(value: str) -> str:
    """A controlled value without its scheme or case: "usable" for "stat:usable" and "Usable"."""
    value = unicodedata.normalize("NFKC", value.strip()[:200]).strip(" \t\r\n.").lower()
    return value.rpartition(":")[2].rpartition("/")[2]


def is_kill(article: Article) -> bool:
    return article.status in WITHDRAWALS


def clean_title(title: str) -> str:
    if "<" in title or "&" in title:
        title = prose(title)
    return label(title if title.isascii() else composed(title))


def split_prefix(title: str) -> tuple[str, str]:
    """ "CORRECTED-UPDATE 2-Oil falls" gives "CORRECTED-UPDATE 2" and "Oil falls"."""
    found = _PREFIX.match(title)
    if not found or found.end() == len(title):
        return "", title
    return "-".join(_MARKERS.findall(found[0])).replace("UDPATE", "UPDATE"), title[found.end() :]


def headline(article: Article) -> str:
    """The title as the wire shows it."""
    return f"{article.prefix}-{article.title}" if article.prefix else article.title


def announces_withdrawal(text: str) -> bool:
    if len(text) > LONGEST_NOTICE:
        return False
    lower = text.lower()
    return may_withdraw(lower) and _WITHDRAWAL.search(" ".join(lower.split())) is not None


def may_withdraw(lower: str) -> bool:
    """A quick test of a text in lower case. Many a headline has "kills" or "killed"."""
    return "withdraw" in lower or "disregard" in lower or ("kill" in lower and bool(_KILL(lower)))


def string(value: Any) -> str:
    if type(value) is str:
        return value
    if isinstance(value, list):
        return "\n\n".join(item for item in value if isinstance(item, str))
    if isinstance(value, dict):
        return next((value[key] for key in _TEXT_KEYS if isinstance(value.get(key), str)), "")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def strings(value: Any) -> list[str]:
    return [
        text for item in (value if isinstance(value, list) else [value]) if (text := string(item))
    ]


def first(record: Object, *keys: str) -> str:
    return next((text for key in keys if (text := string(record.get(key)))), "")


def child(record: Object, key: str) -> Object:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def children(record: Object, key: str) -> list[Object]:
    value = record.get(key)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
