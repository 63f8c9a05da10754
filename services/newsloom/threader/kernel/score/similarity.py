"""How a new article, the query, compares with one held article or with a pool of several."""

import math

import numpy as np

from newsloom.domain.jit import compiled_inner
from newsloom.domain.terms import NAME, NUMBER
from newsloom.domain.times import DAY_MS, HOUR_MS
from newsloom.domain.word_table import VECTOR_LENGTH, VECTOR_SIZE, salience
from newsloom.threader.kernel.score.term_weights import idf
from newsloom.threader.kernel.state.groups import add_vector
from newsloom.threader.kernel.state.layout import (
    HEAD,
    SUBJECT,
    THREAD,
    TINY,
    WINDOW,
    Array,
    Record,
    State,
)

# Until this many articles have come, their mean is not trusted as the wire's background.
BACKGROUND_DOUBT = 200
LONGEST_GAP = 7.0
MEAN_SCALE = 8  # a mean vector is held in whole numbers, so it is enlarged
MEAN_LENGTH = MEAN_SCALE * VECTOR_LENGTH


@compiled_inner
def gap(milliseconds: int) -> float:
    """A time apart, on a scale where hours matter at first and then only weeks do."""
    return min(math.log(1 + abs(milliseconds) / (6 * HOUR_MS)), LONGEST_GAP)


@compiled_inner
def pace(state: State) -> float:
    """The logarithm of the reports a day, over the window."""
    window = state.groups[WINDOW]
    span = state.scalars.clock - state.entries[window.oldest].published if window.held else 0
    return min(math.log(1 + window.indexed / (1 + abs(span) / DAY_MS)), 7.0)


@compiled_inner
def load_query(state: State, slot: int) -> None:
    """Mark each key term of the new article with its rank, from 1; `clear_query` clears them."""
    scalars, entry = state.scalars, state.entries[slot]
    scalars.pair_mark += 1
    scalars.query_start = entry.start + entry.terms - 1
    for rank in range(1, entry.keys + 1):
        term = state.terms[scalars.query_start + rank]
        word, state.ranks[term.word] = state.words[term.word], rank
        scalars.query_idfs[rank] = idf(scalars, entry, word) / scalars.max_idf
        scalars.query_saliences[rank] = salience(state.table, word.row, term.flags)
    # What every article of this wire shares says nothing of the story.
    share, square = 1.0 / (scalars.reports + BACKGROUND_DOUBT), np.int32(1)
    for n in range(VECTOR_SIZE):
        scalars.background[n] = scalars.vector_sum[n] * share
        scalars.meaning[n] = entry.vector[n] - scalars.background[n]
        square = np.int32(square + scalars.meaning[n] * scalars.meaning[n])
    scalars.meaning_norm = math.sqrt(square)


@compiled_inner
def clear_query(state: State, slot: int) -> None:
    for rank in range(1, state.entries[slot].keys + 1):
        state.ranks[state.terms[state.scalars.query_start + rank].word] = 0


@compiled_inner
def compare(state: State, entry: Record, slot: int) -> Record:
    scalars, pair, other = state.scalars, state.pairs[slot], state.entries[slot]
    if pair.mark == scalars.pair_mark:
        return pair
    pair.mark = scalars.pair_mark
    cosine = names = head = numbers = idf_sum = rarest = rarest_name = subject = 0.0
    for n in range(other.start + other.terms, other.start + other.terms + other.keys):
        theirs = state.terms[np.uint64(n)]
        rank = state.ranks[np.uint32(theirs.word)]
        if rank:
            ours = state.terms[np.uint64(scalars.query_start + rank)]
            product, both = ours.weight * theirs.weight, ours.flags & theirs.flags
            cosine += product
            names += product * (both & NAME != 0)
            numbers += product * (both & NUMBER != 0)
            head += product * ((ours.flags & HEAD != 0) & (theirs.flags & HEAD != 0))
            idf_sum += scalars.query_idfs[rank]
            rarest = max(rarest, scalars.query_idfs[rank])
            rarest_name = max(rarest_name, scalars.query_idfs[rank] * (both & NAME != 0))
            subject += theirs.weight * theirs.weight * (theirs.flags & SUBJECT == SUBJECT)
    pair.cosine, pair.idf_sum, pair.rarest = min(cosine, 1.0), idf_sum, rarest
    pair.rarest_name, pair.their_subject = rarest_name, subject
    pair.names = names / (entry.name_norm * other.name_norm)
    pair.head = head / (entry.head_norm * other.head_norm)
    pair.numbers = numbers / (entry.number_norm * other.number_norm)
    pair.gap = gap(entry.published - other.published)
    # Sums are kept to 32 bits so that they compile to the widest vector instructions.
    along, square = np.int32(0), np.int32(1)
    for n in range(VECTOR_SIZE):
        centred = np.int16(other.vector[n] - scalars.background[n])
        along = np.int32(along + centred * scalars.meaning[n])
        square = np.int32(square + centred * centred)
    pair.meaning = along / (math.sqrt(square) * scalars.meaning_norm)
    return pair


@compiled_inner
def add_to_pool(state: State, pool: Array, members: Array) -> tuple[float, float]:
    """Sum the members' key terms by word, and give the square of the sum, and of its names."""
    square = name_square = np.float32(0)
    for slot in members:
        other = state.entries[slot]
        for n in range(other.start + other.terms, other.start + other.terms + other.keys):
            term = state.terms[np.uint64(n)]
            pooled = pool[np.uint32(term.word)]
            growth = term.weight * (pooled.weight + pooled.weight + term.weight)
            pooled.weight += term.weight
            pooled.count += 1
            square += growth
            name_square += growth * np.float32(term.flags & NAME != 0)
    return float(square + TINY), float(name_square + TINY)


@compiled_inner
def clear_pool(state: State, pool: Array, members: Array) -> None:
    for slot in members:
        other = state.entries[slot]
        for n in range(other.start + other.terms, other.start + other.terms + other.keys):
            pooled = pool[np.uint32(state.terms[np.uint64(n)].word)]
            pooled.weight = pooled.count = 0


@compiled_inner
def set_mean(scalars: Record, mean: Array, total: Array, count: int) -> None:
    """Of so many vectors with this total, measured from the window's own mean."""
    scale = np.float32(MEAN_SCALE / count)
    for axis in range(VECTOR_SIZE):
        own = np.int32(scale * np.float32(total[axis]))
        mean[axis] = own - np.int32(MEAN_SCALE * scalars.background[axis])


@compiled_inner
def set_sample_mean(state: State, mean: Array, members: Array) -> None:
    total = state.scalars.sums[0]
    for axis in range(VECTOR_SIZE):
        total[axis] = 0
    for slot in members:
        add_vector(total, state.entries[slot].vector, 1)
    set_mean(state.scalars, mean, total, len(members))


@compiled_inner
def set_group_mean(state: State, mean: Array, level: int, group: int, sample: Array) -> None:
    """A thread's is of all its held reports. An event is close-knit, so its sample serves."""
    if level == THREAD:
        set_mean(state.scalars, mean, state.vector_sums[group], state.groups[group].indexed)
    else:
        set_sample_mean(state, mean, sample)


@compiled_inner
def dot(one: Array, other: Array) -> int:
    along = np.int32(0)
    for axis in range(VECTOR_SIZE):
        along = np.int32(along + one[axis] * other[axis])
    return int(along)
