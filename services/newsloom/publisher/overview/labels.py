"""The few words that set a strand apart, as its reports spell them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from newsloom.contracts.updates_pb2 import ArticleRecord
from newsloom.domain.jit import compiled_in_place
from newsloom.domain.phrases import lexicon
from newsloom.domain.terms import NUMBER, TERM, text_of
from newsloom.publisher.overview.vectors import Numbers
from newsloom.publisher.overview.vocabulary import Vocabulary

WORDS_TRIED, WORDS_SHOWN = 8, 3
LEAST_USES, LEAST_SCORE, LEAST_SALIENCE = 3, 0.02, 0.35
LEAST_OF_BEST = 0.08  # a word that scores less of the first one's speaks for too few reports
COMMON = 0.1  # a word in this share of the other strands' reports may only come first
REPORTS_READ = 6  # for each word
STEM = 5  # letters, by which "Crimea" and "Crimean" are one word
USUAL = 0.7  # the share of a word's uses that makes a phrase its spelling

_HYPHENED_BEFORE, _HYPHENED_AFTER = re.compile(rb"\b[a-z]+-$"), re.compile(rb"-[a-z]+\b")
_CREDIT = re.compile(rb"(?: -|: |-(?=[A-Z])) ?\S+(?: \S+)?$")  # as in "... shut -Kyodo"


def telling_terms(vocabulary: Vocabulary, members: Numbers, reports: int) -> dict[int, Numbers]:
    """The terms that set the members apart among the first `reports`, with some users of each."""
    inside, overall = vocabulary.uses(members), vocabulary.uses(slice(reports))
    share = inside / max(len(members), 1)
    elsewhere = (overall - inside) / max(reports - len(members), 1)
    scores = (share - elsewhere) * np.sqrt(inside / np.maximum(overall, 1)) * vocabulary.salience
    scores[(inside < min(LEAST_USES, len(members) / 2)) | (share < 2 * elsewhere)] = 0
    scores[vocabulary.salience < LEAST_SALIENCE] = 0
    scores[(elsewhere > COMMON) & (scores < scores.max())] = 0
    words = vocabulary.words[members]
    found = {}
    for word in np.argsort(-scores, kind="stable")[:WORDS_TRIED]:
        if scores[word] > max(LEAST_SCORE, LEAST_OF_BEST * scores.max()):
            users = members[(words == word).any(axis=1)]
            found[int(vocabulary.terms[word])] = users[:: len(users) // (REPORTS_READ + 1) + 1]
    return found


def spelled(uses: dict[int, Sequence[ArticleRecord]]) -> list[str]:
    """Each term, or the phrase that it usually stands in, and no word twice."""
    shown: list[str] = []
    for term, records in uses.items():
        counts = Counter(text for record in records for text in _spellings(term, record))
        if not counts:
            continue
        folded = Counter(text.casefold() for text in counts.elements())
        usual = [
            text
            for text in counts
            if folded[text.casefold()] >= max(LEAST_USES, USUAL * len(records))
        ]
        best = max(
            usual or counts,
            key=lambda text: (bool(usual) and len(_words(text)), _preference(text, counts[text])),
        )
        if names_a_thing(best) and all(_words(best).isdisjoint(_words(other)) for other in shown):
            shown.append(best)
    return shown[:WORDS_SHOWN]


def names_a_thing(text: str) -> bool:
    """Whether any word of it is more than a verb, a unit or a word as vague as "source"."""
    words = [np.frombuffer(word.encode(), np.uint8) for word in text.split()]
    entries = [_entry(lexicon.lexicon(), word) for word in words]
    is_too_short = text.isascii() and len(text) < 3 - text.isupper()
    return not is_too_short and any(
        entry & lexicon.CLASS <= lexicon.NAME and not entry & lexicon.VAGUE for entry in entries
    )


@compiled_in_place
def _entry(table: Any, word: Any) -> int:
    state = lexicon.HASH_START
    for byte in word:
        state = lexicon.hashed(state, byte)
    return lexicon.entry_of(table, state)


def _preference(text: str, uses: int) -> int:
    """Capitals may be only a headline's."""
    return uses * (4 if text.islower() else 1 if text.isupper() else 2)


def _spellings(term: int, record: ArticleRecord) -> list[str]:
    """The term alone, and then with the word before it, after it, or both."""
    text, terms = text_of(record.article), np.frombuffer(record.analysis.terms, TERM)
    terms = terms[(terms["flags"] & NUMBER == 0) | (terms["id"] == term)]
    starts, ends = terms["start"].tolist(), (terms["start"] + terms["length"]).tolist()
    at = int((terms["id"] == term).argmax())
    start, end = starts[at], ends[at]
    credit = _CREDIT.search(record.article.title.encode())
    if credit and credit.start() < start < credit.end():
        return []
    lefts, rights = [start], [end]
    if start - 1 in ends and text[start - 1 : start] == b" ":
        lefts.append(starts[ends.index(start - 1)])
    if end + 1 in starts and text[end : end + 1] == b" ":
        rights.append(ends[starts.index(end + 1)])
    # As in "no-fly" and "run-off". A capital is left out, since it is often a label or a source.
    if before := _HYPHENED_BEFORE.search(text, max(lefts[-1] - 20, 0), lefts[-1]):
        lefts.append(before.start())
    if text[start:end].islower() and (after := _HYPHENED_AFTER.match(text, rights[-1])):
        rights.append(after.end())
    return [text[left:right].decode(errors="replace") for left in lefts for right in rights]


def _words(text: str) -> set[str]:
    return {word[:STEM] for word in re.split(r"[ -]", text.casefold())}
