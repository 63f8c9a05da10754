"""Completing half-typed words from the articles that they would be sought in."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.batch import Analyze
from newsloom.lattice.index.reader import ChannelReader
from newsloom.lattice.index.selection import Selection
from newsloom.lattice.ragged import Longs

SEARCHED = 50_000_000  # bytes of the newest articles, in which the letters are looked for
READ = 200  # the newest of those that have them
AMONG = 5_000  # the newest with an earlier word, in which the last is looked for
WEIGHED = 100  # completions
NAME_WORDS = 3  # that may follow the one being typed
_REST_OF_WORD = r"(?:[^\W_]|[-&](?=[^\W\d_]))*"
_NEXT_WORD = re.compile(rf" (?:of )?([^\W\d_]{_REST_OF_WORD})")


def suggestions(selection: Selection, analyze: Analyze, typed: str) -> list[str]:
    """Completes all that was typed, as a name; failing that, its last word, from the articles that
    have the longest of the others."""
    reader, places = selection.reader, selection.places(every_seed=True)
    if not (words := typed.replace('"', " ").split()):
        return []
    if (found := _completing(reader, analyze, places, words)) or len(words) == 1:
        return found
    longest = max(words[:-1], key=len)
    having = _having(reader, places, longest, AMONG)
    last = _completing(reader, analyze, having[::-1], words[-1:])
    return [" ".join([*words[:-1], word]) for word in last]


def _completing(
    reader: ChannelReader, analyze: Analyze, places: Longs, words: list[str]
) -> list[str]:
    """Words and names that begin so: the most widely used first, and one of each term."""
    begun = re.compile(r"(?<![^\W_])" + r"\s+".join(map(re.escape, words)) + _REST_OF_WORD, re.I)
    uses: Counter[str] = Counter()
    languages = {}
    for article in reader.texts(_having(reader, places, " ".join(words), READ)):
        own = dict.fromkeys(_endings(begun, f"{article.title}\n\n{article.body}"))
        uses.update(own.keys())
        languages.update(dict.fromkeys(own, article.language))
    # A longer name that one article alone has is more likely a headline's capitals.
    fit = [text for text in uses if uses[text] > 1 or len(text.split()) == len(words)]
    fit = [text for text in fit if not text.endswith(" of")]
    fit = sorted(fit, key=lambda text: (text.isupper() and len(text) > 6, -uses[text], text))[
        :WEIGHED
    ]
    batch = analyze([Article(body=f"a {text}", language=languages[text]) for text in fit])
    distinct = {b"": ""}  # stop words have no terms
    for row, text in enumerate(fit):
        distinct.setdefault(batch.terms_of(row)["id"].tobytes(), text)
    return list(distinct.values())[1:]


def _having(reader: ChannelReader, places: Longs, typed: str, limit: int) -> Longs:
    sizes = [article.ByteSize() for article in reader.texts(places[:: 1 + len(places) // READ])]
    places = places[: SEARCHED * len(sizes) // (1 + sum(sizes))]
    forms = {typed} if typed.isascii() else {typed, typed.lower(), typed.title()}
    return np.unique(np.concatenate([reader.containing(places, form, limit) for form in forms]))


def _endings(begun: re.Pattern[str], text: str) -> Iterator[str]:
    for match in begun.finditer(text):
        yield (found := " ".join(match[0].split()))
        end = match.end()
        for _ in range(NAME_WORDS if found[0].isupper() else 0):
            following = _NEXT_WORD.match(text, end)
            if not (following and following[1][0].isupper()):
                break
            yield (found := found + following[0])
            end = following.end()
