"""Merging, splitting, moving, renaming and muting. Kills go the way of any other withdrawal."""

from collections.abc import Iterable

from newsloom.contracts.updates_pb2 import Edit, EditorCommand, Placement, ThreadState, ThreadUpdate
from newsloom.threader.edits import figures
from newsloom.threader.edits.known import Known, Rejection
from newsloom.threader.edits.undo import take_back
from newsloom.threader.journal_to_updates import add_arcs
from newsloom.threader.kernel.state.layout import EVENT_STRIDE, MOST_EVENTS
from newsloom.threader.state.channel_state import ChannelState


def decide(command: EditorCommand, state: ChannelState, update: ThreadUpdate) -> None:
    """Fill in the update, or raise Rejection having written nothing."""
    if 0 < command.known_sequence < state.rethreaded:
        raise Rejection("the channel has been threaded again since")
    known = Known(command, state)
    editor = _Editor(command, known, update)
    match command.WhichOneof("action"):
        case "merge":
            editor.merge(command.merge.absorbed, command.merge.survivor)
        case "split":
            editor.split(command.split.thread, command.split.keys)
        case "move":
            editor.move(command.move.key, command.move.to_thread)
        case "rename":
            editor.rename(command.rename.thread, command.rename.title)
        case "mute":
            editor.mute(command.mute.thread, command.mute.muted)
        case "undo":
            take_back(command.undo, known, update)
            update.titles.extend(command.titles)
        case "erase_title":
            return  # it changes only the log
        case _:
            raise Rejection(command.reject or "the command has no action")
    update.edit.MergeFrom(edit_of(command))


def edit_of(command: EditorCommand) -> Edit:
    """What was asked for, by whom and when."""
    is_unmuting = command.HasField("mute") and not command.mute.muted
    name = "unmute" if is_unmuting else str(command.WhichOneof("action"))
    action = Edit.Action.Value(f"ACTION_{name.upper()}")
    return Edit(action=action, editor=command.editor, made_ms=command.made_ms)


class _Editor:
    def __init__(self, command: EditorCommand, known: Known, update: ThreadUpdate) -> None:
        self._command, self._known, self._update = command, known, update

    def merge(self, absorbed_id: int, survivor_id: int) -> None:
        absorbed, survivor = self._thread(absorbed_id), self._thread(survivor_id)
        if absorbed.id == survivor.id:
            raise Rejection("they are already one thread")
        survivor.muted &= absorbed.muted  # a story that was on show must not vanish
        self._absorb(absorbed, survivor)

    def split(self, thread: int, keys: Iterable[str]) -> None:
        origin = self._thread(thread)
        leaving = self._with_copies(origin, keys)
        if figures.reports(leaving.values()) >= origin.reports:
            raise Rejection("a split must leave something behind")
        started = ThreadState(id=self._update.sequence, pinned=True)
        self._transfer(origin, leaving, started)
        self._update.threads_started.append(started.id)
        self._update.threads_split.add(origin=origin.id, started=started.id)

    def move(self, key: str, to_thread: int) -> None:
        target, origin = self._thread(to_thread), self._thread(self._place(key).thread)
        if origin.id == target.id:
            raise Rejection("the article is already in that thread")
        leaving = self._with_copies(origin, [key])
        if figures.reports(leaving.values()) >= origin.reports:
            self._absorb(origin, target)
        else:
            self._transfer(origin, leaving, target)

    def rename(self, thread: int, title: str) -> None:
        self._finish(self._unmerged(thread))
        self._update.titles.add(thread=thread, number=self._update.sequence if title else 0)

    def mute(self, thread_id: int, muted: bool) -> None:
        thread = self._unmerged(thread_id)
        thread.muted = muted
        self._finish(thread)

    def _thread(self, thread_id: int) -> ThreadState:
        """Pinned, since a later merge by the algorithm could undo whatever is now done to it."""
        thread = self._known.thread(self._known.survivor(thread_id))
        if thread is None:
            raise Rejection("there is no such thread")
        thread.pinned = True
        return thread

    def _unmerged(self, thread: int) -> ThreadState:
        """What the editor meant for one story must not be done to the larger one that took it."""
        if self._known.survivor(thread) != thread:
            raise Rejection("the thread has been merged into another")
        return self._thread(thread)

    def _place(self, key: str) -> Placement:
        if (place := self._known.place(key)) is None:
            raise Rejection("there is no such article")
        return place

    def _with_copies(self, origin: ThreadState, keys: Iterable[str]) -> dict[str, Placement]:
        named = {key: self._place(key) for key in keys}
        if not named or any(place.thread != origin.id for place in named.values()):
            raise Rejection("the articles are not all in that thread")
        places = self._known.places_in(origin.id)
        return {p.key: p for p in places if p.key in named or p.copy_of in named}

    def _absorb(self, absorbed: ThreadState, survivor: ThreadState) -> None:
        update = self._update
        update.threads_merged.add(absorbed=absorbed.id, survivor=survivor.id)
        for place in self._known.places_in(absorbed.id):
            if self._known.is_held(place.key):
                place.thread = survivor.id
                update.placed.append(place)
        figures.absorb(survivor, absorbed)
        if not self._known.was_just_edited(survivor.id):  # it may have been given its own
            update.titles.extend(t for t in self._command.titles if t.thread == survivor.id)
        self._finish(survivor, absorbed.id)

    def _transfer(
        self, origin: ThreadState, leaving: dict[str, Placement], target: ThreadState
    ) -> None:
        update, events = self._update, dict[int, int]()
        origin.reports -= figures.reports(leaving.values())
        for place in leaving.values():
            number = events.setdefault(place.event, len(events) % MOST_EVENTS)
            place.thread, place.event = target.id, update.sequence + number * EVENT_STRIDE
            place.copy_of, place.pinned = place.copy_of if place.copy_of in leaving else "", True
        update.placed.extend(leaving.values())
        target.reports += figures.reports(leaving.values())
        figures.advance(target, leaving.values())
        if origin.title_key in leaving:
            figures.forget_title(origin)
        update.threads.append(origin)
        self._cut(leaving)
        self._finish(target, origin.id)

    def _cut(self, leaving: dict[str, Placement]) -> None:
        """Remove the arcs between the articles that go and those that stay, and close the gaps."""
        known = self._known
        removed, added = known.arcs_around(leaving).split(leaving, known.order)
        add_arcs(self._update.arcs_removed, removed)
        # Without both times, an arc might run backwards.
        dated = (link for link in added if known.place(link[0]) and known.place(link[1]))
        add_arcs(self._update.arcs_added, dated)

    def _finish(self, thread: ThreadState, from_thread: int = 0) -> None:
        update = self._update
        update.threads.append(thread)
        update.edit.thread, update.edit.from_thread = thread.id, from_thread
        for link in self._command.links:
            ends = map(self._known.place, (link.parent, link.child))
            if all(end and end.thread in (thread.id, from_thread) for end in ends):
                update.arcs_added.append(link)
