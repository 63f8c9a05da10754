"""The features from which the model judges whether an article joins a candidate.

To add one, name it in the table, assign it below, and fit the model again. The record, the
network's width and the training constraints follow the table.
"""

import math

import numpy as np

from newsloom.domain.jit import compiled_inner
from newsloom.domain.terms import IN_TITLE, NAME
from newsloom.domain.times import DAY_MS
from newsloom.domain.word_table import UNKNOWN, VECTOR_LENGTH
from newsloom.threader.kernel.score.similarity import (
    MEAN_LENGTH,
    add_to_pool,
    clear_pool,
    compare,
    dot,
    gap,
    pace,
    set_group_mean,
    set_sample_mean,
)
from newsloom.threader.kernel.state.layout import (
    COUNTRY,
    QUERY_TERMS,
    SUBJECT,
    TINY,
    Array,
    Record,
    State,
)

# Each feature, and whether more of it may only raise (1) or only lower (-1) the odds.
# fmt: off
JOIN_DIRECTIONS = {
    # Against each article of the sample.
    "best": 1, "head": 1, "mean": 1, "rest": 1, "best_names": 1, "mean_head": 1, "numbers": 1,
    "best_meaning": 1, "idf_sum": 1, "rarest": 1, "rarest_name": 1, "fresh": 1, "recent": 1,
    "fresh_meaning": 1, "their_subject_missed": -1, "gap": -1, "gap_to_best": -1,
    "best_terms": 0, "sport_differs": -1,
    # Against the sample's terms, pooled.
    "centre": 1, "names": 1, "covered": 1, "names_covered": 1, "core_covered": 1,
    "core_names_covered": 1, "salient_covered": 1, "most_salient": 1, "shared_terms": 1,
    "subject_missed": -1, "salient_missed": -1, "core_name_missed": -1, "countries_differ": -1,
    "only_country": -1, "cohesion": 0, "centre_name_share": 0, "topic": 1, "burst": 1,
    # The candidate's share of the uses of the article's terms.
    "owned": 1, "most_owned": 1, "defining": 1, "all_defining": 1,
    # Against its vectors.
    "meaning": 1, "whole_meaning": 1, "mean_meaning": 1, "focus": 0,
    # Each of the article's terms against the centre of those.
    "unshared_fit": 1, "topic_fit": 1, "strangest": -1, "strangest_name": -1,
    # Of the candidate, the article and the window alone.
    "votes": 1, "log_size": 0, "age": 0, "terms": 0, "name_share": 0, "known": 0, "sport": 0,
    "pace": 0, "release": 0, "both_releases": 0, "formulaic": 0,
    # Against the other candidates.
    "centre_lead": 1, "best_lead": 1, "meaning_lead": 1, "names_lead": 1, "head_lead": 1,
    "others_centre": 0, "others_meaning": 0,
}
# fmt: on
GOOD_FIT = 0.35  # the cosine of a term that plainly suits a story


@compiled_inner
def _missed(shared: float, whole: float) -> float:
    """Near 1 when an article has a clear subject of which nothing is shared."""
    return float((whole - shared) / (whole + 0.05)) ** 2


@compiled_inner
def _describe_pairs(state: State, entry: Record, members: Array, features: Record) -> None:
    entries, pairs, size = state.entries, state.pairs, len(members)
    best, best_meaning, fresh_meaning, gaps, squares = members[0], -1.0, 0.0, 0.0, TINY
    total = head = mean_head = names = numbers = idf_sum = rarest = fresh = recent = 0.0
    rest = rarest_name = sport = 0.0
    for slot in members:
        pair, days = (
            compare(state, entry, slot),
            abs(entry.published - entries[slot].published) / DAY_MS,
        )
        sport += entries[slot].sport
        best = slot if pair.cosine > pairs[best].cosine else best
        total, mean_head = total + pair.cosine, mean_head + pair.head
        head, names = max(head, pair.head), max(names, pair.names)
        numbers, best_meaning = max(numbers, pair.numbers), max(best_meaning, pair.meaning)
        idf_sum, rarest = max(idf_sum, pair.idf_sum), max(rarest, pair.rarest)
        rarest_name = max(rarest_name, pair.rarest_name)
        fresh = max(fresh, pair.cosine / (1 + days))
        recent = max(recent, pair.cosine / (1 + days / 14))
        fresh_meaning = max(fresh_meaning, pair.meaning / (1 + days / 2))
        gaps, squares = gaps + pair.cosine**2 * pair.gap, squares + pair.cosine**2
    # The later members were not picked for their likeness, so they show what the rest is like.
    for slot in members[size // 2 :]:
        rest += pairs[slot].cosine
    features.best = pairs[best].cosine
    features.head = head
    features.mean = total / size
    features.rest = rest / (size - size // 2)
    features.best_names = names
    features.mean_head = mean_head / size
    features.numbers = numbers
    features.best_meaning = best_meaning
    features.idf_sum = math.log(1 + idf_sum)
    features.rarest = rarest
    features.rarest_name = rarest_name
    features.fresh = fresh
    features.recent = recent
    features.fresh_meaning = fresh_meaning
    features.their_subject_missed = _missed(pairs[best].their_subject, entries[best].subject_square)
    features.gap = gaps / squares
    features.gap_to_best = pairs[best].gap
    features.best_terms = math.log(min(max(entries[best].terms, 3), 200))
    features.sport_differs = abs(entry.sport - sport / size)
    features.release = max(entry.release, entries[best].release)
    features.both_releases = min(entry.release, entries[best].release)
    features.formulaic = min(entry.formulaic, entries[best].formulaic)


@compiled_inner
def _describe_fit(state: State, entry: Record, features: Record) -> None:
    """A follow-up's other words suit the story too. Those of a match by chance do not."""
    scalars, centre = state.scalars, state.scalars.means[1]
    scale = 1 / (VECTOR_LENGTH * math.sqrt(dot(centre, centre) + 1))
    unshared = topic = strangest = strangest_name = 0.0
    all_unshared = all_topic = 0.3
    for rank in range(1, min(entry.keys, QUERY_TERMS) + 1):
        term = state.terms[np.uint64(scalars.query_start + rank)]
        row, salience = state.words[term.word].row, scalars.query_saliences[rank]
        fit = 0.0 if row == UNKNOWN else scale * dot(state.table.rows[row].vector, centre)
        weight, is_name = salience * term.weight, term.flags & NAME != 0
        topic, all_topic = topic + weight * fit * (not is_name), all_topic + weight * (not is_name)
        if not state.pools[0, np.uint32(term.word)].count:
            unshared, all_unshared = unshared + weight * fit, all_unshared + weight
            strange = weight * max(0.0, 1 - fit / GOOD_FIT)
            strangest = max(strangest, strange * (not is_name))
            strangest_name = max(strangest_name, strange * is_name)
    features.unshared_fit = unshared / all_unshared
    features.topic_fit = topic / all_topic
    features.strangest = strangest
    features.strangest_name = strangest_name


@compiled_inner
def _describe_terms(
    state: State, entry: Record, members: Array, uses: Array, features: Record
) -> None:
    scalars, pool, size = state.scalars, state.pools[0], len(members)
    square, name_square = add_to_pool(state, pool, members)
    _describe_fit(state, entry, features)
    burst = 0.0
    names = covered = names_covered = core = core_names = subject = shared = countries = 0.0
    salient = most_salient = salient_missed = owned = most_owned = defining = all_defining = 0.0
    all_salient, searched, country_missed = TINY, TINY, False
    for rank in range(1, entry.keys + 1):
        term = state.terms[np.uint64(scalars.query_start + rank)]
        pooled, salience = pool[np.uint32(term.word)], scalars.query_saliences[rank]
        own, is_name, is_country = term.weight**2, term.flags & NAME != 0, term.flags & COUNTRY != 0
        all_salient += own * salience**2
        searched += own * (rank <= QUERY_TERMS)
        if not pooled.count:
            salient_missed = max(salient_missed, salience * (term.flags & IN_TITLE != 0))
            country_missed |= is_country and rank <= QUERY_TERMS
            continue
        covered, names_covered = covered + own, names_covered + own * is_name
        core, core_names = core + pooled.weight**2, core_names + pooled.weight**2 * is_name
        names += term.weight * pooled.weight * is_name
        subject += own * (term.flags & SUBJECT == SUBJECT)
        shared, countries = shared + 1, countries + own * is_country
        salient += own * salience**2
        most_salient = max(most_salient, salience * pooled.count / size)
        if rank <= QUERY_TERMS:
            burst += own * scalars.query_bursts[rank]
            ownership = uses[rank] / scalars.all_uses[rank]
            owned, most_owned = owned + own * ownership, max(most_owned, salience * ownership)
            # Most of the term's uses are the candidate's, and most of the candidate has the term.
            defines = salience * ownership * pooled.count / size
            defining, all_defining = max(defining, defines), all_defining + defines
    core_name_missed = their_country_missed = 0.0
    for slot in members:
        other = state.entries[slot]
        for n in range(other.start + other.terms, other.start + other.terms + min(other.keys, 8)):
            term = state.terms[np.uint64(n)]
            if term.flags & NAME and not state.ranks[np.uint32(term.word)]:
                pooled = pool[np.uint32(term.word)]
                core_name_missed = max(core_name_missed, pooled.weight / size)
                if term.flags & COUNTRY:
                    their_country_missed = max(their_country_missed, pooled.count / size)
    clear_pool(state, pool, members)
    has_names = features.best_names > 0
    features.centre = features.mean * size / math.sqrt(square)
    features.names = min(1.0, names / (math.sqrt(name_square) * entry.name_norm)) * has_names
    topic_norms = math.sqrt((square - name_square + 0.05 * size) * (1.05 - entry.name_norm**2))
    features.topic = (features.mean * size - names) / topic_norms
    features.burst = burst / searched
    features.covered = covered
    features.names_covered = names_covered / entry.name_norm**2
    features.core_covered = core / square
    features.core_names_covered = min(1.0, core_names / name_square) * has_names
    features.salient_covered = salient / all_salient
    features.most_salient = most_salient
    features.shared_terms = math.log(1 + shared)
    features.subject_missed = _missed(subject, entry.subject_square)
    features.salient_missed = salient_missed
    features.core_name_missed = core_name_missed
    features.countries_differ = country_missed * their_country_missed
    features.only_country = countries / (covered + TINY)
    features.cohesion = (square - size) / (size * (size - 1)) if size > 1 else 0.0
    features.centre_name_share = name_square / square
    features.owned = owned / searched
    features.most_owned = most_owned
    features.defining = defining
    features.all_defining = math.log(1 + all_defining)


@compiled_inner
def describe_candidate(state: State, entry: Record, decision: Record, level: int, at: int) -> None:
    scalars, entries, features = state.scalars, state.entries, decision.features[level, at]
    members = decision.members[level, at, : decision.sizes[level, at]]
    group = state.groups[decision.groups[level, at]]
    _describe_pairs(state, entry, members, features)

    sample, whole, norm = scalars.means[0], scalars.means[1], scalars.meaning_norm
    set_sample_mean(state, sample, members)
    set_group_mean(state, whole, level, decision.groups[level, at], members)
    along, length = dot(whole, scalars.meaning) / norm, math.sqrt(dot(whole, whole) + 1)
    features.meaning = dot(sample, scalars.meaning) / (norm * math.sqrt(dot(sample, sample) + 1))
    features.whole_meaning = along / length
    features.mean_meaning = along / MEAN_LENGTH
    features.focus = length / MEAN_LENGTH
    _describe_terms(state, entry, members, scalars.uses[at + 1], features)

    features.votes = decision.votes[level, at]
    features.log_size = math.log(min(group.indexed, 100))
    features.age = gap(entry.published - entries[group.oldest].published)
    features.terms = math.log(min(max(entry.terms, 3), 200))
    features.name_share = entry.name_norm**2
    features.known = entry.known
    features.sport = entry.sport
    features.pace = pace(state)


@compiled_inner
def compare_candidates(decision: Record, level: int) -> None:
    """Add each candidate's lead over the others, which allows for a wire's own scale."""
    count = decision.count[level]
    for at in range(count):
        centre = best = meaning = names = head = centre_sum = meaning_sum = np.float32(0)
        for n in range(count):
            if n != at:
                other = decision.features[level, n]
                centre, best = max(centre, other.centre), max(best, other.best)
                meaning, names = max(meaning, other.meaning), max(names, other.names)
                head = max(head, other.head)
                centre_sum += other.centre
                meaning_sum += other.meaning
        features = decision.features[level, at]
        features.centre_lead = features.centre - centre
        features.best_lead = features.best - best
        features.meaning_lead = features.meaning - meaning
        features.names_lead = features.names - names
        features.head_lead = features.head - head
        features.others_centre = centre_sum / max(1, count - 1)
        features.others_meaning = meaning_sum / max(1, count - 1)
