"""What a thread is about, and whether two such subjects are related.

Likeness alone would relate any two takeovers, and a name alone any two stories from one country.
So each rule asks for more than one sign.
"""

from typing import NamedTuple

import numpy as np

from newsloom.publisher.overview.vectors import SAME, Vectors, similarities
from newsloom.publisher.overview.vocabulary import Vocabulary

LEAST_NEIGHBOUR = 20  # reports; fewer use too few words to show a region or a field
RUNS_THROUGH = 0.2  # the share of a thread's reports that makes a name its own


class Subject(NamedTuple):
    reports: int
    vectors: Vectors  # three rows: all its words, its names, and its other words
    names: dict[int, float]  # each one's share of the reports
    chief_name: int  # 0 if none runs through it
    is_country: bool  # whether that is a country's


def subject_of(sample: Vocabulary, reports: int) -> Subject:
    uses = sample.uses(slice(None))
    # By the square root, or its chief name would drown the other words.
    weights, is_name = np.sqrt(uses), sample.is_name & (uses > 0)
    vectors = np.vstack([sample.sum_of(weights * kind) for kind in (True, is_name, ~is_name)])
    shares = uses * is_name / len(sample.words)
    names = dict(zip(sample.terms[is_name].tolist(), shares[is_name].tolist(), strict=True))
    chief = shares.argmax() if shares.max() >= RUNS_THROUGH else 0
    return Subject(reports, vectors, names, int(sample.terms[chief]), sample.is_country[chief])


def closeness(one: Subject, other: Subject, contemporaries: list[Subject]) -> float:
    """0 unless they are related. `contemporaries` are the threads of their time, these included."""
    whole, names, rest = similarities(one.vectors, other.vectors).diagonal() / SAME
    if whole < 0.3 or names < 0.2:
        return 0.0
    mention = max(_mention(one, other, contemporaries), _mention(other, one, contemporaries))
    both_big = min(one.reports, other.reports) >= LEAST_NEIGHBOUR
    # As the revolts in Libya and Bahrain, which a headline seldom names together.
    are_alike = whole >= 0.6 or (whole >= 0.5 and rest >= 0.7)
    are_neighbours = both_big and one.is_country and other.is_country and are_alike
    # As two sides of one lawsuit.
    share_people = whole >= 0.55 and names >= 0.65 and rest >= 0.4
    # As Japan's reactors and Germany's.
    share_a_theme = mention > 0 and whole >= 0.5 and names >= 0.4 and rest >= 0.5
    # As Japan's earthquake and Toyota's stoppages.
    is_offshoot = mention >= RUNS_THROUGH and names >= 0.35 and rest >= 0.17
    return float(whole) if are_neighbours or share_people or share_a_theme or is_offshoot else 0.0


def _mention(one: Subject, other: Subject, contemporaries: list[Subject]) -> float:
    """The share of one's reports with the other's chief name, if that now mostly means it."""
    name = other.chief_name
    if name not in one.names:
        return 0.0
    uses = sum(subject.reports * subject.names.get(name, 0) for subject in contemporaries)
    return one.names[name] if other.reports * other.names[name] >= 0.6 * uses else 0.0
