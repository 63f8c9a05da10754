"""The threads, articles and arcs that a command may touch."""

from collections.abc import Collection
from copy import deepcopy

from newsloom.contracts.updates_pb2 import EditorCommand, Placement, ThreadState
from newsloom.threader.state import seen
from newsloom.threader.state.arcs import Arcs
from newsloom.threader.state.channel_state import ChannelState


class Rejection(Exception):
    """Its message is published, so it must be a fixed phrase."""


class Known:
    """What the threader holds, and else what the archive knew. It gives out copies."""

    def __init__(self, command: EditorCommand, state: ChannelState) -> None:
        self._command, self._state = command, state
        self._archived = {
            place.key: place for place in command.known_articles if self.is_listed(place.key)
        }

    def survivor(self, thread: int) -> int:
        return self._state.seen.survivor(thread)

    def thread(self, thread_id: int) -> ThreadState | None:
        archived = (thread for thread in self._command.known_threads if thread.id == thread_id)
        return deepcopy(self._state.threads.get(thread_id) or next(archived, None))

    def was_just_edited(self, thread: int) -> bool:
        """Whether by an edit that the archive had not yet seen."""
        edit = self._state.seen.get(seen.edit_name(thread))
        return bool(edit and edit.sequence > self._command.known_sequence)

    def place(self, key: str) -> Placement | None:
        held = self._state.held.get(key)
        if place := deepcopy(held.placement if held else self._archived.get(key)):
            place.thread = self.survivor(place.thread)
        return place

    def places_in(self, thread: int) -> list[Placement]:
        """In order. Those of the thread's older articles that the command left out are missing."""
        keys = [key for key, held in self._state.held.items() if held.placement.thread == thread]
        places = map(self.place, sorted({*keys, *self._archived}, key=self.order))
        return [place for place in places if place and place.thread == thread]

    def events_outside(self, thread: int, but: Collection[str]) -> set[int]:
        places = self._archived | {key: held.placement for key, held in self._state.held.items()}
        return {p.event for key, p in places.items() if p.thread != thread and key not in but}

    def arcs_around(self, keys: Collection[str]) -> Arcs[str]:
        links = self._state.arcs.around(keys)
        links.update(
            (arc.parent, arc.child, arc.similarity)
            for arc in self._command.known_arcs
            if self.is_listed(arc.parent) and self.is_listed(arc.child)
        )
        return Arcs(sorted(links))

    def order(self, key: str) -> tuple[int, int, str]:
        held = self._state.held.get(key)
        place = held.placement if held else self._archived.get(key, Placement())
        return place.published_ms, self._state.added_sequence_of(key), key

    def is_held(self, key: str) -> bool:
        return key in self._state.held

    def is_listed(self, key: str) -> bool:
        """As far as we know, it has not been withdrawn."""
        known = self._state.known(key)
        return not known or known.status == seen.LISTED

    def arrived_after(self, key: str, sequence: int) -> bool:
        return self._state.added_sequence_of(key) > sequence

    def revised_after(self, key: str, sequence: int) -> bool:
        known = self._state.known(key)
        return bool(known and known.sequence > max(sequence, known.added_sequence))
