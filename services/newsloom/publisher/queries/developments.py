"""Which articles take their story further, and in which sentence."""

import re
from itertools import islice

import numpy as np

from newsloom.contracts.updates_pb2 import ArticleRecord
from newsloom.domain.terms import DIFFERENTIA, GENUS, IN_TITLE, NUMBER, TERM, text_of
from newsloom.publisher.archive.rows import ArticleRow
from newsloom.publisher.matching.words import SPACELESS
from newsloom.publisher.queries.sentences import is_whole, sentences

SENTENCES_READ = 40  # of each article; news comes at the top
LONGEST_SENTENCE = 600  # anything longer is a table or a list
TERMS_WEIGHED = 30
DEPTH = 0.3  # what each sentence above costs, since later sentences lean on those before them
BACKGROUND = 0.15  # and each word that the article's parents had
STEM = 5  # letters, by which a term is known in another form

_WORD = re.compile(rf"[{SPACELESS}]|[^\W{SPACELESS}]+")


def is_development(row: ArticleRow, record: ArticleRecord) -> bool:
    """Neither a copy nor routine, and it says something that its thread had not."""
    flags = np.frombuffer(record.analysis.terms, TERM)["flags"]
    return not row.copy_of and not row.routine and bool((flags & DIFFERENTIA).any())


def is_headline_new(record: ArticleRecord) -> bool:
    """It has a figure, or two words, that its thread had not. One word may be only a synonym."""
    flags = np.frombuffer(record.analysis.terms, TERM)["flags"]
    new = flags[flags & (IN_TITLE | DIFFERENTIA) == IN_TITLE | DIFFERENTIA]
    return len(new) > 1 or bool((new & NUMBER).any())


def news_in(record: ArticleRecord) -> str:
    """The whole sentence with the most that is new, or the lead, or the headline."""
    whole = [
        sentence
        for sentence in islice(sentences(record.article.body), SENTENCES_READ)
        if is_whole(sentence) and len(sentence) <= LONGEST_SENTENCE
    ]
    if not whole:
        return record.article.title
    new, old = _spellings(record, DIFFERENTIA), _spellings(record, GENUS)
    if not old:  # it begins a story, so it has no background
        return whole[0]

    def news(place: int) -> float:
        text = _padded(whole[place])
        told = sum(2 if flags & (IN_TITLE | NUMBER) else 1 for word, flags in new if word in text)
        return told / (1 + DEPTH * place + BACKGROUND * sum(word in text for word, _ in old))

    return whole[max(range(len(whole)), key=news)]


def _spellings(record: ArticleRecord, flag: int) -> list[tuple[str, int]]:
    """The heaviest terms with that flag, each as it is sought in `_padded` text, with its flags."""
    terms, text = np.frombuffer(record.analysis.terms, TERM), text_of(record.article)
    terms = terms[terms["flags"] & flag != 0]
    terms = terms[np.argsort(-terms["weight"], kind="stable")[:TERMS_WEIGHED]]
    found = []
    for start, length, flags in terms[["start", "length", "flags"]].tolist():
        word = _padded(text[start : start + length].decode(errors="ignore"))
        found.append((word[: STEM + 1] if word.strip().isalpha() else word, flags))
    return found


def _padded(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "
