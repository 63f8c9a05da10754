"""A channel that threads its whole archive again."""

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.updates_pb2 import LogEntry, ThreadUpdate
from newsloom.threader.channel import Channel, Step
from newsloom.threader.stored_stats import stats_of

NO_OFFSET = -1  # of what no transport carried


class RethreadedChannel(Channel):
    """Make it from `emptied` tables, and call `start`. All its updates are marked as no news."""

    def start(self) -> Step:
        kind, sequence = ThreadUpdate.KIND_RETHREADING_STARTED, self._engine.advance()
        self._publish(LogEntry(update=ThreadUpdate(kind=kind, sequence=sequence)))
        return self._step()

    def restate(self, update: ThreadUpdate) -> Step:
        """Publishes the old threads' successors, or their pins, mutes and titles."""
        update.kind = ThreadUpdate.KIND_THREADS_RESTATED
        update.sequence, update.clock_ms = self._engine.advance(), self._state.clock
        for thread in update.threads:
            self._engine.set_thread_stats(thread.id, stats_of(thread))
        self._publish(LogEntry(update=update))
        return self._step()

    def _is_out_of_turn(self, article: Article) -> bool:
        """Every article comes in order of publication, back-filled or not."""
        return False

    def _publish(self, *entries: LogEntry) -> None:
        update = entries[-1].update
        update.rethreading, update.input_offset = True, NO_OFFSET
        update.ClearField("edit")  # no editor made it
        super()._publish(*entries)
