"""The threading stage for one channel: inputs in, log entries and state changes out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from newsloom.contracts.articles_pb2 import STATUS_CANCELED, Analyzed, Article
from newsloom.contracts.threader_pb2 import MatchResponse
from newsloom.contracts.updates_pb2 import (
    Backfill,
    EditorCommand,
    LogEntry,
    ThreaderInput,
    ThreadUpdate,
    TitleRecord,
)
from newsloom.domain.batch import Analyze, AnalyzedBatch
from newsloom.domain.withdrawal import WITHDRAWALS
from newsloom.domain.words import GENUS_LIMIT, Words
from newsloom.runtime.state.protocol import Changes, Tables
from newsloom.threader.arc_updates import bridge_arcs, cut_arcs
from newsloom.threader.backfill import BackfillWindow, continues_a_story
from newsloom.threader.edits.commands import decide, edit_of
from newsloom.threader.edits.known import Rejection
from newsloom.threader.engine import Engine, columns_of
from newsloom.threader.journal_to_updates import by_sequence, fill_update, no_rows
from newsloom.threader.kernel.state import layout
from newsloom.threader.kernel.state.layout import EVENT, NONE, THREAD
from newsloom.threader.profile import Profile
from newsloom.threader.state import seen
from newsloom.threader.state.channel_state import ChannelState
from newsloom.threader.state.clock import corrected_clock, shows_fast
from newsloom.threader.state.history import history_after
from newsloom.threader.state.old_terms import ArticlesOf, analysed_again, is_outdated
from newsloom.threader.state.resume import original_of, resume_engine
from newsloom.threader.stored_stats import stats_of


@dataclass(frozen=True)
class Step:
    entries: list[LogEntry]  # to publish, in order
    changes: Changes  # to store first


class _Window(NamedTuple):
    state: ChannelState
    engine: Engine
    mark: Backfill | None  # for its update, if it is the back-fill's


class Channel:
    """Not safe for two threads at once. After an exception, make a new one from the store."""

    def __init__(self, name: str, profile: Profile, tables: Tables) -> None:
        self.name, self._profile = name, profile
        self._limit = None if profile.paper else GENUS_LIMIT
        self._state = ChannelState(profile, tables)
        self._loaded: Engine | None = resume_engine(profile, self._state)
        self._unloaded_size = 0
        self._backfill = BackfillWindow(profile, tables, self._state.seen)
        self._entries: list[LogEntry] = []

    @property
    def _engine(self) -> Engine:
        self._loaded = self._loaded or resume_engine(self._profile, self._state)
        return self._loaded

    def unload(self) -> None:
        """Frees the engine until it is next needed. Like a restart, this changes nothing."""
        self._unloaded_size, self._loaded = self.window_size, None

    @property
    def sequence(self) -> int:
        return self._state.sequence

    @property
    def window_size(self) -> int:
        if self._loaded is None:
            return self._unloaded_size
        return int(self._loaded.state.groups["held"][layout.WINDOW])

    def process(self, inputs: Sequence[ThreaderInput], offsets: Sequence[int]) -> Step:
        run: dict[str, tuple[Analyzed, int]] = {}  # new articles, which the engine takes at once
        latest = 0  # of these inputs' times, which the clock may not have reached yet
        for message, offset in zip(inputs, offsets, strict=True):
            article = message.analyzed.article
            plain = article.key and not article.replaces and article.status not in WITHDRAWALS
            plain = plain and not self._is_out_of_turn(article)
            latest = max(latest, article.published_ms)
            if plain and article.key not in run and not self._known(article.key):
                if shows_fast(article, max(latest, self._state.clock)):
                    self._thread(list(run.values()))
                    run, latest = {}, article.published_ms
                    self._state.clock = corrected_clock(self._state, article)
                    self._engine.set_clock(self._state.clock)
                run[article.key] = message.analyzed, offset
                continue
            self._thread(list(run.values()))
            run = {}
            if message.HasField("command"):
                self._apply_command(message.command, offset)
            else:
                self._take_version(message.analyzed, offset)
        self._thread(list(run.values()))
        return self._step()

    def update_terms(self, articles_of: ArticlesOf, analyze: Analyze) -> Changes:
        """Analyses again the held articles of format 1. Gives what to store, if anything."""
        state = self._state
        keys = [key for key, held in state.held.items() if is_outdated(held.analysis)]
        if self._profile.paper or not keys:  # the paper's terms have not changed
            return {}
        articles = articles_of(self.name, keys)
        for key in keys:
            held = state.held[key].analysis
            state.set_analysis(key, analysed_again(held, articles.get(key), analyze))
        changes = state.take_changes()
        self._loaded = resume_engine(self._profile, state)
        return changes

    def match(self, draft: AnalyzedBatch) -> MatchResponse:
        columns, engine = columns_of(draft), self._engine
        columns.arrivals["published"][0] = draft.articles[0].published_ms or engine.clock
        decision, state, words = (
            engine.consider(columns, 0),
            engine.state,
            Words(draft, self._limit),
        )
        ids = [
            0 if group == NONE else int(state.groups["id"][group]) for group in decision["group"]
        ]
        response = MatchResponse(
            thread=ids[THREAD],
            event=ids[EVENT],
            genus=words.inherited()[0],
            differentia=words.differentia()[0],
            sequence=self.sequence,
        )
        for slot, similarity in state.links[: state.scalars["links"]].tolist():
            key = self._state.keys[int(state.entries["added_sequence"][slot])]
            if state.entries["published"][slot] <= columns.arrivals["published"][0]:
                response.parents.add(key=key, similarity=similarity)
                response.copy_of = key if slot == decision["original"] else response.copy_of
        return response

    def _step(self) -> Step:
        entries, self._entries = self._entries, []
        if not entries:
            return Step([], {})
        return Step(entries, self._state.take_changes() | self._backfill.state.take_changes())

    def _is_out_of_turn(self, article: Article) -> bool:
        return article.backfill

    def _known(self, key: str) -> seen.Seen | None:
        backfill = self._backfill.state
        return (backfill if key in backfill.held else self._state).known(key)

    def _window_holding(self, key: str) -> _Window:
        """The channel's own, if neither does."""
        if key in self._backfill.state.held:
            return _Window(self._backfill.state, *self._backfill.prepare(self.sequence))
        return _Window(self._state, self._engine, None)

    def _window_for(self, new: Analyzed) -> _Window:
        if self._is_out_of_turn(new.article) and not continues_a_story(self._engine, new):
            prepared = self._backfill.prepare(self.sequence, new.article)
            return _Window(self._backfill.state, *prepared)
        return _Window(self._state, self._engine, None)

    def _take_version(self, analyzed: Analyzed, offset: int) -> None:
        article = analyzed.article
        known = self._known(article.key)
        if known and (known.revision >= article.revision or known.status == seen.KILLED):
            return
        if article.status in WITHDRAWALS:
            update = ThreadUpdate(key=article.key, revision=article.revision, input_offset=offset)
            update.final = article.status == STATUS_CANCELED
            self._withdraw(update)
        else:
            listed = known.status == seen.LISTED if known else article.replaces
            self._thread([(analyzed, offset)], revising=listed)

    def _thread(self, run: list[tuple[Analyzed, int]], revising: bool = False) -> None:
        if not run:
            return
        batch = AnalyzedBatch.of([a.article for a, _ in run], [a.analysis for a, _ in run])
        columns, key = columns_of(batch), batch.articles[0].key
        state, engine, mark = self._window_holding(key) if revising else self._window_for(run[0][0])
        if revising:
            pages = engine.revise(columns, 0, state.added_sequence_of(key))
        else:
            pages = engine.add(columns, 0, len(batch))
        words, steps = Words(batch, self._limit), by_sequence(pages) or [no_rows()]
        differentia, genus = words.differentia(), words.inherited()
        published, dated = (
            columns.arrivals["published"].tolist(),
            columns.arrivals["dated"].tolist(),
        )
        kind = ThreadUpdate.KIND_ARTICLE_REVISED if revising else ThreadUpdate.KIND_ARTICLE_ADDED
        for row, (rows, packed) in enumerate(zip(steps, batch.packed(), strict=True)):
            article, words_entry, entry = batch.articles[row], LogEntry(), LogEntry()
            record, update = words_entry.article, entry.update
            record.article.CopyFrom(article)
            # A new version keeps its time, so that its arcs still run forwards.
            record.article.published_ms = published[row]
            analysis = record.analysis
            analysis.terms, analysis.traits, analysis.signature = packed
            record.differentia.extend(differentia[row])
            record.genus.extend(genus[row])
            update.key, update.revision = article.key, article.revision
            update.input_offset = run[row][1]
            self._begin(update, kind, mark)
            # History moves the stream's clock only where there is no news yet.
            if rows.placements and dated[row] and not (mark and self._state.held):
                update.clock_ms = max(update.clock_ms, published[row])
            if article.backfill:
                update.backfill.received_ms = article.received_ms
            fill_update(update, rows, state, published[row])
            if update.threads_split:
                cut_arcs(update, state)
            self._publish(words_entry, entry)

    def _withdraw(self, update: ThreadUpdate) -> None:
        key = update.key
        state, engine, mark = self._window_holding(key)
        self._begin(update, ThreadUpdate.KIND_ARTICLE_WITHDRAWN, mark)
        for rows in by_sequence(engine.withdraw(state.added_sequence_of(key))):
            fill_update(update, rows, state, 0)
        bridge_arcs(update, state)
        self._publish(LogEntry(deleted_key=key), LogEntry(update=update))

    def _begin(
        self, update: ThreadUpdate, kind: ThreadUpdate.Kind.ValueType, mark: Backfill | None
    ) -> None:
        state = self._state
        update.kind, update.sequence, update.clock_ms = kind, state.sequence + 1, state.clock
        if mark:
            update.backfill.CopyFrom(mark)

    def _apply_command(self, command: EditorCommand, offset: int) -> None:
        state = self._state
        if state.seen.get(seen.command_name(command.id)):
            return
        update = ThreadUpdate(command_id=command.id, input_offset=offset)
        if command.kill.key:
            known = self._known(command.kill.key)
            update.key, update.final = command.kill.key, True
            update.revision = known.revision if known else 0
            update.edit.CopyFrom(edit_of(command))
            self._withdraw(update)
            return
        update.sequence, update.clock_ms = self._engine.advance(), state.clock
        if command.HasField("expire"):
            self._expire(command, update)
            return
        names = []
        try:
            decide(command, state, update)
            update.kind = ThreadUpdate.KIND_COMMAND_APPLIED
        except Rejection as rejection:
            update.kind, update.rejection = ThreadUpdate.KIND_COMMAND_REJECTED, str(rejection)
        if update.edit.action == update.edit.ACTION_RENAME:
            thread_id, title = command.rename.thread, command.rename.title
            names.append(TitleRecord(thread=thread_id, title=title, number=update.sequence))
        elif command.erase_title:
            names.append(TitleRecord(number=command.erase_title))
        for place in update.placed:
            if held := state.held.get(place.key):
                self._engine.move(held.serial, place.thread, place.event, original_of(place, state))
        for thread in update.threads:
            self._engine.set_thread_stats(thread.id, stats_of(thread))
        self._publish(*(LogEntry(name=name) for name in names), LogEntry(update=update))

    def _expire(self, command: EditorCommand, update: ThreadUpdate) -> None:
        """They leave the window too, since a rebuild would find no terms for them."""
        update.kind = ThreadUpdate.KIND_COMMAND_APPLIED
        for key in dict.fromkeys(command.expire.keys):
            known = self._known(key)
            if known and known.added_sequence > command.known_sequence:
                continue  # it has come back since
            update.expired_keys.append(key)
            if held := self._state.held.get(key):
                self._engine.forget(held.serial)
                update.retired_keys.append(key)
        deletions = (LogEntry(deleted_key=key) for key in update.expired_keys)
        self._publish(*deletions, LogEntry(update=update))

    def _publish(self, *entries: LogEntry) -> None:
        update = entries[-1].update
        update.channel = self.name
        update.history = history_after(self._state.history, entries)
        for entry in entries:
            entry.channel = self.name
            self._state.fold(entry)
            self._backfill.fold(entry)
        if update.backfill.own_window:
            self._engine.skip_to(update.sequence)
            self._engine.set_clock(update.clock_ms)
        self._entries += entries
