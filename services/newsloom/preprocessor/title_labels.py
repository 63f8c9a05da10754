"""The outlet's name and the section labels that a site adds before or after a headline."""

import re
from functools import lru_cache

from newsloom.contracts.articles_pb2 import Article

# " - ", " -- ", a bar or "::" with any spaces, ": ", and brackets. It opens with one set of
# characters, which `re` searches for far faster than for alternatives.
_SEPARATOR = re.compile(
    r"""([ |｜:\[\])](?:
        (?<=\ )(?:[-–—·•»›/~]\ | --\ | (?:[|｜]|::)\ ? | [(\[])
        | (?<=[|｜\]])\ ? | (?<=:)(?::\ ?|\ ) | (?<=^\[) | (?<=\))$
    ))""",
    re.VERBOSE,
)
_MAY_BE_PARTED = re.compile(r"[-–—·•»›/~:|｜\])](?:[ :]|(?<=[|｜\])]))").search
_DASHES = frozenset({"-", "–", "—", "--", "/"})
_BARS = frozenset({"|", "｜", "::", "·", "•", "»", "›"})
_WORD = re.compile(r"[^\W_]+")
_DOMAIN = re.compile(r"(?:[\w-]+\.)*?([\w-]+)(?:\.(?:com?|org|net|gov|ac))?\.[a-z]{2,}")
_EDITION = re.compile(r" \(| [-–—|:] |: ")  # "CNN (Web News)", "Harbour Post - Sport"
_LONGEST_TITLE = 400
_MOST_OUTLET_WORDS, _MOST_SECTION_WORDS = 6, 3

_SECTIONS = frozenset(
    """
    analysis and arts blog blogs breaking business column columnists columns comment commentary
    community crime culture economy editorial editorials education entertainment environment
    exclusive features finance health international latest letters life lifestyle live local
    markets money nation national news opinion opinions perspective photos podcast politics
    regional science sport sports stories tech technology top travel video weather world
    actualités deportes economía kommentar meinung nachrichten noticias opinión opinião política
    politik politique wirtschaft économie
    """.split()
)
_PAPERS = frozenset(
    """
    advertiser chronicle courier dispatch examiner gazette guardian herald inquirer journal ledger
    news observer post telegraph times tribune zeitung
    """.split()
)
_CLUBS = frozenset(
    "afc albion athletic cf city club county fc rovers sc sv town united wanderers".split()
)


def without_labels(article: Article) -> bytes:
    """The title, with its labels blanked byte for byte so that terms still point into it."""
    title = article.title
    if len(title) > _LONGEST_TITLE or not _MAY_BE_PARTED(title):
        return title.encode()
    pieces = _SEPARATOR.split(title)
    parts = pieces[::2]
    outlet = _outlet_keys(article.source, "".join(article.url.split("/", 3)[2:3]))
    for part in parts:
        if part and part.count(" ") < _MOST_OUTLET_WORDS and _may_be_label(part, outlet):
            break
    else:
        return title.encode()
    first, last = _headline(parts, [gap.strip() for gap in pieces[1::2]], outlet, article)
    before, kept = "".join(pieces[: 2 * first]), "".join(pieces[2 * first : 2 * last + 1])
    return (b" " * len(before.encode()) + kept.encode()).ljust(len(title.encode()))


@lru_cache(maxsize=4096)
def _may_be_label(part: str, outlet: frozenset[str]) -> bool:
    is_section = _SECTIONS.issuperset(_WORD.findall(part.casefold()))
    return is_section or _is_paper(part) or not outlet.isdisjoint(_keys(part))


def _headline(
    parts: list[str], gaps: list[str], outlet: frozenset[str], article: Article
) -> tuple[int, int]:
    """The first and last of the parts that are the headline itself."""
    words = [_WORD.findall(part.casefold()) for part in parts]
    own = [not outlet.isdisjoint(_keys(part)) for part in parts]
    labels = [own[at] or _SECTIONS.issuperset(words[at]) for at in range(len(parts))]
    if all(labels):
        return 0, len(parts) - 1
    # Where all are as short as a section's name, the headline is the one before the outlet.
    sizes = [len(part) - _MOST_SECTION_WORDS for part in words]
    main = max(
        range(len(parts)),
        key=lambda at: (not labels[at], max(sizes[at], 0), any(own[at:]), sizes[at]),
    )
    for at in range(main + 1, len(parts)):
        if gaps[at - 1] in _DASHES and _is_fixture(parts[at - 1], words[at]):
            own[at] = labels[at] = False
        elif gaps[at - 1] != ":" and _is_paper(parts[at]):
            own[at] = labels[at] = True
        elif gaps[at - 1] == ":" and not labels[at - 1]:
            labels[at] = own[at]
    if any(own):
        for at, part in enumerate(parts):
            if at != main and len(words[at]) <= _MOST_SECTION_WORDS:
                gap, inner = (gaps[at], own[at:main]) if at < main else (gaps[at - 1], own[main:at])
                is_filed_under = at > main and part in article.categories
                labels[at] |= any(inner) or gap in _BARS or is_filed_under
    kept = [at for at, is_label in enumerate(labels) if not is_label]
    return kept[0], kept[-1]


def _is_fixture(before: str, after: list[str]) -> bool:
    """Whether a dash stands between two teams, of which the second may run the site."""
    home = before.split()
    if not home or not _PAPERS.isdisjoint(after) or _SECTIONS.issuperset(after):
        return False
    if not _CLUBS.isdisjoint(after):
        return not home[-1][0].islower()
    return len(home) <= 2 and not any(word[0].islower() for word in home)


def _is_paper(part: str) -> bool:
    """An aggregator's titles close with outlets other than the article's source."""
    words = part.split()
    is_name = 1 < len(words) <= _MOST_OUTLET_WORDS and all(word[0].isupper() for word in words)
    return is_name and words[-1] != "News" and words[-1].casefold() in _PAPERS


@lru_cache(maxsize=4096)
def _outlet_keys(source: str, host: str) -> frozenset[str]:
    return _keys(source) | _keys(_EDITION.split(source)[0]) | _keys(host)


@lru_cache(maxsize=4096)
def _keys(name: str) -> frozenset[str]:
    """Spellings that two names of one outlet share: "The New York Times" and "nytimes.com"."""
    name = name.strip().casefold()
    if len(name) > _LONGEST_TITLE // 4:
        return frozenset()
    domain = _DOMAIN.fullmatch(name)
    words = _WORD.findall(domain[1] if domain else name)
    if not 0 < len(words) <= _MOST_OUTLET_WORDS:
        return frozenset()
    spellings = [words]
    if len(words) > 1 and words[-1] in ("news", "online", "sport"):
        spellings.append(words[:-1])
    if len(words) > 2 and words[-1] in _PAPERS:
        spellings.append([word[0] for word in words[words[0] == "the" : -1]] + words[-1:])
    return frozenset("".join(spelling).removeprefix("the") for spelling in spellings) - {""}
