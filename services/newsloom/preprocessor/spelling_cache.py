"""A bounded cache of the vocabulary's entry for each spelling."""

import numpy as np
import xxhash
from numpy.typing import NDArray

from newsloom.domain.jit import compiled_in_place, compiled_inner
from newsloom.preprocessor.tokens import (
    HASH_STEP,
    JOINED,
    KNOWN_NAME,
    OPENS,
    PHRASE_START,
    STOP,
    Scanned,
)
from newsloom.preprocessor.vocabulary import ENTRY, Vocabulary, word_hash

SLOTS = 1 << 19
_LONGEST_SPAN = 255
_AMPERSAND, _AND = ord("&"), word_hash("and")


class SpellingCache:
    """Forgets everything when it is full. What it holds changes the speed, never a result."""

    def __init__(self, slots: int = SLOTS) -> None:
        self._slots = slots
        self._table = np.zeros(slots, ENTRY)
        self._used = 0

    def look_up(self, scanned: Scanned, vocabulary: Vocabulary) -> None:
        """Fills in each token's id, kind and word."""
        tokens = scanned.tokens
        if 4 * (self._used + len(tokens)) > 3 * len(self._table):
            self._table = np.zeros(max(self._slots, 2 << len(tokens).bit_length()), ENTRY)
            self._used = 0
        places = np.empty(len(tokens), np.int32)
        new_places = np.empty(len(tokens), np.int32)
        # Pairs of letters overlap, so the spellings can be twice as long as the text.
        spellings = np.empty(2 * len(scanned.text) + len(tokens), np.uint8)
        language = np.uint64(xxhash.xxh3_64_intdigest(vocabulary.language.encode()))
        used, self._used = (
            self._used,
            len(self._table),
        )  # full, unless the new words get their entries
        new, size = _find(
            scanned.text, tokens, language, self._table, places, new_places, spellings
        )
        words = spellings[:size].tobytes().decode().lower().split("\n")[:new]
        entries = vocabulary.describe(words)
        _fill(
            scanned.text, tokens, self._table, places, new_places[:new], entries, vocabulary.phrases
        )
        self._used = used + new


@compiled_in_place
def _find(
    text: NDArray[np.uint8],
    tokens: NDArray[np.void],
    language: np.uint64,
    table: NDArray[np.void],
    places: NDArray[np.int32],
    new_places: NDArray[np.int32],
    spellings: NDArray[np.uint8],
) -> tuple[int, int]:
    """Gives each token its place in the table, and lists the new spellings, one to a line."""
    mask = len(table) - 1
    new = size = 0
    for index in range(len(tokens)):
        token = tokens[index]
        key = (token["id"] ^ language) * HASH_STEP | np.uint64(1)
        place = np.int64(key >> np.uint64(32)) & mask
        while table[place]["key"] != key:
            if table[place]["key"]:
                place = (place + 1) & mask
                continue
            table[place]["key"] = key
            new_places[new] = place
            new += 1
            for at in range(token["start"], token["start"] + token["length"]):
                spellings[size] = text[at]
                size += 1
            spellings[size] = 10
            size += 1
        places[index] = place
    return new, size


@compiled_inner
def _carries_on(text: NDArray[np.uint8], token: np.void) -> bool:
    """Whether nothing but spaces, a hyphen or an ampersand parts it from the word before."""
    if token["shape"] & (JOINED | OPENS):
        return bool(token["shape"] & JOINED)
    return bool(text[np.int64(token["start"]) - 2] == _AMPERSAND)


@compiled_in_place
def _fill(
    text: NDArray[np.uint8],
    tokens: NDArray[np.void],
    table: NDArray[np.void],
    places: NDArray[np.int32],
    new_places: NDArray[np.int32],
    entries: NDArray[np.void],
    phrases: NDArray[np.void],
) -> None:
    for index in range(len(new_places)):
        entries[index]["key"] = table[new_places[index]]["key"]
        table[new_places[index]] = entries[index]
    opener = -1  # the token that may start a phrase which this one ends
    for index in range(len(tokens)):
        token, entry = tokens[index], table[places[index]]
        token["id"] = entry["id"]
        token["name_id"] = entry["name_id"]
        token["word"] = entry["word"]
        token["kind"] = entry["kind"]
        token["start"] += entry["skip"]
        token["length"] -= entry["skip"]
        if opener >= 0 and _carries_on(text, token):
            if token["word"] == _AND and opener == index - 1:
                continue
            first = tokens[opener]
            pair = np.uint64(first["word"]) << np.uint64(32) | token["word"]
            length = token["start"] + token["length"] - first["start"]
            for phrase in range(len(phrases)):
                if phrases[phrase]["key"] == pair and length <= _LONGEST_SPAN:
                    first["id"] = first["name_id"] = phrases[phrase]["id"]
                    first["kind"] = KNOWN_NAME
                    first["length"] = length
                    token["kind"] = STOP
        opener = index if token["kind"] & PHRASE_START else -1
