"""Keys for an article's first names and numbers that are alike in every alphabet.

A name is transliterated and cut to its first consonants, in a few classes as in Soundex, so that
Sunak, Сунаком and سوناك meet.
"""

from functools import cache

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from newsloom.domain.jit import compiled_in_place, compiled_inner
from newsloom.domain.signature import MOST_SOUNDS, NUMBER_SOUND
from newsloom.preprocessor.tokenizer import UNSPACED, character_classes
from newsloom.preprocessor.tokens import INITIAL, INNER, NUMERAL, STOP, Scanned

LEAD_WORDS = 50
SHORT, LONG = 3, 5  # sounds in a name's two keys. The short one survives an inflection
_CLASSES = "bpfv", "kgqcx", "szj", "td", "l", "r", "m", "n"
_VOWEL, _HISS, _DENTAL = len(_CLASSES) + 1, 3, 4
_CLASS_OF = np.zeros(128, np.int64)
for _number, _letters in enumerate((*_CLASSES, "aeiou'`"), 1):
    _CLASS_OF[list(_letters.encode())] = _number
_C, _X, _E, _I, _Y, _H = b"cxeiyh"
_LATIN, _ALPHABETS = 0x180, 0x2000  # the code points below each
_FIRST_CASELESS, _LAST_CASELESS = 0x590, 0x1CFF


def add_sounds(scanned: Scanned, language: str, sounds: NDArray[np.uint16]) -> None:
    spellings = _spellings(_LATIN if language == "en" else _ALPHABETS)
    _add_sounds(scanned.text, scanned.tokens, scanned.bounds, spellings, sounds)


@cache
def _spellings(characters: int) -> NDArray[np.uint8]:
    """Each letter in ASCII, by code point. Scripts that are read in pairs have no whole words."""
    spellings = np.array([anyascii(chr(code)).lower() for code in range(characters)], "S4")
    spellings[character_classes()[:characters] == UNSPACED] = b""
    return spellings.view(np.uint8).reshape(-1, 4)


@compiled_inner
def _code_at(text: NDArray[np.uint8], at: int) -> tuple[int, int]:
    """The code point and its size. One of three bytes or more is right only below 0x10000."""
    first = int(np.int64(text[at]))
    if first < 0x80:
        return first, 1
    if first < 0xE0:
        return (first & 0x1F) << 6 | text[at + 1] & 0x3F, 2
    code = (first & 0x1F) << 12 | (text[at + 1] & 0x3F) << 6 | text[at + 2] & 0x3F
    return code, 3 if first < 0xF0 else 4


@compiled_inner
def _sounds_of(
    text: NDArray[np.uint8], at: int, end: int, spellings: NDArray[np.uint8]
) -> tuple[int, int]:
    """The word's classes as decimal digits, and how many. Only an opening vowel counts."""
    digits = count = last = last_letter = 0
    while at < end and count <= LONG:
        code, size = _code_at(text, at)
        at += size
        for place in range(4 if code < len(spellings) else 0):
            letter = int(np.int64(spellings[code, place]))
            if not letter:
                break
            sound = _CLASS_OF[letter]
            is_soft_c = last_letter == _C and letter in (_E, _I, _Y, _H)
            if is_soft_c or (sound == _HISS and last == _DENTAL):  # ch, ts and dzh are one sound
                digits, count, last = digits // 10, count - 1, digits // 10 % 10
                sound = _HISS
            if sound and sound != last and (sound != _VOWEL or not last_letter):
                digits, count = 10 * digits + sound, count + 1
            if letter == _X:
                digits, count = 10 * digits + _HISS, count + 1
            last, last_letter = sound, letter
    return digits, count


@compiled_inner
def _add(sounds: NDArray[np.uint16], key: int) -> None:
    for n in range(MOST_SOUNDS):
        if sounds[n] == 0 or sounds[n] == key:
            sounds[n] = key
            return


@compiled_in_place
def _add_sounds(
    text: NDArray[np.uint8],
    tokens: NDArray[np.void],
    bounds: NDArray[np.int64],
    spellings: NDArray[np.uint8],
    sounds: NDArray[np.uint16],
) -> None:
    for article in range(len(sounds)):
        title, body, end = bounds[2 * article], bounds[2 * article + 1], bounds[2 * article + 2]
        for index in range(title, min(end, body + LEAD_WORDS)):
            token = tokens[index]
            start = int(np.int64(token["start"]))
            if token["kind"] & NUMERAL:
                _add(sounds[article], NUMBER_SOUND | int(np.int64(token["id"])) & 0x7FFF)
                continue
            # In a script without capitals, any word may be a name.
            is_caseless = _FIRST_CASELESS <= _code_at(text, start)[0] <= _LAST_CASELESS
            if token["kind"] & STOP or not (token["shape"] & (INITIAL | INNER) or is_caseless):
                continue
            digits, count = _sounds_of(text, start, start + token["length"], spellings)
            for salt, size in enumerate((SHORT, LONG) if count > 1 else (0, 0)):
                if size:
                    prefix = 2 * (digits // 10 ** max(0, count - size)) + salt
                    _add(sounds[article], 1 + prefix % (NUMBER_SOUND - 19))
