import random

import numpy as np
import pytest

from newsloom.contracts.articles_pb2 import STATUS_CANCELED, Article
from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.errors import UserError
from newsloom.domain.signature import SIGNATURE
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.preprocessor.multilingual import piece_table
from newsloom.preprocessor.multilingual.pieces import Pieces
from newsloom.preprocessor.multilingual.sentence_encoder import PIECES, SentenceEncoder
from tests.multilingual import ROWS, TITLES


@pytest.fixture(params=["default", "multilingual"])
def encode(request):
    if request.param == "default":
        return piece_table.encode
    return request.getfixturevalue("encoder").encode


def sounds(title, language):
    batch = Analyzer().analyze([Article(title=title, language=language)])
    return set(batch.signatures["sounds"][0].tolist()) - {0}


@pytest.mark.parametrize(
    ("english", "other", "language"),
    [
        ("Sunak", "Сунаком", "ru"),
        ("Sunak", "سوناك", "ar"),
        ("Sunak", "सुनक", "hi"),
        ("Gorbachev", "Gorbatschow", "de"),
        ("Alexander", "Αλέξανδρος", "el"),
        ("Kathmandu", "Katmandú", "es"),
        ("1,250", "1 250", "fr"),
        ("43", "٤٣", "ar"),
    ],
)
def test_a_name_or_number_has_a_key_in_common_across_scripts(english, other, language):
    assert sounds(english, "en") & sounds(other, language)
    assert not sounds("Merkel 17", "en") & sounds(other, language)


def test_a_translation_is_nearer_than_another_story(encode):
    vectors = dict(zip(TITLES, encode(list(TITLES.values())).astype(int), strict=True))
    english = [name for name in vectors if name.endswith("-en")]
    for name in ("quake-fr", "quake-de", "quake-ru", "vote-ru", "crash-es"):
        assert max(english, key=lambda other: vectors[other] @ vectors[name]) == name[:-2] + "en"


def test_a_vector_does_not_depend_on_its_batch(encode):
    rng = random.Random(0)
    junk = ["".join(map(chr, rng.choices(range(1, 0xD000), k=size))) for size in (0, 1, 9, 300)]
    texts = [*TITLES.values(), *junk]
    together = encode(texts)
    assert np.array_equal(together, encode(texts[::-1])[::-1])
    assert np.array_equal(together[3], encode(texts[3:4])[0])


def test_signatures_survive_packing_and_english_has_a_short_one():
    articles = [Article(title=row["title"], language=row["language"]) for row in ROWS]
    batch = Analyzer().analyze(articles)
    analyses = [one.analysis for one in batch.messages()]
    assert AnalyzedBatch.of(articles, analyses).signatures.tobytes() == batch.signatures.tobytes()
    assert len(analyses[0].signature) < 30 < len(analyses[1].signature)


@pytest.mark.parametrize("signature", [b"\xff\xff", b"\0\0\7", b"\1" * (SIGNATURE.itemsize + 1)])
def test_a_malformed_signature_is_refused(signature):
    analysis = Analyzer().analyze([Article(title="Rivers rise")]).analysis(0)
    analysis.signature = signature
    with pytest.raises(ValueError, match="malformed"):
        AnalyzedBatch.of([], [analysis])


def test_a_kill_has_nothing_of_its_words(encode):
    kill = Article(title=TITLES["quake-fr"], language="fr", status=STATUS_CANCELED)
    (signature,) = Analyzer(encode=encode).analyze([kill]).signatures
    assert not signature["vector"].any() and not signature["sounds"].any()


def test_a_folder_without_the_whole_model_is_refused(encoder, tmp_path):
    (tmp_path / PIECES).write_bytes(b"cut short")
    with pytest.raises(UserError, match=f"not the whole {PIECES}"):
        SentenceEncoder(tmp_path)


def test_a_few_texts_are_cut_as_the_whole_model_cuts_them(monkeypatch):
    chance = random.Random(0)
    texts = [
        "",
        "<s> ▁a▁▁b ﬁ ①",
        "Producción de OPEP habría caído",
        "Сунак подал в отставку",
        "首相が辞任",
    ]
    letters = [*"      ", *map(chr, range(33, 0x1000, 7)), "\U000e0001"]
    texts += ["".join(chance.choices(letters, k=30)) for _ in range(50)]
    few = [Pieces().ids_of([text])[0] for text in texts[:5]] + Pieces().ids_of(texts[5:])
    monkeypatch.setattr("newsloom.preprocessor.multilingual.pieces.FEW_CHARACTERS", 0)
    assert few == Pieces().ids_of(texts)
