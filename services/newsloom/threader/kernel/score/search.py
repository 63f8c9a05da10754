"""Finding the held articles most like a new one, through the inverted index."""

import numpy as np

from newsloom.domain.jit import compiled_inner
from newsloom.domain.times import DAY_MS
from newsloom.threader.kernel.state.layout import NONE, QUERY_TERMS, SCORE_BUCKETS, Record, State

# The default profile reads only so much of the index, which keeps an article's cost flat.
NEWEST_POSTINGS = 100
# A score falls towards a half with the time between the two, and is halfway there after this.
FADING = 7 * DAY_MS


@compiled_inner
def _add_scores(state: State, entry: Record) -> int:
    """Sum the cosines in `scores`, list their slots in `touched`, and give the count."""
    is_paper, scores, touched = state.scalars.paper, state.scores, state.touched
    first, reached = entry.start + entry.terms, 0
    for n in range(first, first + (entry.keys if is_paper else min(entry.keys, QUERY_TERMS))):
        word, weight = state.words[state.terms[n].word], state.terms[n].weight
        start = word.first if is_paper else max(word.first, word.end - NEWEST_POSTINGS)
        for at in range(word.end - 1, start - 1, -1):
            # Unsigned, so that no code is spent on negative indexes; and no branch to mispredict.
            posting = state.postings[np.uint64(at)]
            other = np.uint32(posting.slot)
            touched[np.uint64(reached)] = other
            reached += scores[other] == 0
            scores[other] += weight * posting.weight
    return reached


@compiled_inner
def _sort_into_buckets(state: State, entry: Record, reached: int) -> None:
    """Chain those above the threshold by their faded scores, so that few need an exact sort."""
    scalars, scores, threshold = state.scalars, state.scores, state.scalars.threshold
    fading, published = 0.0 if scalars.paper else 0.5, entry.published
    for n in range(SCORE_BUCKETS):
        scalars.bucket_starts[n] = NONE
    for n in range(reached - 1, -1, -1):
        other = np.uint32(state.touched[np.uint64(n)])
        score, scores[other] = scores[other], 0
        if score > threshold:
            apart = abs(published - state.times[other])
            score *= np.float32(1 - fading * apart / (apart + FADING))
            bucket = np.uint32(min(int(score * np.float32(SCORE_BUCKETS)), SCORE_BUCKETS - 1))
            match = state.matches[np.uint64(n)]
            match.slot, match.score, match.next = other, score, scalars.bucket_starts[bucket]
            scalars.bucket_starts[bucket] = n


@compiled_inner
def _insert_hit(state: State, match: Record) -> None:
    hits, entries, at = state.hits, state.entries, state.scalars.hits
    while at and (
        hits[at - 1].score < match.score
        or (
            hits[at - 1].score == match.score
            and entries[hits[at - 1].slot].revised_sequence < entries[match.slot].revised_sequence
        )
    ):
        if at < len(hits):
            hits[at] = hits[at - 1]
        at -= 1
    if at < len(hits):
        hits[at].slot, hits[at].score = match.slot, match.score
        state.scalars.hits = min(state.scalars.hits + 1, len(hits))


@compiled_inner
def find_hits(state: State, slot: int) -> None:
    """Fill `hits`, best first; the newer wins a tie. In the paper these are the parents."""
    scalars, entry = state.scalars, state.entries[slot]
    _sort_into_buckets(state, entry, _add_scores(state, entry))
    scalars.hits, bucket = 0, SCORE_BUCKETS
    while bucket and scalars.hits < len(state.hits):
        bucket -= 1
        at = scalars.bucket_starts[bucket]
        while at != NONE:
            _insert_hit(state, state.matches[at])
            at = state.matches[at].next
