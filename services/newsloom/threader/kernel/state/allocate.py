"""Making the engine's arrays, and making room in them. Compiled code never allocates."""

import numpy as np

from newsloom.domain.jit import compiled_inner
from newsloom.domain.signature import LANGUAGES
from newsloom.domain.word_table import VECTOR_SIZE, word_table
from newsloom.threader.kernel.languages.model import CHOICE, THRESHOLDS, networks_of, stored_model
from newsloom.threader.kernel.score.genre import genre_weights
from newsloom.threader.kernel.state import layout
from newsloom.threader.kernel.state.layout import NONE, Array, Languages, State
from newsloom.threader.profile import Profile

# Rows of `terms` that an article may need beyond two for each of its terms.
SPARE = 32
CACHE_LINE = 64
MOST_PREALLOCATED = 32_000  # slots to make room for at once


def new_state(profile: Profile) -> State:
    slots = profile.window + profile.anchors + 2
    scalars = np.zeros(1, layout.SCALARS)[0]
    scalars["window"], scalars["anchors"], scalars["paper"] = (
        profile.window,
        profile.anchors,
        profile.paper,
    )
    scalars["threshold"], scalars["parents"] = profile.threshold, min(profile.parents, slots)
    scalars["free_entry"] = scalars["free_word"] = scalars["free_group"] = NONE
    scalars["group_top"] = 2
    groups = np.zeros(2 * slots + 4, layout.GROUP)
    groups["oldest"][:2] = groups["newest"][:2] = NONE
    hits = int(scalars["parents"]) if profile.paper else layout.HITS
    # Pages of zeros cost nothing until they are written to, so the arrays start generous.
    room = min(slots, MOST_PREALLOCATED)
    words = 8 << room.bit_length()
    return State(
        scalars=scalars,
        entries=_aligned(slots, layout.ENTRY),
        terms=np.zeros(128 * room, layout.HELD_TERM),
        words=_aligned(words, layout.WORD),
        ranks=np.zeros(words, np.uint8),
        pools=np.zeros((2, words), layout.POOLED),
        buckets=np.full(2 * words, NONE, np.int32),
        postings=np.zeros(400 * room, layout.POSTING),
        groups=groups,
        vector_sums=np.zeros((len(groups), VECTOR_SIZE), np.int32),
        memberships=np.zeros((slots, 2), np.int32),
        times=np.zeros(slots, np.int64),
        table=word_table(),
        genre_weights=genre_weights(),
        languages=_new_languages(slots, stored_model(profile.encoder)),
        group_marks=np.zeros(len(groups), np.int32),
        members=np.zeros(slots + 1, np.int32),
        sides=np.zeros(slots, np.bool_),
        scores=np.zeros(slots, np.float32),
        touched=np.zeros(slots + 1, np.int32),
        matches=np.zeros(slots, layout.MATCH),
        hits=np.zeros(hits, layout.HIT),
        links=np.zeros(hits + 4, layout.HIT),
        pairs=np.zeros(slots, layout.PAIR),
    )


def _aligned(count: int, dtype: np.dtype[np.void]) -> Array:
    """Zeros that start on a line of the processor's cache, so that a row spans the fewest."""
    memory = np.zeros(count * dtype.itemsize + CACHE_LINE, np.uint8)
    return np.frombuffer(memory, dtype, count, -memory.ctypes.data % CACHE_LINE)


def _new_languages(slots: int, model: Array) -> Languages:
    scalars, sounds = np.zeros(1, layout.LANGUAGE_SCALARS)[0], 1 << 16
    scalars["newest"] = NONE
    for name in THRESHOLDS:
        scalars[name] = model[name]
    return Languages(
        scalars=scalars,
        held=np.zeros(slots, layout.HELD_SIGNATURE),
        tallies=np.zeros(LANGUAGES + 1, layout.TALLY),
        sound_reports=np.zeros(sounds, np.int32),
        networks=networks_of(model),
        neighbours=np.zeros(layout.NEIGHBOURS, layout.HIT),
        choices=np.zeros(1, CHOICE),
        query_rarities=np.zeros(sounds, np.float32),
        pools=np.zeros((2, sounds), np.int16),
    )


@compiled_inner
def has_room(state: State, terms: int) -> bool:
    scalars, rows = state.scalars, 2 * terms + SPARE
    return bool(
        scalars.term_top + rows <= len(state.terms)
        and scalars.live_words + rows <= len(state.words)
        # At worst every posting list moves to a place of twice its size.
        and scalars.posting_top + 2 * scalars.live_postings + 4 * rows <= len(state.postings)
    )


def with_room(state: State, terms: int) -> State:
    """The same state, repacked where needed so that `has_room` holds."""
    scalars, rows = state.scalars, 2 * terms + SPARE
    if scalars["term_top"] + rows > len(state.terms):
        state = state._replace(terms=_repacked_terms(state, rows))
    if scalars["live_words"] + rows > len(state.words):
        state = _with_more_words(state, int(scalars["live_words"]) + rows)
    if scalars["posting_top"] + 2 * scalars["live_postings"] + 4 * rows > len(state.postings):
        state = state._replace(postings=_repacked_postings(state, rows))
    return state


def _gathered(rows: Array, starts: Array, sizes: Array, spare: int) -> tuple[Array, Array]:
    """The given stretches of `rows` side by side in a new array, and where each now starts."""
    places = np.cumsum(sizes) - sizes
    total = int(sizes.sum())
    packed = np.zeros(max(total + spare, len(rows) // 2), rows.dtype)
    rows.take(np.repeat(starts - places, sizes) + np.arange(total), out=packed[:total], mode="clip")
    return packed, places


def _repacked_terms(state: State, rows: int) -> Array:
    entries = state.entries[: state.scalars["entry_top"]]
    sizes = entries["terms"].astype(np.int64) + entries["keys"] + entries["phrases"]
    total = state.scalars["term_top"] = int(sizes.sum())
    packed, entries["start"] = _gathered(state.terms, entries["start"], sizes, total + 8 * rows)
    return packed


def _repacked_postings(state: State, rows: int) -> Array:
    words = state.words[: state.scalars["word_top"]]
    sizes = words["end"].astype(np.int64) - words["first"]
    total = state.scalars["posting_top"] = int(sizes.sum())
    packed, places = _gathered(state.postings, words["first"], sizes, 7 * total + 32 * rows)
    words["base"] = words["first"] = places
    words["end"] = words["limit"] = places + sizes
    return packed


def _with_more_words(state: State, needed: int) -> State:
    words = _aligned(1 << needed.bit_length(), layout.WORD)
    words.view(np.uint8)[: state.words.nbytes] = state.words.view(np.uint8)
    buckets = np.full(2 * len(words), NONE, np.int32)
    live = np.flatnonzero(state.words["holders"])
    bucket = (state.words["id"][live] & np.uint64(len(buckets) - 1)).astype(np.int64)
    order = np.argsort(bucket)
    live, bucket = live[order], bucket[order]
    follows = np.diff(bucket, append=NONE) == 0
    words["next"][live] = np.where(follows, np.roll(live, -1), NONE)
    leads = np.diff(bucket, prepend=NONE) != 0
    buckets[bucket[leads]] = live[leads]
    ranks, pools = np.zeros(len(words), np.uint8), np.zeros((2, len(words)), layout.POOLED)
    return state._replace(words=words, buckets=buckets, ranks=ranks, pools=pools)
