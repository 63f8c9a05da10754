import gzip
import json
import random

import pytest

from newsloom.contracts.articles_pb2 import STATUS_CANCELED, Article
from newsloom.domain.errors import UserError
from newsloom.domain.terms import DIFFERENTIA, text_of
from newsloom.domain.words import Words
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.preprocessor.spelling_cache import SpellingCache

PIECES = [
    *"the of US may United States bin Laden Russia not one March l d s t n a U é İ ß Σ я".split(),
    *"1 2.5 250 ,000 ٣ 中 文 の 한 น ้ ำ ि भ الم كتب ها ﷺ 😀 𠀀 <TWA> < > $ € £ % & ' ’ ʼ".split(),
    *'. , : / - ! " “ — \u0301 \u00ad \u200d \u0640 \x00 \x1b \x1c \x85 \u2028 \n \r \n\n'.split(
        " "
    ),
    *[" "] * 20,
    "x" * 99,
    "://",
]
LANGUAGES = ["", "en", "en", "fr", "de", "ar", "tr", "zh", "ja", "ru", "fi", "ro", "xx", "?"]


def noise(seed, count):
    chance = random.Random(seed)

    def text():
        return "".join(chance.choices(PIECES, k=chance.choice([0, 1, 2, 5, 40])))

    return [
        Article(title=text(), body=text(), language=chance.choice(LANGUAGES)) for _ in range(count)
    ]


@pytest.mark.parametrize("profile", ["default", "porter"])
def test_an_analysis_depends_on_its_article_alone(profile):
    together = Analyzer(profile).analyze(noise(1, 600)).messages()
    forgetful = Analyzer(profile)
    forgetful._spellings = SpellingCache(slots=64)
    alone = [forgetful.analyze([article]).messages()[0] for article in reversed(noise(1, 600))]
    assert together == alone[::-1]


def test_any_text_gives_distinct_terms_spelled_by_whole_characters():
    batch = Analyzer().analyze(noise(2, 1500))
    assert len(batch.terms) > 5000
    for row, article in enumerate(batch.articles):
        terms, text = batch.terms_of(row), text_of(article)
        assert len({0, *terms["id"].tolist()}) == len(terms) + 1
        for start, length in zip(terms["start"].tolist(), terms["length"].tolist(), strict=True):
            assert 0 < len(text[start : start + length].decode().encode()) == length
    batch.terms["flags"] |= DIFFERENTIA
    assert all(phrase.strip() for row in Words(batch).differentia() for phrase in row)


def test_more_distinct_words_than_the_cache_holds():
    analyzer = Analyzer()
    analyzer._spellings = SpellingCache(slots=64)
    batch = analyzer.analyze([Article(body=" ".join(map(str, range(70_000))))])
    assert len(batch.terms) == 70_000


def test_a_kill_has_no_terms():
    batch = Analyzer().analyze([Article(title="Gone", status=STATUS_CANCELED), Article(title="Up")])
    assert batch.bounds.tolist() == [0, 0, 0]
    assert batch.traits["words"].tolist() == [0, 1]


def test_no_articles():
    assert len(Analyzer().analyze([])) == 0


def test_an_unknown_profile_is_refused():
    with pytest.raises(UserError, match="default or paper"):
        Analyzer("fast")


def test_real_text_in_many_languages(shared):
    with gzip.open(shared / "data/wires/many-languages.jsonl.gz") as lines:
        items = [json.loads(line) for line in lines]
    declared = [Article(title=item["title"], language=item["language"]) for item in items]
    forwards = Analyzer().analyze(declared)
    assert (forwards.bounds[1:] > forwards.bounds[:-1]).all()
    assert forwards.messages() == Analyzer().analyze(declared[::-1]).messages()[::-1]
    found = Analyzer().analyze([Article(title=item["title"]) for item in items]).articles
    pairs = [(item["language"], one.language) for item, one in zip(items, found, strict=True)]
    assert all(language == "en" for truth, language in pairs if truth == "en")
    assert sum(truth == language for truth, language in pairs) > 0.88 * len(pairs)


def test_every_use_of_a_term_can_be_listed_in_order():
    articles = [Article(title="Rain"), Article(title="Bank of England acts", body="Banks acted.")]
    batch = Analyzer().analyze(articles, every_use=True)
    text, uses = text_of(articles[1]), batch.terms_of(1)
    words = [text[use["start"] :][: use["length"]].decode() for use in uses]
    assert words == ["Bank", "England", "acts", "Banks", "acted"]
    assert set(uses["id"]) == set(Analyzer().analyze(articles).terms_of(1)["id"])
