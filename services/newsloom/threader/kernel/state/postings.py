"""The window's words and their posting lists. A word goes when its last holder does."""

import numpy as np

from newsloom.domain.jit import compiled_inner
from newsloom.threader.kernel.state.layout import NONE, Array, Record


@compiled_inner
def hold_word(scalars: Record, words: Array, buckets: Array, term_id: np.uint64) -> int:
    bucket = term_id & np.uint64(len(buckets) - 1)
    at: int = buckets[bucket]
    while at != NONE and words[at].id != term_id:
        at = words[at].next
    if at == NONE:
        if scalars.free_word == NONE:
            at = scalars.word_top
            scalars.word_top += 1
        else:
            at = scalars.free_word
            scalars.free_word = words[at].next
        words[at].id = term_id
        words[at].next = buckets[bucket]
        buckets[bucket] = at
        scalars.live_words += 1
    words[at].holders += 1
    return at


@compiled_inner
def release_word(scalars: Record, words: Array, buckets: Array, at: int) -> None:
    word = words[at]
    word.holders -= 1
    if word.holders:
        return
    bucket = word.id & np.uint64(len(buckets) - 1)
    before = buckets[bucket]
    if before == at:
        buckets[bucket] = word.next
    else:
        while words[before].next != at:
            before = words[before].next
        words[before].next = word.next
    word.next = scalars.free_word
    scalars.free_word = at
    scalars.live_words -= 1


@compiled_inner
def add_posting(scalars: Record, postings: Array, word: Record, slot: int, weight: float) -> None:
    """Append to the word's list, which moves back within its rows or on to twice as many."""
    if word.end == word.limit:
        size = word.end - word.first
        if 3 * size >= 2 * (word.limit - word.base):
            word.base = scalars.posting_top
            word.limit = scalars.posting_top = word.base + max(1, 2 * size)
        for n in range(size):
            postings[word.base + n] = postings[word.first + n]
        word.first, word.end = word.base, word.base + size
    postings[word.end].slot = slot
    postings[word.end].weight = weight
    word.end += 1
    scalars.live_postings += 1


@compiled_inner
def remove_posting(scalars: Record, postings: Array, word: Record, slot: int) -> None:
    """Works from the front, where the oldest articles are."""
    at = word.first
    while postings[at].slot != slot:
        at += 1
    for n in range(at, word.first, -1):
        postings[n] = postings[n - 1]
    word.first += 1
    scalars.live_postings -= 1
