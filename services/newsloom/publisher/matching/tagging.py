"""The compiled loops that split texts into numbered words, and tag how each article writes them.

The analysis flags names by term, and by the majority of its uses. A query needs more: Target is a
name even in an article on sales targets. So capitals decide first, and then the flags.

The search index holds the tags, and deleting an article needs the very same again. A change to
these rules, or to the lexicon, therefore needs a migration that makes the index anew.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.jit import compiled_in_place, compiled_inner
from newsloom.domain.terms import CAPITALS, TITLE_CASE

Array = NDArray[Any]

# Kinds of character. A word of one character is of a script that has no spaces.
SPACE, MARK, STOP, HYPHEN, LETTER, WHOLE_WORD = 1, 2, 3, 4, 5, 6
# What stands before a word. After a break it takes a capital, whether or not it is a name.
NOTHING, JOINED, BREAK = 0, 1, 2
END = -1  # of a title or a body, among hashes; Python gives no text this one
TOKEN = np.dtype([("word", "i4"), ("before", "i4")])

# Bits of a word's flags.
LOWER_CASE, CAPITAL, ALL_CAPITALS, FIRST_CAPITAL, ACRONYM = 1, 2, 4, 8, 16
PLURAL_ACRONYM, IN_LEXICON, AFTER_A_COMPANY, AFTER_A_COMMON_NOUN = 32, 64, 128, 256
# `spelling` and `stem` are numbers of strings, which `STRING` describes.
WORD = np.dtype([("flags", "i4"), ("spelling", "i4"), ("stem", "i4")])
STRING = np.dtype([("hash", "i8"), ("start", "i4"), ("end", "i4"), ("notes", "i4")], align=True)
SLOT = np.dtype([("hash", "u8"), ("word", "i8")])

# Bits of a string's notes, which last for one article. The lowest are its uses, once written.
_IN_LOWER_CASE, _CAPITALISED, _LIKELY_NAME, _NAME, _ONLY_IN_NAMES = range(5)  # as `Use`
_FLAGGED, _IS_NAME, _IS_LIKELY, _PLAIN_IN_BODY, _CAPITAL_IN_BODY = 32, 64, 128, 256, 512
_ORDINARY_STEM, _SINGULAR_WRITTEN = 1024, 2048
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@compiled_in_place
def split_words(
    text: Array,
    spans: Array,
    kinds: Array,
    seed: int,
    slots: Array,
    count: int,
    new: Array,
    tokens: Array,
    ends: Array,
) -> int:
    """Fills `tokens` for each span of the UTF-8, and `ends` with where each span's end.

    Words that `slots` lacks are numbered from `count`, and their spans go in `new`. Gives the count
    after that, or -1 if there is no room for them.
    """
    first, size = count, 0
    for span in range(len(spans)):
        at, end = spans[span, 0], spans[span, 1]
        start, digest, before = -1, np.uint64(0), BREAK
        # Of the characters since the last word or space.
        marks, hyphens, last, follows_word = 0, 0, SPACE, False
        while at <= end:
            code, width = _character(text, at, end)
            kind = kinds[code]
            if start >= 0 and (kind != LETTER or last != LETTER):
                slot = _slot_of(slots, digest | np.uint64(1))
                if not slot.hash:
                    if count - first == len(new):
                        return -1
                    slot.hash, slot.word = digest | np.uint64(1), count
                    new[count - first, 0], new[count - first, 1] = start, at
                    count += 1
                tokens[size].word, tokens[size].before = slot.word, before
                size += 1
                start, before, follows_word = -1, NOTHING, last == LETTER
            if MARK <= kind <= HYPHEN:
                marks, hyphens = marks + 1, hyphens + (kind == HYPHEN)
                if kind == STOP or (kind == HYPHEN and last == HYPHEN):
                    before = BREAK
            else:
                if marks and marks == hyphens:
                    before = max(before, JOINED if follows_word and kind == LETTER else BREAK)
                marks, hyphens, follows_word = 0, 0, False
            if kind >= LETTER:
                if start < 0:
                    start, digest = at, np.uint64(seed)
                digest = (digest ^ np.uint64(code)) * _MIXER
                digest ^= digest >> np.uint64(29)
            at, last = at + width, kind
        ends[span] = size
    return count


@compiled_inner
def _character(text: Array, at: int, end: int) -> tuple[int, int]:
    """Its code and its width. The end, and a character that is cut off, count as spaces."""
    code: Any = np.int64(text[at])
    width = 1
    if code >= 0x80:
        width = 1 + (code >= 0xC0) + (code >= 0xE0) + (code >= 0xF0)
        if width == 1 or at + width > end:
            return 32, 1
        code &= 0x7F >> width
        for place in range(at + 1, at + width):
            code = code << 6 | text[place] & 0x3F
    return (code if at < end else 32), width


@compiled_inner
def _slot_of(slots: Array, digest: np.uint64) -> Any:
    place = np.int64(digest >> np.uint64(32)) & len(slots) - 1
    while slots[place].hash and slots[place].hash != digest:
        place = place + 1 & len(slots) - 1
    return slots[place]


@compiled_in_place
def tag_articles(
    tokens: Array,
    bounds: Array,
    forms: Array,
    words: Array,
    strings: Array,
    letters: Array,
    stems: Array,
    tags: Array,
    ends: Array,
) -> None:
    """An article's `bounds` are where its title, its body and its flagged names begin and end.

    Writes its stems' hashes, with `END` after the title and after the body, and its tags, each
    between spaces. `ends` says how far each of the two then goes.
    """
    stem_end, tag_end = 0, 0
    for row in range(len(bounds)):
        title, body, names, end = bounds[row, 0], bounds[row, 1], bounds[row, 2], bounds[row, 3]
        for at in range(names, end):
            strings[words[tokens[at].word].spelling].notes |= _FLAGGED
        for part in range(2):
            first, last = bounds[row, part], bounds[row, part + 1]
            for at in range(first, last):
                word = words[tokens[at].word]
                stems[stem_end] = strings[word.stem].hash
                stem_end += 1
                spelling = strings[word.spelling]
                if word.flags & CAPITAL:
                    found = _read_capital(tokens, at, last, forms[row, part], words, spelling.notes)
                    spelling.notes |= found | _CAPITAL_IN_BODY * (at >= body)
                else:
                    spelling.notes |= _PLAIN_IN_BODY * (at >= body)
            stems[stem_end] = END
            stem_end += 1
        for at in range(title, names):
            word = words[tokens[at].word]
            if not (word.flags & CAPITAL and strings[word.spelling].notes & _IS_NAME):
                strings[word.stem].notes |= _ORDINARY_STEM
        tags[tag_end] = 32
        tag_end += 1
        for at in range(title, names):
            tag_end = _write_tags(words[tokens[at].word], strings, letters, tags, tag_end)
        for at in range(title, end):
            word = words[tokens[at].word]
            strings[word.spelling].notes = strings[word.stem].notes = 0
        ends[row, 0], ends[row, 1] = stem_end, tag_end


@compiled_inner
def _read_capital(tokens: Array, at: int, end: int, form: int, words: Array, notes: int) -> int:
    """What this use of a capitalised word shows."""
    flags, opens = words[tokens[at].word].flags, _opens(tokens, at, words)
    if flags & ALL_CAPITALS:
        is_name = flags & ACRONYM != 0 and not form & CAPITALS
    else:
        is_name = not ((opens or form & TITLE_CASE != 0) and flags & FIRST_CAPITAL != 0)
    # The flags would take in the Ferry of "Ferry Marigold sinks", and hide it from ferries.
    if is_name or (notes & _FLAGGED and not (opens and flags & IN_LEXICON != 0)):
        return _IS_NAME
    following = 0
    if at + 1 < end and not _opens(tokens, at + 1, words):
        following = words[tokens[at + 1].word].flags
    if following & AFTER_A_COMPANY or (opens and not following & AFTER_A_COMMON_NOUN):
        return _IS_LIKELY
    return 0


@compiled_inner
def _opens(tokens: Array, at: int, words: Array) -> bool:
    if tokens[at].before == JOINED:
        # A wire's label, as in "ANALYSIS-Floods", also ends where the headline starts.
        return bool(words[tokens[at - 1].word].flags & ALL_CAPITALS)
    return bool(tokens[at].before == BREAK)


@compiled_inner
def _write_tags(word: Any, strings: Array, letters: Array, tags: Array, end: int) -> int:
    """Those that the article lacks so far."""
    spelling, stem = strings[word.spelling], strings[word.stem]
    notes, use = spelling.notes, _CAPITALISED
    if not word.flags & CAPITAL:
        if not word.flags & LOWER_CASE:
            return end
        use = _IN_LOWER_CASE
    elif notes & _IS_NAME:
        use = _NAME
        if word.flags & PLURAL_ACRONYM and not notes & _SINGULAR_WRITTEN:
            spelling.notes |= _SINGULAR_WRITTEN
            end = _write(letters, spelling.start, spelling.end - 1, _NAME, tags, end)
        if not stem.notes & (_ORDINARY_STEM | 1 << _ONLY_IN_NAMES):
            stem.notes |= 1 << _ONLY_IN_NAMES
            end = _write(letters, stem.start, stem.end, _ONLY_IN_NAMES, tags, end)
    elif notes & _IS_LIKELY and (notes & _CAPITAL_IN_BODY or not notes & _PLAIN_IN_BODY):
        # "WHO WARNS" may be an acronym, and "Who knows" may not.
        use = _NAME if word.flags & ACRONYM else _LIKELY_NAME
    if notes & 1 << use:
        return end
    spelling.notes |= 1 << use
    return _write(letters, spelling.start, spelling.end, use, tags, end)


@compiled_inner
def _write(letters: Array, first: int, last: int, use: int, tags: Array, end: int) -> int:
    """As `tagged` does, in UTF-8, and then a space."""
    for at in range(first, last):
        tags[end] = letters[at]
        end += 1
    for byte in (0xEE, 0x80, 0x80, np.int64(0x30 + use), 32):
        tags[end] = byte
        end += 1
    return end
