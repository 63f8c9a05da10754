"""The Python interface to the kernel: it grows the arrays, calls in, and collects the journal."""

import numpy as np

from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.withdrawal import successor_of
from newsloom.threader.arrival_fields import arrivals_of
from newsloom.threader.kernel import restore as restoring
from newsloom.threader.kernel.decide.decision import DECISION
from newsloom.threader.kernel.score.model import load_model
from newsloom.threader.kernel.state.allocate import SPARE, new_state, with_room
from newsloom.threader.kernel.state.journal import Page, new_journal, take_page
from newsloom.threader.kernel.state.layout import EVENT, NONE, THREAD, Array, Record
from newsloom.threader.kernel.step import ADD, CONSIDER, Columns, receive
from newsloom.threader.profile import Profile
from newsloom.threader.stored_stats import STATS_FIELDS


def columns_of(batch: AnalyzedBatch) -> Columns:
    arrivals = arrivals_of(batch.articles)
    return Columns(arrivals, batch.traits, batch.terms, batch.bounds, batch.signatures)


class Engine:
    """One channel's window and threads. Articles are named by the update that added them."""

    def __init__(self, profile: Profile, model: Array | None = None, decisions: int = 1) -> None:
        self.state = new_state(profile)
        self.decisions: Array = np.zeros(decisions, DECISION)
        self._model = load_model(profile.model) if model is None else model
        self._journal = new_journal(len(self.state.entries))

    @property
    def sequence(self) -> int:
        return int(self.state.scalars["sequence"])

    @property
    def clock(self) -> int:
        return int(self.state.scalars["clock"])

    def set_clock(self, clock_ms: int) -> None:
        self.state.scalars["clock"] = clock_ms

    def advance(self) -> int:
        """Take a sequence number for a step that is not an article's arrival."""
        self.state.scalars["sequence"] += 1
        return self.sequence

    def skip_to(self, sequence: int) -> None:
        """Pass over the steps that another engine has taken."""
        self.state.scalars["sequence"] = sequence

    def add(self, batch: Columns, start: int, end: int) -> list[Page]:
        return self._receive(batch, start, end, ADD)

    def consider(self, batch: Columns, row: int) -> Record:
        """Score an article without taking it in."""
        self._receive(batch, row, row + 1, CONSIDER)
        return self.decisions[row % len(self.decisions)]

    def revise(self, batch: Columns, row: int, added_sequence: int) -> list[Page]:
        slot = self._slot_of(added_sequence)
        if slot != NONE:
            return self._receive(batch, row, row + 1, slot)
        self.consider(batch, row)
        self.advance()
        return []

    def withdraw(self, added_sequence: int) -> list[Page]:
        """Remove the article, promote a held copy of it, and replace any title that it gave."""
        self.advance()
        if not added_sequence:
            return []
        entries, groups, slot = self._entries, self.state.groups, self._slot_of(added_sequence)
        held = entries["added_sequence"] > 0
        copied = np.flatnonzero(held & (entries["copy_of"] == added_sequence))
        copies = sorted(copied.tolist(), key=self._order)  # slots would differ after a restart
        successor = successor_of(copies, self._order)
        titled = (groups["title"] == added_sequence) & (groups["held"] > 0)
        threads = set(np.flatnonzero(titled).tolist())
        if successor is not None:
            entries["copy_of"][copies] = entries["added_sequence"][successor]
            self._promote(successor)
        if slot != NONE:
            thread = int(entries["group"][slot, THREAD])
            groups["reports"][thread] -= bool(entries["indexed"][slot]) and successor is None
            threads.add(thread)
            restoring.remove(self.state, slot)
        for thread in threads:
            if groups["title"][thread] == added_sequence:
                restoring.retitle(self.state, thread)
        changed = np.array(copies, np.int64), np.array(sorted(threads), np.int64)
        restoring.record_changes(self.state, self._journal, *changed)
        return [take_page(self._journal)]

    def forget(self, added_sequence: int) -> None:
        """Stop holding an article, as if it had left the window."""
        restoring.remove(self.state, self._slot_of(added_sequence))

    def move(self, added_sequence: int, thread: int, event: int, copy_of: int) -> None:
        """Put a held article where an editor's command says. `copy_of` is 0 for a report."""
        slot = self._slot_of(added_sequence)
        for level, group_id in ((THREAD, thread), (EVENT, event)):
            restoring.regroup(self.state, slot, level, self._group_of(level, group_id), group_id)
        was_copy, self._entries["copy_of"][slot] = bool(self._entries["copy_of"][slot]), copy_of
        if was_copy and not copy_of:
            self._promote(slot)
        elif copy_of and not was_copy:
            restoring.demote(self.state, slot)

    def set_thread_stats(self, thread: int, stats: tuple[float, ...]) -> None:
        group = self._group_of(THREAD, thread)
        if group != NONE:
            self.state.groups[STATS_FIELDS][group] = stats

    def restore(
        self,
        batch: Columns,
        places: Array,
        thread_stats: dict[int, tuple[float, ...]],
        sequence: int,
        clock: int,
    ) -> None:
        scalars, groups = self.state.scalars, self.state.groups
        scalars["sequence"], scalars["clock"] = sequence, clock
        for level in ("event", "thread"):
            ids, numbers = np.unique(places[level], return_inverse=True)
            opened = groups[scalars["group_top"] : scalars["group_top"] + len(ids)]
            opened["id"], opened["oldest"], opened["newest"] = ids, NONE, NONE
            places[level] = numbers + scalars["group_top"]
            scalars["group_top"] += len(ids)
        row = 0
        while row < len(places):
            self._make_room(batch, row)
            row = restoring.restore(self.state, batch, places, row)
        if len(ids):
            opened[STATS_FIELDS] = [thread_stats[thread] for thread in ids.tolist()]

    def counts(self) -> dict[int, int]:
        """For each term, the held reports that have it."""
        words = self.state.words[self.state.words["reports"] > 0]
        return dict(zip(words["id"].tolist(), words["reports"].tolist(), strict=True))

    @property
    def _entries(self) -> Array:
        return self.state.entries[: self.state.scalars["entry_top"]]

    def _slot_of(self, added_sequence: int) -> int:
        slots = np.flatnonzero(self._entries["added_sequence"] == added_sequence)
        return int(slots[0]) if added_sequence and len(slots) else NONE

    def _order(self, slot: int) -> tuple[int, int]:
        entry = self.state.entries[slot]
        return entry["published"], entry["added_sequence"]

    def _group_of(self, level: int, group_id: int) -> int:
        groups = self.state.groups[: self.state.scalars["group_top"]]
        for group in np.flatnonzero(groups["id"] == group_id).tolist():
            newest = groups["newest"][group]
            if newest != NONE and self._entries["group"][newest, level] == group:
                return int(group)
        return NONE

    def _promote(self, slot: int) -> None:
        self._entries["copy_of"][slot] = 0
        self.state = with_room(self.state, int(self._entries["keys"][slot]) + SPARE)
        restoring.promote(self.state, slot)

    def _make_room(self, batch: Columns, row: int) -> None:
        self.state = with_room(self.state, int(batch.bounds[row + 1] - batch.bounds[row]))

    def _receive(self, batch: Columns, row: int, end: int, action: int) -> list[Page]:
        pages = []
        while row < end:
            self._make_room(batch, row)
            row = receive(
                self.state, self._model, self._journal, self.decisions, batch, row, end, action
            )
            pages.append(take_page(self._journal))
        return pages
