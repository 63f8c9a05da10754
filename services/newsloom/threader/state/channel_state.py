"""A channel's stored state, as a fold of its published log.

The live threader folds what it publishes and a rebuild folds what was published, so the two
cannot differ, and a rebuild decides nothing.
"""

import json
from collections import Counter
from collections.abc import Iterable

import numpy as np

from newsloom.contracts.articles_pb2 import Analysis, Article
from newsloom.contracts.memory_pb2 import Held
from newsloom.contracts.updates_pb2 import (
    ArticleRecord,
    LogEntry,
    Placement,
    ThreadState,
    ThreadUpdate,
)
from newsloom.domain.errors import UserError
from newsloom.domain.signature import encoder_of
from newsloom.domain.terms import TERM
from newsloom.runtime.state.protocol import Changes, Tables
from newsloom.threader.arrival_fields import arrivals_of
from newsloom.threader.kernel.state.layout import MOST_TERMS
from newsloom.threader.profile import Profile
from newsloom.threader.state import seen
from newsloom.threader.state.arcs import Arcs
from newsloom.threader.state.seen import Seen, SeenKeys

FORMAT = 2
REBUILD_STEP = 10_000


class StateError(Exception):
    """The stored tables disagree with each other, and must be rebuilt from the log."""


class ChannelState:
    def __init__(self, profile: Profile, tables: Tables) -> None:
        self._encoder = profile.encoder
        self._settings = {"format": FORMAT, "profile": profile.name, "window": profile.window}
        meta = json.loads(tables.get("meta", {}).get(b"channel", b"{}"))
        _check_settings(self._settings | meta, self._settings)
        if "profile" in meta:  # and so not emptied
            _check_encoder(meta.get("encoder", "default"), self._encoder)
        self.sequence: int = meta.get("sequence", 0)
        self.clock: int = meta.get("clock_ms", 0)
        self.history: int = meta.get("history", 0)
        self.rethreaded: int = meta.get("rethreaded", 0)  # the last update of a rethreading
        self.held = {k.decode(): Held.FromString(v) for k, v in tables.get("window", {}).items()}
        self.threads = {
            int(k): ThreadState.FromString(v) for k, v in tables.get("threads", {}).items()
        }
        self.counts = {int(k, 16): int(v) for k, v in tables.get("differentia", {}).items()}
        self.seen = SeenKeys(tables.get("seen", {}))
        self.keys = {held.serial: key for key, held in self.held.items()}
        self.arcs: Arcs[str] = Arcs(
            (arc.parent, arc.child, arc.similarity)
            for held in self.held.values()
            for arc in held.arcs
        )
        self._sizes = Counter(held.placement.thread for held in self.held.values())
        if self._sizes.keys() != self.threads.keys():
            raise StateError("the live threads are not those of the window")
        self._term_bytes = None if profile.paper else MOST_TERMS * TERM.itemsize
        self._record: ArticleRecord | None = None
        self._arrived: dict[str, Article] = {}  # whose `Held.arrival` is still to be packed
        self._changed_keys: set[str] = set()
        self._changed_threads: set[int] = set()
        self._counted: dict[int, list[bytes]] = {1: [], -1: []}

    def fold(self, entry: LogEntry) -> None:
        match entry.WhichOneof("entry"):
            case "article":
                self._record = entry.article
            case "update":
                self._apply(entry.update)
                self._record = None

    def take_changes(self) -> Changes:
        arrivals = arrivals_of(list(self._arrived.values()))
        for key, packed in zip(
            self._arrived, arrivals.view(f"V{arrivals.itemsize}").tolist(), strict=True
        ):
            self.held[key].arrival = packed
        self._arrived = {}
        window: dict[bytes, bytes | None] = {}
        for key in self._changed_keys:
            if held := self.held.get(key):
                del held.arcs[:]
                for parent, child, similarity in self.arcs.into(key):
                    held.arcs.add(parent=parent, child=child, similarity=similarity)
            window[key.encode()] = held and held.SerializeToString()
        threads = {
            b"%d" % thread: self.threads[thread].SerializeToString()
            if thread in self.threads
            else None
            for thread in self._changed_threads
        }
        self._changed_keys, self._changed_threads = set(), set()
        position = {"sequence": self.sequence, "clock_ms": self.clock, "history": self.history}
        meta = self._settings | position | {"rethreaded": self.rethreaded, "encoder": self._encoder}
        return {
            "window": window,
            "differentia": self._take_counts(),
            "threads": threads,
            "seen": self.seen.take_changes(),
            "meta": {b"channel": json.dumps(meta).encode()},
        }

    def _apply(self, update: ThreadUpdate) -> None:
        self.sequence, self.clock, self.history = update.sequence, update.clock_ms, update.history
        self._record_seen(update)
        if not update.backfill.own_window:
            self._change_window(update)

    def _change_window(self, update: ThreadUpdate) -> None:
        # A slice is quicker to go through than a repeated field, and most of these are empty.
        threads, placed = update.threads[:], update.placed[:]
        touched = {thread.id for thread in threads}
        if update.rethreading:
            self.rethreaded = update.sequence
        if update.kind == ThreadUpdate.KIND_RETHREADING_STARTED:
            self.seen.forget_listed()
            for key in list(self.held):
                self._drop(key, touched)
        elif update.kind == ThreadUpdate.KIND_ARTICLE_WITHDRAWN:
            for parent, child, _ in self.arcs.touching(update.key):
                self._unlink(parent, child)
            self._drop(update.key, touched)
        elif update.key and placed:
            self._hold(update)
        for placement in placed:
            if held := self.held.get(placement.key):
                touched.add(self._place(held, placement, update))
        for arc in update.arcs_removed[:]:
            self._unlink(arc.parent, arc.child)
        for arc in update.arcs_added[:]:
            if held := self.held.get(arc.child):
                self.arcs.add(arc.parent, arc.child, arc.similarity)
                held.adopted |= arc.parent == update.key
                self._changed_keys.add(arc.child)
        for thread in threads:
            # A copy, so that the update's memory can be freed.
            self.threads[thread.id] = ThreadState.FromString(thread.SerializeToString())
        for key in update.anchored_keys[:]:
            self.held[key].anchored = True
            self._changed_keys.add(key)
        for key in update.retired_keys[:]:
            self._drop(key, touched)
        for thread_id in touched:
            if self._sizes[thread_id] <= 0:
                del self._sizes[thread_id]
                self.threads.pop(thread_id, None)
        self._changed_threads |= touched - {0}

    def _place(self, held: Held, new: Placement, update: ThreadUpdate) -> int:
        """Gives the thread that it was in, or 0 if it has only now come."""
        old = held.placement
        origin, thread = old.thread, new.thread
        self._sizes[origin] -= 1
        self._sizes[thread] += 1
        if bool(old.copy_of) != bool(new.copy_of):
            self._counted[-1 if new.copy_of else 1].append(held.analysis.terms)
        if update.kind == ThreadUpdate.KIND_ARTICLE_ADDED and (origin or update.threads_split):
            held.split_off |= any(split.started == thread for split in update.threads_split)
            held.moved |= held.split_off or (origin, old.event) not in ((0, 0), (thread, new.event))
        old.CopyFrom(new)
        self._changed_keys.add(new.key)
        return origin

    def _record_seen(self, update: ThreadUpdate) -> None:
        now = update.sequence
        rows = {}
        for merge in update.threads_merged[:]:
            rows[seen.thread_name(merge.absorbed)] = Seen(now, merge.survivor)
        if update.command_id:
            edited = filter(None, (update.edit.thread, update.edit.from_thread))
            names = [*map(seen.edit_name, edited), *map(seen.thread_name, update.threads_revived)]
            rows |= dict.fromkeys([seen.command_name(update.command_id), *names], Seen(now))
        if update.kind == ThreadUpdate.KIND_ARTICLE_ADDED:
            rows[update.key] = Seen(now, now, update.revision)
        elif update.kind == ThreadUpdate.KIND_ARTICLE_REVISED:
            rows[update.key] = Seen(now, self.added_sequence_of(update.key), update.revision)
        elif update.kind == ThreadUpdate.KIND_ARTICLE_WITHDRAWN:
            status = seen.KILLED if update.final else seen.WITHHELD
            rows[update.key] = Seen(now, 0, update.revision, status)
        self.seen.record(rows)

    def known(self, key: str) -> Seen | None:
        held = self.held.get(key)
        return Seen(held.stamp, held.serial, held.revision) if held else self.seen.get(key)

    def added_sequence_of(self, key: str) -> int:
        known = self.known(key)
        return known.added_sequence if known else 0

    def _hold(self, update: ThreadUpdate) -> None:
        held = self.held.get(update.key)
        if held is None:
            held = self.held[update.key] = Held(serial=update.sequence)
            self.keys[held.serial] = update.key
        held.stamp, held.revision, held.anchored = update.sequence, update.revision, False
        # A compacted log has no record here if a later version or a kill is still to come.
        if self._record and (article := self._record.article).key == update.key:
            self.set_analysis(update.key, self._record.analysis)
            self._arrived[update.key] = article

    def set_analysis(self, key: str, analysis: Analysis) -> None:
        self._encoder = encoder_of(analysis.signature)  # so that a rebuild finds it in the log
        held, terms = self.held[key], analysis.terms[: self._term_bytes]
        if not held.placement.copy_of:
            self._counted[-1].append(held.analysis.terms)
            self._counted[1].append(terms)
        kept = held.analysis
        kept.terms, kept.traits, kept.signature = terms, analysis.traits, analysis.signature
        self._changed_keys.add(key)

    def _drop(self, key: str, touched: set[int]) -> None:
        if held := self.held.pop(key, None):
            del self.keys[held.serial]
            self._arrived.pop(key, None)
            for parent, child, _ in self.arcs.into(key):
                self.arcs.remove(parent, child)
            if not held.placement.copy_of:
                self._counted[-1].append(held.analysis.terms)
            self._sizes[held.placement.thread] -= 1
            touched.add(held.placement.thread)
            self._changed_keys.add(key)

    def _unlink(self, parent: str, child: str) -> None:
        self.arcs.remove(parent, child)
        self._changed_keys.add(child)

    def _take_counts(self) -> dict[bytes, bytes | None]:
        come, gone = (np.frombuffer(b"".join(self._counted[step]), TERM)["id"] for step in (1, -1))
        self._counted = {1: [], -1: []}
        (came, more), (went, fewer) = (np.unique(ids, return_counts=True) for ids in (come, gone))
        terms, places = np.unique(np.concatenate([came, went]), return_inverse=True)
        steps = np.bincount(places, np.concatenate([more, -fewer])).astype(int)
        changes: dict[bytes, bytes | None] = {}
        counts = self.counts
        for term, step in zip(terms[steps != 0].tolist(), steps[steps != 0].tolist(), strict=True):
            count = counts[term] = counts.get(term, 0) + step
            changes[b"%x" % term] = b"%d" % count if count else None
            if not count:
                del counts[term]
        return changes


class BackfillState(ChannelState):
    """The window of back-filled articles. It folds each entry after the channel's own state."""

    PREFIX = "backfill-"

    def __init__(self, profile: Profile, tables: Tables, seen_keys: SeenKeys) -> None:
        own = (name for name in tables if name.startswith(self.PREFIX))
        super().__init__(profile, {name.removeprefix(self.PREFIX): tables[name] for name in own})
        self.seen, self._idle_limit, self._has_changed = seen_keys, profile.window, False

    def take_changes(self) -> Changes:
        """Take the channel's own first, which hold what has been seen."""
        if not self._has_changed:
            return {}
        self._has_changed, changes = False, super().take_changes()
        del changes["seen"]
        if not self.held:  # so that it binds no later settings
            changes["meta"] = dict.fromkeys(changes["meta"])
        return {self.PREFIX + name: fields for name, fields in changes.items()}

    def _apply(self, update: ThreadUpdate) -> None:
        if self.held and self._is_emptied_by(update):
            self._change_window(ThreadUpdate(retired_keys=self.held))
            self._has_changed = True
        if update.backfill.own_window:
            self.sequence, self.clock = update.sequence, update.backfill.clock_ms
            self._change_window(update)
            self._has_changed = True

    def _is_emptied_by(self, update: ThreadUpdate) -> bool:
        """An edit is decided without this window, which would then be at odds with it."""
        if update.backfill.own_window:
            return update.backfill.emptied
        edited = update.edit.thread, update.edit.from_thread
        return (
            update.rethreading
            or update.sequence - self.sequence > self._idle_limit
            or any(thread in self.threads for thread in edited)
            or any(key in self.held for key in update.expired_keys)
        )


def _check_settings(stored: dict[str, object], wanted: dict[str, object]) -> None:
    if int(str(stored["format"])) > FORMAT:
        raise UserError("the threader's state was written by a newer Newsloom: upgrade this one")
    if (stored["profile"], stored["window"]) != (wanted["profile"], wanted["window"]):
        raise UserError(
            f"this channel was threaded with the {stored['profile']} profile and a window of "
            f"{stored['window']}: keep those settings, or change them with `newsloom rethread`"
        )


def emptied(tables: Tables) -> Tables:
    """What a rethreading starts from, under any settings: the place in the log, and what it saw."""
    meta = json.loads(tables.get("meta", {}).get(b"channel", b"{}"))
    kept = {name: meta[name] for name in ("format", "sequence", "history") if name in meta}
    return {"meta": {b"channel": json.dumps(kept).encode()}, "seen": tables.get("seen", {})}


def _check_encoder(stored: str, wanted: str) -> None:
    if stored != wanted:
        raise UserError(
            f"this channel was threaded with the {stored} encoder, whose vectors the {wanted} one "
            f"cannot use: keep `--encoder {stored}`, or change it with "
            f"`newsloom rethread --encoder {wanted}`"
        )


def rebuild(entries: Iterable[LogEntry], profile: Profile) -> Tables:
    """One channel's tables from its published log, compacted or not."""
    state = ChannelState(profile, {})
    backfill = BackfillState(profile, {}, state.seen)
    tables: Tables = {}

    def store() -> None:
        for name, fields in (state.take_changes() | backfill.take_changes()).items():
            table = tables.setdefault(name, {})
            for field, value in fields.items():
                if value is None:
                    table.pop(field, None)
                else:
                    table[field] = value

    for number, entry in enumerate(entries, 1):
        state.fold(entry)
        backfill.fold(entry)
        if number % REBUILD_STEP == 0:
            store()
    store()
    return tables
