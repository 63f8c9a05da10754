"""The second window, in which old articles meet each other and push no news out of the first."""

import numpy as np

from newsloom.contracts.articles_pb2 import PRECISION_RECEIPT, Analyzed, Article
from newsloom.contracts.updates_pb2 import Backfill, LogEntry
from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.times import DAY_MS
from newsloom.runtime.state.protocol import Tables
from newsloom.threader.engine import Engine, columns_of
from newsloom.threader.profile import Profile
from newsloom.threader.state.channel_state import BackfillState
from newsloom.threader.state.resume import resume_engine
from newsloom.threader.state.seen import SeenKeys

PERIOD_MS = 30 * DAY_MS  # articles further apart are not contemporaries


def continues_a_story(engine: Engine, analyzed: Analyzed) -> bool:
    """Whether the engine would link it to an article of its own period, as when it fills a gap."""
    published = analyzed.article.published_ms
    if published > engine.clock:
        return False
    engine.consider(columns_of(AnalyzedBatch.of([analyzed.article], [analyzed.analysis])), 0)
    state = engine.state
    linked = state.entries["published"][state.links["slot"][: state.scalars["links"]]]
    return bool((np.abs(linked - published) <= PERIOD_MS).any())


class BackfillWindow:
    """It has an engine only while it holds something."""

    def __init__(self, profile: Profile, tables: Tables, seen_keys: SeenKeys) -> None:
        self._profile = profile
        self.state = BackfillState(profile, tables, seen_keys)
        self._engine = resume_engine(profile, self.state) if self.state.held else None

    def prepare(self, sequence: int, arriving: Article | None = None) -> tuple[Engine, Backfill]:
        """For the update after `sequence`, which adds `arriving` or changes a held article."""
        mark = Backfill(own_window=True, clock_ms=self.state.clock if self.state.held else 0)
        is_dated = arriving is not None and arriving.precision != PRECISION_RECEIPT
        if arriving and is_dated:
            mark.emptied = arriving.published_ms < mark.clock_ms - PERIOD_MS
            mark.clock_ms = max(0 if mark.emptied else mark.clock_ms, arriving.published_ms)
        if mark.emptied or self._engine is None:
            self._engine = Engine(self._profile)
        self._engine.skip_to(sequence)
        return self._engine, mark

    def fold(self, entry: LogEntry) -> None:
        self.state.fold(entry)
        if entry.HasField("update") and not self.state.held:
            self._engine = None
