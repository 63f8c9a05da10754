"""The arrays that the compiled engine works on.

A slot, word or group number is only where a thing happens to be stored, and differs after a
restart. No decision may depend on one: ties go by `revised_sequence`.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from newsloom.domain.jit import by_address
from newsloom.domain.signature import MEANING_SIZE, MOST_SOUNDS
from newsloom.domain.terms import IN_LEAD, IN_TITLE, NAME
from newsloom.domain.word_table import VECTOR_SIZE, WordTable

Record: TypeAlias = Any  # a row of one of the dtypes below; compiled code reads fields by name
Array: TypeAlias = Any

NONE = -1
TINY = 1e-9
HEAD = IN_TITLE | IN_LEAD
SUBJECT = IN_TITLE | NAME  # both: who or what the headline is about
COUNTRY = 256  # a flag of a held term, beyond those that are stored

# A split or an edit can start several events at once, so their ids are its sequence number plus
# multiples of this. They stay below 2**53, which JavaScript can hold.
EVENT_STRIDE, MOST_EVENTS = 1 << 40, 1 << 13

# Every held article is in one group at each level.
EVENT, THREAD, QUEUE = 0, 1, 2
# The two groups at the queue level.
WINDOW, ANCHORS = 0, 1

MOST_TERMS = 1000  # of a longer article the default profile holds only the first
KEY_TERMS = 64  # that index an article, in the default profile
QUERY_TERMS = 16  # the heaviest of those, which it is searched by
HITS = 24  # similar articles looked at for each arrival
NEIGHBOURS = 40  # and those similar in signature
CANDIDATES = 5  # events, and threads, that the model chooses among
SAMPLE = 10  # articles that stand for a candidate
HIDDEN = 32  # units in each of the model's networks
MOST_GENRE_FEATURES = 64
SCORE_BUCKETS = 256


def record_type(
    *groups: tuple[Any, str], **nested: tuple[Any, tuple[int, ...]]
) -> np.dtype[np.void]:
    """Each group is a type and the names that have it. Each keyword is an array field."""
    fields: list[Any] = [(name, kind) for kind, names in groups for name in names.split()]
    return np.dtype(fields + [(name, *shape) for name, shape in nested.items()], align=True)


def with_vector(kind: str, names: Iterable[str], size: int) -> np.dtype[np.void]:
    """A record of fields of one type, whose field `vector` is the same memory as an array."""
    step = np.dtype(kind).itemsize
    fields: Any = {name: (kind, n * step) for n, name in enumerate(names)}
    fields["vector"] = (kind, (size,)), 0
    dtype: np.dtype[np.void] = np.dtype(fields, align=True)
    return dtype


# What the engine needs of an article besides its analysis. The hashes are 0 for none.
# These bytes are stored with each held article, so a change here needs a migration.
ARRIVAL = record_type(
    ("i8", "published source slug id derived_from"),
    ("?", "dated amends"),
)

# Where a stored article stood.
PLACE = record_type(
    ("i8", "added_sequence revised_sequence copy_of event thread"),
    ("?", "routine has_late_parent was_moved was_split_off anchored"),
)

# A held article. The two sequence numbers are of the updates that added it, and that last added
# or revised it. From `start`, `terms` holds all its terms, its key terms, then its phrases.
# `position` numbers the window's articles without gaps, from any start.
# `known` is 1 for English, and 0 where the word table has few of its terms.
ENTRY = record_type(
    ("i8", "added_sequence revised_sequence published source slug id copy_of start position"),
    ("u8", "headline sketch"),
    ("i4", "terms keys phrases length title_words form next_free"),
    ("f4", "name_norm subject_square head_norm number_norm known sport release formulaic"),
    ("?", "routine indexed has_late_parent was_moved was_split_off"),
    group=("i4", (3,)),
    older=("i4", (3,)),
    newer=("i4", (3,)),
    vector=("i1", (VECTOR_SIZE,)),
)

# In a key term, `count` is its place among the article's terms.
HELD_TERM = record_type(("i4", "word"), ("f4", "weight"), ("u2", "count flags"))

# A term or phrase that some held article has. `reports` and `names` leave out copies.
# Its postings run from `first` to `end`, within the rows from `base` to `limit` that are its own.
# `row` and `frequency` are a term's in the word table. `mark` and `place` are scratch space.
WORD = record_type(
    ("u8", "id"),
    ("i8", "mark"),
    ("i4", "next holders reports names base first end limit place row"),
    ("f4", "frequency"),
)

# A word's total weight in a sample of articles, and how many of them have it.
POOLED = record_type(("f4", "weight"), ("i4", "count"))

POSTING = record_type(("i4", "slot"), ("f4", "weight"))

# An event, thread or queue. The fields after `id` are a thread's published statistics.
# Threads of one `family` are parts of one that was split.
GROUP = record_type(
    ("i4", "oldest newest held indexed next_free"),
    ("i8", "id reports latest title next_review family"),
    ("f8", "breaking burst baseline"),
    ("?", "muted pinned"),
)

HIT = record_type(("i4", "slot"), ("f4", "score"))
MATCH = record_type(("i4", "slot next"), ("f4", "score"))  # a link in a chain of possible hits

# How the arriving article compares with a held one, worked out at most once.
PAIR = record_type(
    ("i8", "mark"),
    ("f4", "cosine names head numbers meaning idf_sum rarest rarest_name their_subject gap"),
)

# The profile, the counters and small scratch space.
SCALARS = record_type(
    ("i8", "window anchors parents"),
    ("f8", "threshold"),
    ("i8", "sequence clock mark pair_mark query_start reports foreign_reports moved hits links"),
    ("i8", "entry_top word_top group_top term_top posting_top live_words live_postings"),
    ("i8", "free_entry free_word free_group next_position"),
    ("f8", "max_idf meaning_norm"),
    ("?", "paper"),
    vector_sum=("i8", (VECTOR_SIZE,)),  # of the window's reports
    background=("i2", (VECTOR_SIZE,)),  # their mean
    meaning=("i2", (VECTOR_SIZE,)),  # the new article's vector, less that
    total=("f4", (VECTOR_SIZE,)),
    sums=("i4", (2, VECTOR_SIZE)),
    means=("i2", (2, VECTOR_SIZE)),
    normal=("i2", (VECTOR_SIZE,)),
    samples=("i4", (2, SAMPLE)),
    bucket_starts=("i4", (SCORE_BUCKETS,)),
    genre_features=("i4", (MOST_GENRE_FEATURES,)),
    # By the rank of the new article's key terms, from 1.
    query_idfs=("f4", (KEY_TERMS + 1,)),
    query_saliences=("f4", (KEY_TERMS + 1,)),
    query_bursts=("f4", (QUERY_TERMS + 1,)),
    all_uses=("f4", (QUERY_TERMS + 1,)),
    uses=("i4", (CANDIDATES + 1, QUERY_TERMS + 1)),
    hidden=("f4", (HIDDEN,)),
)

# A held article's signature. `older` and `newer` chain those in English, and those not. The
# numbers of type f4 are how it compares with the arriving article, if `mark` is that one's.
HELD_SIGNATURE = record_type(
    ("i8", "mark language"),
    ("i4", "sound_count older newer"),
    ("f4", "norm meaning sound likeness"),
    sounds=("u2", (MOST_SOUNDS,)),
    vector=("i1", (MEANING_SIZE,)),
)

# The held reports in one language, and their vectors.
TALLY = record_type(
    ("i8", "mark reports"), total=("i8", (MEANING_SIZE,)), mean=("i2", (MEANING_SIZE,))
)

LANGUAGE_SCALARS = record_type(
    ("i8", "neighbours query_sounds retold"),
    ("f8", "query_norm retelling sure_by_terms"),
    ("?", "is_first_in_language"),
    newest=("i8", (2,)),
    query=("i2", (MEANING_SIZE,)),  # the new article's vector, less its language's mean
    centres=("f4", (2, MEANING_SIZE)),
)


class Languages(NamedTuple):
    scalars: Record
    held: Array  # by slot
    tallies: Array  # by language
    sound_reports: Array  # by sound key
    networks: Array
    neighbours: Array
    choices: Array  # of one, the latest
    # Scratch space, by sound key.
    query_rarities: Array
    pools: Array


@by_address
class State(NamedTuple):
    scalars: Record
    entries: Array
    terms: Array
    words: Array
    buckets: Array
    postings: Array
    groups: Array
    vector_sums: Array  # by group: of a thread's held reports
    # By slot, and close together for speed: its event and thread again, and its `published`.
    memberships: Array
    times: Array
    table: WordTable
    genre_weights: Array
    languages: Languages
    hits: Array
    links: Array
    # Scratch space: by word, by group, and by slot or as long as that.
    ranks: Array
    pools: Array
    group_marks: Array
    scores: Array
    touched: Array
    matches: Array
    pairs: Array
    members: Array
    sides: Array
