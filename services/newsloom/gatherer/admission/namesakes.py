"""An index of the articles that have had one id, so that a kill need not read them all."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator

from newsloom.contracts.identities_pb2 import Identity
from newsloom.gatherer.admission.versions import STATES, time_of

# An id's first article lists this many later ones. Each of those may carry one more.
LISTED = 16
_Entry = tuple[int, int, str]  # its time, its place in order of arrival, and its key


class Namesakes:
    """Where a method takes a link's hash, 0 stands for any link."""

    def __init__(self) -> None:
        self.places: dict[str, int] = {}  # the first article has 0
        self._lists: dict[tuple[int, int], list[_Entry]] = defaultdict(list)
        self._entries: dict[str, tuple[_Entry, list[list[_Entry]]]] = {}
        self._marks: dict[int, set[int]] = defaultdict(set)

    def put(self, key: str, identity: Identity) -> None:
        if key in self._entries:
            entry, lists = self._entries[key]
            for entries in lists:
                del entries[bisect_left(entries, entry)]
        entry = time_of(identity), self.places.setdefault(key, len(self.places)), key
        changes = set(STATES.values()) - {identity.state}
        states = {0} if identity.state == Identity.STATE_CANCELED else {0, *changes}
        links = {0, identity.link}
        self._entries[key] = entry, [self._lists[link, state] for link in links for state in states]
        for entries in self._entries[key][1]:
            insort(entries, entry)
        for link in links:
            self._marks[link].update(identity.versions)

    def has(self, link: int) -> bool:
        return bool(self._lists.get((link, 0)))

    def has_had(self, link: int, mark: int) -> bool:
        """Whether any of them has had this version or kill."""
        return mark in self._marks[link]

    def latest(self, link: int) -> str:
        return self._lists[link, 0][-1][2]

    def short_of(self, link: int, state: int) -> Iterator[str]:
        """Those that a kill which leads to this state would change, earliest first."""
        return (key for _, _, key in self._lists[link, state])
