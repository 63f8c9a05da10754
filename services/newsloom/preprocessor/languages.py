"""Each language's stemmer, stop words and negations."""

from collections.abc import Callable
from functools import lru_cache

import Stemmer

from newsloom.preprocessor import english

StemWords = Callable[[list[str]], list[str]]

_NLTK_STEMMERS = {
    "da": "danish",
    "de": "german",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
}
# Snowball's C stemmers: for the languages that NLTK lacks, and for English, where they are
# twenty times as fast and spare most runs the import of NLTK.
_C_STEMMERS = {
    "ar": "arabic",  # NLTK's keeps state, so that a stem depends on the words before it
    "ca": "catalan",
    "cs": "czech",
    "el": "greek",
    "en": "english",
    "et": "estonian",
    "eu": "basque",
    "fa": "persian",
    "ga": "irish",
    "hi": "hindi",
    "hy": "armenian",
    "id": "indonesian",
    "lt": "lithuanian",
    "ms": "indonesian",
    "ne": "nepali",
    "pl": "polish",
    "sr": "serbian",
    "ta": "tamil",
    "tr": "turkish",
    "yi": "yiddish",
}
_NEGATIONS = {
    "af": "nie geen nooit",
    "ar": "لا لم لن ليس ليست",
    "be": "не няма ніколі",
    "bg": "не няма никога",
    "ca": "no mai",
    "cs": "ne není nejsou nikdy",
    "da": "ikke ingen intet aldrig",
    "de": "nicht nichts nie niemals kein keine keinem keinen keiner keines",
    "el": "δεν μην όχι ποτέ",
    "en": "not no never nor neither none nobody nothing",
    "es": "no ni nunca jamás ningún ninguna",
    "fa": "نه نیست هرگز هیچ",
    "fi": "ei eivät eikä koskaan",
    "fr": "pas non jamais aucun aucune",
    "he": "לא אין",
    "hi": "नहीं न मत",
    "hr": "ne nije nisu nikad",
    "hu": "nem nincs soha sem",
    "id": "tidak tak bukan belum",
    "it": "non mai nessun nessuna nessuno",
    "ms": "tidak tak bukan belum tiada",
    "nl": "niet geen nooit",
    "no": "ikke ikkje ingen aldri",
    "pl": "nie nigdy",
    "pt": "não nem nunca jamais nenhum nenhuma",
    "ro": "nu niciodată niciun nicio",
    "ru": "не нет ни никогда",
    "sk": "nie nikdy",
    "sv": "inte ej ingen inget inga aldrig",
    "tr": "değil yok asla",
    "uk": "не ні немає ніколи",
    "ur": "نہیں نہ",
    "vi": "không chưa chẳng",
}
# Written without spaces, or inside the word: any pair of letters with one of these is a negation.
NEGATING_LETTERS = {"zh": "不没沒未", "ko": "않못없"}
ELIDING = frozenset({"ca", "fr", "it"})
CAPITALISING_NOUNS = frozenset({"de", "lb"})


def stemmer(language: str) -> StemWords:
    if language in _NLTK_STEMMERS:
        from nltk.stem.snowball import SnowballStemmer

        return _each(SnowballStemmer(_NLTK_STEMMERS[language]).stem)
    if language in _C_STEMMERS:
        stem_words: StemWords = Stemmer.Stemmer(_C_STEMMERS[language], 0).stemWords
        return stem_words
    return list


def porter_stemmer() -> StemWords:
    from nltk.stem.porter import PorterStemmer

    return _each(PorterStemmer().stem)


def _each(stem: Callable[[str], str]) -> StemWords:
    return lambda words: list(map(stem, words))


@lru_cache
def stop_words(language: str) -> frozenset[str]:
    if language == "en":
        return english.STOP_WORDS
    import stopwordsiso

    return frozenset(stopwordsiso.stopwords(language))


def negations(language: str) -> list[str]:
    return _NEGATIONS.get(language, "").split()
