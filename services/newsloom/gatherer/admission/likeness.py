"""Compares the words of two items by hashes and MinHash sketches, so that none need be kept."""

import re
import string
import struct
from collections.abc import Iterable
from zlib import crc32

from xxhash import xxh3_64_intdigest

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.identities_pb2 import Identity

_SIZE = 48
_CHARACTERS = 3000
_PUNCTUATION = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_LOWER_CASE = bytes(range(256)).lower()
_LAYOUT = (string.punctuation + string.whitespace).encode()
# Thai to Myanmar, Khmer, kana and ideographs: scripts with no spaces between words.
_UNSPACED = re.compile("(?=([\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]{2}))")
# A note that opens a headline, whose capitals and figures name no subject.
_EMBARGO_NOTE = re.compile(r"^\W?(?:embargo|sperrfrist).{0,60}?(?:[:)\]]| [-–—]) ", re.IGNORECASE)
# A body shorter than this, in bytes, may well be the same in two stories.
SHORTEST_TELLING_BODY = 80


def fingerprints(article: Article) -> tuple[int, int]:
    """Hashes of all the words, and of the body's alone, whatever the spacing and punctuation."""
    body = article.body.encode().translate(_LOWER_CASE, _LAYOUT)
    title = article.title.encode().translate(_LOWER_CASE, _LAYOUT)
    of_body = xxh3_64_intdigest(body) if body else 0
    return xxh3_64_intdigest(title, of_body) if title or body else 0, of_body


def add_sketches(identity: Identity, article: Article) -> Identity:
    if identity.text and not identity.words:
        title = _words(article.title)
        identity.words, identity.body = fingerprints(article)
        identity.title_sketch = _sketch(_telling(title))
        identity.body_sketch = _sketch(_telling(_words(article.body)))
        identity.title_words = _sketch(title) if article.url else b""
    return identity


def same_body(new: Identity, old: Identity) -> bool:
    # A record of the first release has only the sketch.
    return new.body == old.body if old.body else new.body_sketch == old.body_sketch != b""


def nearly_the_same(new: Identity, old: Identity) -> bool:
    if (new.body_sketch or old.body_sketch) and not old.trimmed:
        # A shared footer or stock summary is not enough when the headlines have nothing alike.
        needed = 0.7 if _overlap(new.title_sketch, old.title_sketch) > 0 else 0.9
        return _resemblance(new.body_sketch, old.body_sketch) >= needed
    return _resemblance(new.title_sketch, old.title_sketch) >= 0.5


def akin(new: Identity, old: Identity) -> bool:
    """Whether the headlines, or the bodies, share most of the shorter one's words."""
    return _titles_akin(new, old) or _overlap(new.body_sketch, old.body_sketch) > 0.5


def related(new: Identity, old: Identity) -> bool:
    """The same, but a headline counts only where there is no body: it may be a standing one."""
    if new.body_sketch and old.body_sketch:
        return _overlap(new.body_sketch, old.body_sketch) > 0.5
    return _titles_akin(new, old)


def repeats(new: Identity, old: Identity) -> bool:
    """Whether most of `new`'s words were in `old`: in the bodies, or with none, the headlines."""
    ours, theirs = _samples(new.body_sketch, old.body_sketch)
    return len(ours & theirs) > len(ours) / 2 if ours and theirs else _titles_akin(new, old)


def swaps_subject(article: Article, new: Identity, old: Identity) -> bool:
    """Whether a name or number has replaced a word, as "Bolt shares rise" after "Acme ..."."""
    before = _hashes(old.title_words or old.title_sketch)
    headline = _EMBARGO_NOTE.sub("", article.title).split()
    names = _words(" ".join(word for word in headline if not word.islower()))
    if same_body(new, old):
        names -= _words(article.body)  # the story was about them all along
    lost = before.difference(map(crc32, _words(article.title)))
    return bool(lost and set(map(crc32, names)) - before)


def is_retitled(article: Article, new: Identity, old: Identity) -> bool:
    """Given that `old` has had this body: whether it is the story's own, and no stock text."""
    if len(article.body.encode()) < SHORTEST_TELLING_BODY:
        return False
    if _titles_akin(new, old) and swaps_subject(article, new, old):
        return False
    headline = _telling(_words(article.title))
    in_body = len(_words(article.body).intersection(headline))
    extended = _hashes(old.title_sketch) <= _hashes(new.title_sketch)
    return extended or in_body >= max(2, len(headline) / 4)


def _titles_akin(new: Identity, old: Identity) -> bool:
    return _overlap(new.title_sketch, old.title_sketch) > 0.5


def _words(text: str) -> set[bytes]:
    opening = text[:_CHARACTERS].lower()
    words = set(opening.encode().translate(_PUNCTUATION).split())
    if not opening.isascii():
        words.update(pair.encode() for pair in _UNSPACED.findall(opening))
    return words


def _telling(words: set[bytes]) -> list[bytes]:
    return [word for word in words if len(word) > 3 or word.isdigit()] or list(words)


def _sketch(words: Iterable[bytes]) -> bytes:
    smallest = sorted(map(crc32, words))[:_SIZE]
    return struct.pack(f"<{len(smallest)}I", *smallest)


def _hashes(sketch: bytes) -> set[int]:
    return set(struct.unpack(f"<{len(sketch) // 4}I", sketch))


def _resemblance(one: bytes, other: bytes) -> float:
    """The share of all their words that two texts have in common."""
    ours, theirs = _samples(one, other)
    return len(ours & theirs) / len(ours | theirs) if ours and theirs else 0.0


def _overlap(one: bytes, other: bytes) -> float:
    """The share of the shorter text's words that the longer one has too."""
    ours, theirs = _samples(one, other)
    return len(ours & theirs) / min(len(ours), len(theirs)) if ours and theirs else 0.0


def _samples(one: bytes, other: bytes) -> list[set[int]]:
    """Both sets of hashes, cut to the range that both cover in full."""
    both = [_hashes(one), _hashes(other)]
    ceiling = min((max(hashes) for hashes in both if len(hashes) == _SIZE), default=1 << 32)
    return [{value for value in hashes if value <= ceiling} for hashes in both]
