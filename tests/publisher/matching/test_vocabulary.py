import random

import numpy as np

from newsloom.contracts.updates_pb2 import ArticleRecord
from newsloom.publisher.matching import vocabulary
from newsloom.publisher.matching.article_words import _read
from newsloom.publisher.matching.tagging import END
from newsloom.publisher.matching.vocabulary import Vocabulary, hashed
from newsloom.publisher.matching.words import words_of

CHARACTERS = "aAbBsS12  ..--,'\n\0é\u0301ȺİßΣ東ก\ue000。—\xa0भू😀"


def records(count):
    chance = random.Random(19)

    def text():
        return "".join(chance.choices(CHARACTERS, k=chance.randrange(30)))

    return [ArticleRecord(article={"title": text(), "body": text()}) for _ in range(count)]


def test_any_text_has_the_words_that_the_search_index_finds():
    some = records(2_000)
    for record, words in zip(some, _read(some, Vocabulary()), strict=True):
        sections = [words_of(record.article.title), words_of(record.article.body)]
        stems = [[*hashed(word.stem for word in each), END] for each in sections]
        assert np.frombuffer(words.stems, np.int64).tolist() == stems[0] + stems[1], record


def test_an_article_reads_alike_whatever_came_with_it_or_before_it(monkeypatch):
    some = records(300)
    together = _read(some, Vocabulary())
    monkeypatch.setattr(vocabulary, "WORDS", 16)  # so that it fills, and outgrows itself
    small = Vocabulary()
    assert _read(some, small) == together
    assert [_read([record], small)[0] for record in some] == together
