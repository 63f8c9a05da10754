"""Pages of the update stream.

An update is served with the present state of all that it touched. So a client only stores and
drops, a replay shows current text alone, and applying an update twice does no harm.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from newsloom.contracts.publisher_pb2 import ListUpdatesResponse, Update
from newsloom.contracts.updates_pb2 import ThreadUpdate
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.fulltext import expression
from newsloom.publisher.archive.history import History
from newsloom.publisher.archive.rows import ArticleRow, Change
from newsloom.publisher.archive.snapshot import LARGEST_ID
from newsloom.publisher.matching.parser import parse_words
from newsloom.publisher.queries.articles import views_by_key
from newsloom.publisher.queries.following import Family
from newsloom.publisher.queries.summaries import summaries

# A page ends once it passes either of these, but an update is never cut.
PAGE_ARTICLES = 2_000
PAGE_BYTES = 1 << 20
SCANNED_FOR_WORDS = 2_000


@dataclass(frozen=True)
class Selection:
    thread: int = 0
    words: str = ""
    bodies: bool = False


def page_of_updates(
    snapshot: Snapshot,
    selection: Selection,
    after: int | None,
    limit: int,
    through: int = LARGEST_ID,
    history: str = "",
) -> ListUpdatesResponse:
    head = snapshot.head
    query = selection.words.strip() and expression(parse_words(selection.words))
    # The history is the head's even if the page ends sooner, since it shows the present state.
    page = ListUpdatesResponse(
        channel=head.channel, sequence=head.sequence, history=snapshot.history
    )
    if not snapshot.continues(after, history):
        page.reset = True
        return page
    family = Family(snapshot, selection.thread) if selection.thread else None
    page.following.extend(sorted(snapshot.threads(family.members)) if family else ())
    if after is None:
        return page
    through = min(through, head.sequence)
    scanned = SCANNED_FOR_WORDS if query else limit
    changes = (family or snapshot).changes(after, through, scanned + 1)
    taken = _first_few(changes[:scanned])
    page.sequence = through if len(taken) == len(changes) else taken[-1].sequence
    if family:
        taken = list(map(family.widened, taken))
    rows = snapshot.articles_keyed({key for change in taken for key in change.keys})
    if family:
        rows = [row for row in rows if row.thread in family.members]
    if query:
        rows = _matching(snapshot, rows, query)
        taken = _concerning(taken, {row.key for row in rows})
    if len(taken) > limit:
        taken = taken[:limit]
        page.sequence = taken[-1].sequence
    _fill(page, snapshot, taken, rows, selection.bodies, family)
    page.more = page.sequence < head.sequence
    return page


def _first_few(changes: list[Change]) -> list[Change]:
    articles = 0
    for count, change in enumerate(changes, 1):
        articles += len(change.keys)
        if articles >= PAGE_ARTICLES:
            return changes[:count]
    return changes


def _matching(snapshot: Snapshot, rows: Sequence[ArticleRow], query: str) -> list[ArticleRow]:
    """One look at the index for each run of nearby articles."""
    runs: list[list[int]] = []
    for article in sorted(row.id for row in rows):
        if runs and article - runs[-1][1] < SCANNED_FOR_WORDS:
            runs[-1][1] = article
        else:
            runs.append([article, article])
    source = "search(?) WHERE rowid BETWEEN ? AND ?"
    found = {article for run in runs for (article,) in snapshot.table("rowid", source, query, *run)}
    return [row for row in rows if row.id in found]


def _concerning(changes: Iterable[Change], keys: set[str]) -> list[Change]:
    """Whether text that is gone used to match cannot be known, so its removal always passes."""
    return [change for change in changes if change.reworded or not keys.isdisjoint(change.keys)]


def _fill(
    page: ListUpdatesResponse,
    snapshot: Snapshot,
    changes: Sequence[Change],
    rows: Sequence[ArticleRow],
    bodies: bool,
    family: Family | None,
) -> None:
    wanted = {key for change in changes for key in change.keys}
    views = views_by_key(snapshot, [row for row in rows if row.key in wanted], bodies)
    touched = {thread for change in changes for thread in change.threads}
    threads = summaries(snapshot, touched & family.members.keys() if family else touched)
    filled = 0
    for change in changes:
        if filled >= PAGE_BYTES:
            page.sequence = page.updates[-1].sequence
            break
        update = _bare(change)
        update.articles.extend(views[key] for key in change.keys if key in views)
        update.removed_keys.extend(key for key in change.keys if key not in views)
        for thread in change.threads:
            if thread in threads:
                update.threads.append(threads[thread])
            elif not family or thread in family.ever:
                update.removed_threads.append(thread)
        filled += update.ByteSize()
        page.updates.append(update)


def _bare(change: Change) -> Update:
    update = Update(
        sequence=change.sequence,
        history=str(History(change.sequence, change.digest)),
        kind=ThreadUpdate.Kind.ValueType(change.kind),
        clock_ms=change.clock,
        key=change.key,
        threads_started=change.started,
        threads_revived=change.revived,
        command_id=change.command_id,
        rejection=change.rejection,
    )
    for absorbed, survivor in change.merged:
        update.threads_merged.add(absorbed=absorbed, survivor=survivor)
    for origin, started in change.split:
        update.threads_split.add(origin=origin, started=started)
    return update
