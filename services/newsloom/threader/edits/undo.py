"""Taking an edit back. If nothing has happened since, the result is exactly what it found."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from copy import deepcopy

from newsloom.contracts.updates_pb2 import Edit, Placement, Reversal, ThreadState, ThreadUpdate
from newsloom.domain.withdrawal import Link
from newsloom.threader.edits import figures
from newsloom.threader.edits.known import Known, Rejection
from newsloom.threader.journal_to_updates import add_arcs
from newsloom.threader.kernel.state.layout import EVENT_STRIDE, MOST_EVENTS

FIGURES = ("title_key", "latest_ms", "breaking", "tally")


def take_back(reversal: Reversal, known: Known, update: ThreadUpdate) -> None:
    """Fill in the update, or raise Rejection having written nothing."""
    edit = reversal.edit
    # The publisher has looked for later edits that stand in the way, but only those that it knew.
    if known.was_just_edited(edit.thread) or known.was_just_edited(edit.from_thread):
        raise Rejection("another edit has just changed the thread; look again, and retry")
    thread = known.thread(edit.thread)
    if thread is None:
        raise Rejection("there is no such thread")
    _restore(thread, reversal)
    if edit.from_thread:
        _Return(reversal, known, update).carry_out(thread)
    else:
        update.threads.append(thread)
    update.edit.thread, update.edit.from_thread = edit.thread, edit.from_thread
    update.edit.undoes = reversal.sequence


def _restore(thread: ThreadState, reversal: Reversal) -> None:
    """Its running figures go back only if no report has changed them since."""
    before = _state_of(thread.id, reversal.threads_before)
    after = _state_of(thread.id, reversal.threads_after)
    untouched = all(getattr(thread, name) == getattr(after, name) for name in FIGURES)
    for name in ("muted", "pinned", *(FIGURES if untouched else ())):
        setattr(thread, name, getattr(before, name))


def _state_of(thread: int, states: Iterable[ThreadState]) -> ThreadState:
    return next((state for state in states if state.id == thread), ThreadState())


class _Return:
    """Of the articles that a merge, split or move took from their origin."""

    def __init__(self, reversal: Reversal, known: Known, update: ThreadUpdate) -> None:
        self._reversal, self._known, self._update = reversal, known, update
        self._origin = reversal.edit.from_thread
        self._former = {place.key: place for place in reversal.places}
        self._present = known.places_in(reversal.edit.thread)
        # A thread that the edit started has no story of its own, so all of it returns.
        self._is_whole = reversal.edit.action == Edit.ACTION_SPLIT
        keys = {place.key for place in self._present} if self._is_whole else self._returning()
        self._leaving = {place.key: deepcopy(place) for place in self._present if place.key in keys}

    def carry_out(self, thread: ThreadState) -> None:
        update, leaving = self._update, self._leaving
        origin = self._known.thread(self._origin)
        if origin is None:
            origin = deepcopy(_state_of(self._origin, self._reversal.threads_before))
            origin.id, origin.reports = self._origin, 0
            update.threads_revived.append(origin.id)
        _restore(origin, self._reversal)
        thread.reports -= min(thread.reports, figures.reports(leaving.values()))
        self._restore_places()
        origin.reports += figures.reports(leaving.values())
        figures.advance(origin, (p for p in leaving.values() if p.key not in self._former))
        if thread.title_key in leaving:
            figures.forget_title(thread)
        update.placed.extend(leaving.values())
        for state in (origin,) if self._is_whole else (thread, origin):
            if not self._known.is_listed(state.title_key):
                figures.forget_title(state)
            update.threads.append(state)
        if self._is_whole:
            update.threads_merged.add(absorbed=thread.id, survivor=origin.id)
        self._restore_arcs()

    def _returning(self) -> set[str]:
        keys = {place.key for place in self._present if place.key in self._former}
        if self._reversal.merged:
            self._add_followers(keys)
        return keys | {place.key for place in self._present if place.copy_of in keys}

    def _add_followers(self, keys: set[str]) -> None:
        """A report that arrived during a merge goes with its event, or else its closest parent."""
        known, reversal, arrived = self._known, self._reversal, set(self._reversal.arrived)
        newcomers: dict[str, Placement] = {}
        sides: defaultdict[int, set[bool]] = defaultdict(set)  # by event: whether its articles go
        for place in self._present:
            is_new = place.key in arrived or known.arrived_after(place.key, reversal.sequence)
            if not is_new or place.pinned or place.key in keys:
                sides[place.event].add(place.key in keys)
            elif not place.copy_of:
                newcomers[place.key] = place
        arcs = known.arcs_around(newcomers)
        for key, place in newcomers.items():
            side = sides[place.event]
            closest = max((link for link in arcs.into(key) if link[2]), key=_strength, default=None)
            goes = True in side if len(side) == 1 else bool(closest and closest[0] in keys)
            side.add(goes)
            if goes:
                keys.add(key)

    def _restore_places(self) -> None:
        leaving, former, sequence = self._leaving, self._former, self._update.sequence
        renumbered = {p.event: former[key].event for key, p in leaving.items() if key in former}
        taken, fresh = self._known.events_outside(self._origin, but=leaving), dict[int, int]()
        for key, place in leaving.items():
            event = former[key].event if key in former else renumbered.get(place.event, place.event)
            if event in taken:  # an event lies within one thread
                event = sequence + fresh.setdefault(event, len(fresh) % MOST_EVENTS) * EVENT_STRIDE
            place.thread, place.event = self._origin, event
            place.pinned = former.get(key, place).pinned
            place.copy_of = place.copy_of if place.copy_of in leaving else ""
        for place in leaving.values():
            # A copy that was moved alone became a report, and may have copies of its own by now.
            if original := self._former_original(place.copy_of or place.key):
                place.copy_of, place.event = original.copy_of or original.key, original.event

    def _former_original(self, key: str) -> Placement | None:
        """If it stayed in the origin, and the article still has the words that it had."""
        former = self._former.get(key)
        if not former or self._known.revised_after(key, self._reversal.sequence):
            return None
        original = self._known.place(former.copy_of)
        return original if original and original.thread == self._origin else None

    def _restore_arcs(self) -> None:
        reversal, leaving = self._reversal, self._leaving
        added = {(arc.parent, arc.child) for arc in reversal.arcs_added}
        affected = {*leaving, *(a.child for a in (*reversal.arcs_added, *reversal.arcs_removed))}
        arcs = self._known.arcs_around(affected)
        removed = [
            link
            for link in sorted(arcs.around(affected))
            if link[:2] in added or (link[0] in leaving) != (link[1] in leaving)
        ]
        restored = [
            (arc.parent, arc.child, arc.similarity)
            for arc in reversal.arcs_removed
            if self._may_link(arc.parent, arc.child)
        ]
        for parent, child, _ in removed:
            arcs.remove(parent, child)
        for link in restored:
            arcs.add(*link)
        affected.update(child for _, child, _ in removed)
        orphans = affected - arcs.parents.keys() - set(reversal.roots)
        add_arcs(self._update.arcs_removed, removed)
        add_arcs(self._update.arcs_added, restored + self._new_parents(orphans))

    def _may_link(self, parent_key: str, child_key: str) -> bool:
        parent, child = self._place(parent_key), self._place(child_key)
        if not (parent and child):
            return False
        return parent.thread == child.thread and parent.published_ms <= child.published_ms

    def _new_parents(self, orphans: set[str]) -> list[Link[str]]:
        """One whose parents have been killed, or are now in another thread, follows the report
        before it."""
        order, links = self._known.order, []
        reports = defaultdict(list)
        keys = [place.key for place in (*self._present, *self._known.places_in(self._origin))]
        for place in filter(None, map(self._place, sorted(keys, key=order))):
            if not place.copy_of:
                reports[place.thread].append(place.key)
        for place in filter(None, map(self._place, sorted(orphans, key=order))):
            if earlier := bisect_left(reports[place.thread], order(place.key), key=order):
                links.append((place.copy_of or reports[place.thread][earlier - 1], place.key, 0.0))
        return links

    def _place(self, key: str) -> Placement | None:
        """Once the undo is done."""
        return self._leaving.get(key) or self._known.place(key)


def _strength(link: Link[str]) -> float:
    return link[2]
