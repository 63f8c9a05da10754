"""The compiled search for closed sets of terms.

Terms are ranked from the rarest, and a concept is extended by one term at a time, depth first.
Each concept keeps *links*: for every term that enough of its articles hold, the concept that adding
the term leads to (itself, for its own terms). The links of concepts already finished tell whether a
new set is closed and where its earlier terms lead, so only later terms are ever counted. The same
links then give the covering edges.
"""

import numpy as np

from newsloom.domain.jit import compiled, compiled_in_place, compiled_inner
from newsloom.lattice.ragged import Ints, Longs, Ragged

# Columns of a tail: an article's terms from one rank on. Articles that end alike share tails.
RANK, NEXT, SEEN, WEIGHT = range(4)
# Columns of a link.
TERM, TARGET = range(2)
# Columns of a concept.
SUPPORT, FIRST_LINK = range(2)

STOPPED = -1


@compiled_in_place
def share_tails(postings: Ragged, by_rank: Longs, whole: Ints, tails: Ints) -> int:
    """Fills `tails`, where 0 is the empty one, and `whole` with each article's longest."""
    size = 1
    for rank in range(len(by_rank) - 1, -1, -1):
        first = size
        for place in range(postings.bounds[by_rank[rank]], postings.bounds[by_rank[rank] + 1]):
            article = postings.values[place]
            tail = whole[article]
            if tails[tail, WEIGHT] < first:  # for now, the column holds its latest lengthening
                tails[tail, WEIGHT] = size
                tails[size, RANK] = rank
                tails[size, NEXT] = tail
                size += 1
            whole[article] = tails[tail, WEIGHT]
    return size


@compiled_inner
def _follow(concepts: Ints, links: Ints, concept: int, term: int) -> int:
    low, end = concepts[concept, FIRST_LINK], concepts[concept + 1, FIRST_LINK]
    high = end
    while low < high:
        middle = (low + high) >> 1
        if links[middle, TERM] < term:
            low = middle + 1
        else:
            high = middle
    return links[low, TARGET] if low < end and links[low, TERM] == term else -1


@compiled_inner
def _weigh(tails: Ints, buckets: Ints, start: int, end: int, mark: int, reached: Ints) -> int:
    """Lists the tails that a bucket leads to, each weighted by the articles that have it."""
    size = 0
    for entry in range(start, end):
        tail = first = buckets[entry, 0]
        buckets[entry, 0] = size
        while tail and tails[tail, SEEN] != mark:
            tails[tail, SEEN] = mark
            tails[tail, WEIGHT] = 0
            reached[size] = tail
            size += 1
            tail = tails[tail, NEXT]
        tails[first, WEIGHT] += buckets[entry, 1]
    # A walk ends on an earlier one, so the weights are passed on from the last walk back.
    stop = size
    for entry in range(end - 1, start - 1, -1):
        for place in range(buckets[entry, 0], stop):
            tails[tails[reached[place], NEXT], WEIGHT] += tails[reached[place], WEIGHT]
        stop = buckets[entry, 0]
    tails[0, WEIGHT] = 0
    return size


@compiled
def search(
    tails: Ints,
    buckets: Ints,
    top: tuple[int, int],
    terms: int,
    floor: int,
    concepts: Ints,
    links: Ints,
    cancelled: Longs,
) -> int:
    """Returns how many concepts it found, or STOPPED if cancelled or out of room.

    `top` is the number of articles, and that of the weighted tails which begin `buckets`.
    """
    reached = np.empty(len(tails), np.int32)
    counts = np.zeros(terms, np.int32)
    filling = np.zeros(terms, np.int32)
    touched = np.empty(terms, np.int32)
    # A task is a parent, its link to resolve, the support there, and the bounds of a bucket.
    tasks = np.empty((len(buckets), 5), np.int32)
    parent, link, support, start, end = -1, 0, top[0], 0, top[1]
    found = waiting = concepts[0, FIRST_LINK] = 0
    while True:
        used, target = concepts[found, FIRST_LINK], found
        if cancelled[0] or used + terms > len(links) or end + len(tails) > len(buckets):
            return STOPPED
        if parent >= 0:
            for earlier in range(concepts[parent, FIRST_LINK], link):
                beside = links[earlier, TARGET]
                both = found
                if beside != parent:
                    both = _follow(concepts, links, beside, links[link, TERM])
                    if both < 0:
                        continue
                    if concepts[both, SUPPORT] == support:
                        target = both
                        break
                links[used, TERM], links[used, TARGET] = links[earlier, TERM], both
                used += 1
            links[link, TARGET] = target
        if target == found:
            if found + 1 == len(concepts) or waiting + terms > len(tasks):
                return STOPPED
            if parent >= 0:
                links[used, TERM], links[used, TARGET] = links[link, TERM], found
                used += 1
            size = _weigh(tails, buckets, start, end, found + 1, reached)
            kinds = 0
            for place in range(size):
                term = tails[reached[place], RANK]
                if not counts[term]:
                    touched[kinds] = term
                    kinds += 1
                counts[term] += tails[reached[place], WEIGHT]
                filling[term] += 1
            if kinds * kinds > 16 * terms:  # a scan orders them sooner than the insertions below
                kinds = 0
                for term in range(terms):
                    if counts[term]:
                        touched[kinds] = term
                        kinds += 1
            first = used
            for kind in range(kinds):
                term = touched[kind]
                if counts[term] >= floor:
                    place = used
                    while place > first and links[place - 1, TERM] > term:
                        links[place, TERM] = links[place - 1, TERM]
                        place -= 1
                    links[place, TERM] = term
                    used += 1
            # The lowest rank goes on top, so its bucket is free once its task is done.
            for place in range(used - 1, first - 1, -1):
                term = links[place, TERM]
                links[place, TARGET] = found
                if counts[term] < support:
                    tasks[waiting, 0], tasks[waiting, 1] = found, place
                    tasks[waiting, 2], tasks[waiting, 3] = counts[term], end
                    end, filling[term] = end + filling[term], end
                    tasks[waiting, 4] = end
                    waiting += 1
            for place in range(size):
                tail = reached[place]
                term = tails[tail, RANK]
                if floor <= counts[term] < support:
                    buckets[filling[term], 0] = tails[tail, NEXT]
                    buckets[filling[term], 1] = tails[tail, WEIGHT]
                    filling[term] += 1
            for kind in range(kinds):
                counts[touched[kind]] = filling[touched[kind]] = 0
            concepts[found, SUPPORT] = support
            found += 1
            concepts[found, FIRST_LINK] = used
        if not waiting:
            return found
        waiting -= 1
        parent, link, support = tasks[waiting, 0], tasks[waiting, 1], tasks[waiting, 2]
        start, end = tasks[waiting, 3], tasks[waiting, 4]


@compiled_in_place
def cover(
    concepts: Ints, links: Ints, order: Longs, sizes: Longs, hits: Longs, edges: Ints, runner: Ints
) -> int:
    """Fills `edges`, and `runner` with the support of each concept's largest narrower one.

    A link is a covering edge when every term that its target adds leads there (Lindig's test).
    """
    count = 0
    for concept in order:
        first, end = concepts[concept, FIRST_LINK], concepts[concept + 1, FIRST_LINK]
        for link in range(first, end):
            target = links[link, TARGET]
            hits[target] += 1
            if hits[target] == sizes[target] - sizes[concept]:
                edges[count, 0], edges[count, 1] = concept, target
                runner[concept] = max(runner[concept], concepts[target, SUPPORT])
                count += 1
        for link in range(first, end):
            hits[links[link, TARGET]] = 0
    return count
