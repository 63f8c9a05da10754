"""What one feed's admission remembers, and for how long."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.identities_pb2 import Identity
from newsloom.domain.times import DAY_MS
from newsloom.gatherer.admission import embargo, likeness
from newsloom.gatherer.admission.delivery import Arrival, text_hash
from newsloom.gatherer.admission.forgotten import Forgotten
from newsloom.gatherer.admission.namesakes import LISTED, Namesakes
from newsloom.gatherer.admission.versions import describe

# Once unseen for this long, an article loses its other names and the sketch of its body.
TRIM_MS = 30 * DAY_MS
# After this only its row in `Forgotten` stays. Over a year, since some senders number by the year.
FORGET_MS = 400 * DAY_MS
# A quiet feed keeps this many records whole, and a busy one no more than that many.
# Kills, embargoes and the records that list an id's other articles are never forgotten.
FEWEST = 10_000
MOST = 500_000
# The record under this key holds the highest revision that has been forgotten.
_FORGOTTEN = "forgotten"
_BARRED_STATES = (Identity.STATE_CANCELED, Identity.STATE_WITHHELD, Identity.STATE_HELD)
_TWINS, _COPIES = 4, 64  # thousands may share a stock summary


class KeysByHash:
    def __init__(self) -> None:
        self._keys: dict[int, dict[str, None]] = defaultdict(dict)

    def add(self, hashed: int, key: str) -> None:
        self._keys[hashed][key] = None

    def latest(self, hashed: int) -> Iterable[str]:
        """Those that were first added last come first."""
        return reversed(self._keys.get(hashed, {}))


class Identities:
    """A plain new article is kept as it is, and its identity is computed when first needed."""

    def __init__(self, stored: Mapping[str, bytes]) -> None:
        stored = dict(stored)
        self.forgotten = Forgotten(stored)
        self.records: dict[str, bytes | Arrival] = {**stored}
        self._pages: dict[str, bytes] = {}  # of `forgotten`, still to be stored
        self.changed: list[str] = []
        # The keys of killed and held articles, by each hash of their words and by their state.
        self.barred: dict[tuple[int, int], dict[str, None]] = defaultdict(dict)
        self._barred_by_key: dict[str, list[tuple[int, int]]] = {}
        # By the key of each member. A group is indexed when a kill first names it.
        self._groups: dict[str, Namesakes] = {}
        # The keys of articles that are out, by their bodies. Made when an embargo first needs it.
        self._out: KeysByHash | None = None
        self.new_index = KeysByHash
        self._out_changes = 0  # how many of `changed` it has taken in
        self._swept_ms = self._kept = 0
        for key, packed in stored.items():
            if (identity := Identity.FromString(packed)).state:
                self._index(key, identity)

    @property
    def first_revision(self) -> int:
        """Above any that a forgotten key had, so that a late kill is not taken for a repeat."""
        forgotten = self.get(_FORGOTTEN)
        return forgotten.revision + 1 if forgotten else 1

    def get(self, key: str) -> Identity | None:
        record = self.records.get(key)
        if isinstance(record, tuple):
            article, delivery = record
            identity = describe(article, delivery, article.received_ms)
            likeness.add_sketches(identity, article)
            if article.status or article.embargo_lifted:
                embargo.note(identity, article, article.received_ms)
            identity.revision, identity.out = article.revision, True
            self.records[key] = identity.SerializeToString()
            return identity
        if record is not None:
            return Identity.FromString(record)
        if old := self.forgotten.get(key):
            old.revision = self.first_revision - 1
        return old

    def resolve(self, key: str) -> tuple[str, Identity] | None:
        """The article that a key or another name leads to."""
        identity = self.get(key)
        if identity and identity.same_as:
            key = identity.same_as
            identity = self.get(key)
        return (key, identity) if identity and not identity.same_as else None

    def namesakes(self, first: tuple[str, Identity]) -> Namesakes:
        """This article, and all that came under its id after it."""
        if (group := self._groups.get(first[0])) and group.places[first[0]] == 0:
            return group
        found, keys, group = [first], {first[0]}, Namesakes()
        overflows = len(first[1].namesakes) >= LISTED
        for _, identity in found if overflows else [first]:
            others = [other for other in identity.namesakes if other not in keys]
            keys.update(others)
            found += filter(None, map(self.resolve, others))
        for key, identity in (first, *found[:0:-1]):
            group.put(key, identity)
        if overflows:
            self._groups.update(dict.fromkeys(group.places, group))
        return group

    def join(self, key: str, first: str) -> None:
        """Call it before a new namesake is put."""
        if first in self._groups:
            self._groups[key] = self._groups[first]

    def barred_like(self, article: Article) -> list[tuple[int, str]]:
        """A few killed articles, then held ones, that share a hash with it: each hash and key."""
        hashes = (text_hash(article), *likeness.fingerprints(article)) if self.barred else ()
        return [
            (hashed, key)
            for state in _BARRED_STATES
            for hashed in hashes
            if (hashed, state) in self.barred
            for key in islice(reversed(self.barred[hashed, state]), _TWINS)
        ]

    def out_like(self, new: Identity) -> list[tuple[str, Identity]]:
        """The latest few articles that are out with this body or, if it has none, these words."""
        if self._out is None:
            self._out = self.new_index()
            self._index_out(self.records)
        else:
            self._index_out(self.changed[self._out_changes :])
        self._out_changes = len(self.changed)
        keys = (
            key
            for hashed in {new.body or new.words, new.text}
            for key in islice(self._out.latest(hashed), _COPIES)
        )
        return [
            (key, each) for key in dict.fromkeys(keys) if (each := self.get(key)) and _is_out(each)
        ]

    def put(self, key: str, identity: Identity) -> None:
        self.records[key] = identity.SerializeToString()
        self.changed.append(key)
        self._index(key, identity)
        if key in self._groups:
            self._groups[key].put(key, identity)

    def name(self, alias: str, key: str, now_ms: int) -> None:
        self.put(alias, Identity(same_as=key, seen_ms=now_ms))

    def touch(self, key: str, now_ms: int) -> None:
        """Keeps whatever a feed still lists, at the cost of one write a week."""
        identity = self.get(key)
        if identity and now_ms - identity.seen_ms > TRIM_MS // 4:
            identity.seen_ms = now_ms
            self.put(key, identity)

    def take_changes(self) -> dict[str, bytes | None]:
        changes: dict[str, bytes | None] = {**self._pages}
        self._index_out(self.changed[self._out_changes :])
        for key in self.changed:
            if isinstance(self.records.get(key), tuple):
                self.get(key)
            record = self.records.get(key)
            changes[key] = record if isinstance(record, bytes) else None
        self.changed.clear()
        self._pages, self._out_changes = {}, 0
        return changes

    def drop_changes(self) -> None:
        """In place of `take_changes`, where nothing is stored."""
        self._index_out(self.changed[self._out_changes :])
        self.changed.clear()
        self._out_changes = 0

    def forget(self, now_ms: int) -> None:
        """Trims and drops old records. It looks once a day, or when the feed is a tenth over."""
        count = len(self.records) - len(self._barred_by_key) - self._kept
        if now_ms - self._swept_ms < DAY_MS and count <= MOST * 1.1:
            return
        self._swept_ms, self._kept, self._out = now_ms, 0, None
        self._groups.clear()
        ages = sorted(
            (identity.seen_ms, key)
            for key in self.records
            if key != _FORGOTTEN and (identity := self.get(key)) and not identity.state
        )
        highest, dropped = self.first_revision - 1, []
        for place, (seen_ms, key) in enumerate(ages):
            left, age = len(ages) - place, now_ms - seen_ms
            if left <= MOST and (left <= FEWEST or age <= TRIM_MS):
                break
            identity = self.get(key) or Identity()
            if identity.namesakes or identity.same_as in self._barred_by_key:
                self._kept += 1
            elif left > MOST or age > FORGET_MS or identity.same_as:
                highest = max(highest, identity.revision)
                dropped += [] if identity.same_as else [(key, identity)]
                del self.records[key]
                self.changed.append(key)
                continue
            if not (identity.trimmed or identity.same_as):
                identity.trimmed, identity.body_sketch, identity.title_words = True, b"", b""
                self.put(key, identity)
        self._pages |= self.forgotten.add(dropped)
        if highest >= self.first_revision:
            self.put(_FORGOTTEN, Identity(revision=highest))

    def _index_out(self, keys: Iterable[str]) -> None:
        if self._out is None:
            return
        for key in keys:
            if isinstance(record := self.records.get(key), tuple):  # this spares its sketches
                words, body = likeness.fingerprints(record[0])
                self._out.add(body or words or text_hash(record[0]), key)
            elif (each := self.get(key)) and _is_out(each):
                # A record of the first release has only the hash of its text.
                self._out.add(each.body or each.words or each.text, key)

    def _index(self, key: str, identity: Identity) -> None:
        for each in self._barred_by_key.pop(key, ()):
            del self.barred[each][key]
            if not self.barred[each]:
                del self.barred[each]
        if identity.state:
            # Where an earlier version is still out, its words are no secret.
            hashes = hashes_of(identity, past=not identity.out)
            self._barred_by_key[key] = [(each, identity.state) for each in hashes]
            for each in self._barred_by_key[key]:
                self.barred[each][key] = None


def _is_out(identity: Identity) -> bool:
    return identity.out and not identity.state


def hashes_of(identity: Identity, past: bool = True) -> set[int]:
    earlier = identity.past_words if past else ()
    return {identity.text, identity.words, identity.body, *earlier} - {0}
