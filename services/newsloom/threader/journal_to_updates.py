"""From the engine's journal to updates."""

from collections import defaultdict, namedtuple
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from google.protobuf.internal.containers import RepeatedCompositeFieldContainer

from newsloom.contracts.updates_pb2 import Arc, ThreadUpdate
from newsloom.domain.withdrawal import Link
from newsloom.threader.kernel.state.journal import Page, joined
from newsloom.threader.kernel.state.layout import GROUP, THREAD, Record
from newsloom.threader.state.channel_state import ChannelState
from newsloom.threader.stored_stats import PrivateStats


def _namer(dtype: Any) -> Callable[[tuple[Any, ...]], Record]:
    """Makes named tuples, which Python reads many times faster than numpy's own records."""
    return partial(tuple.__new__, namedtuple("Row", dtype.names))


_NAMERS = [_namer(rows.dtype) for rows in joined([])]
_named_group = _namer(GROUP)


def no_rows() -> Page:
    return Page(*[[] for _ in _NAMERS])


def by_sequence(pages: list[Page]) -> list[Page]:
    """A page for each update, in order, whose arrays are lists of named tuples."""
    updates: dict[int, Page] = defaultdict(no_rows)
    for page in pages:
        for kind, rows in enumerate(page):
            for row in map(_NAMERS[kind], rows.tolist()):
                updates[row.sequence][kind].append(row)
    return [updates[sequence] for sequence in sorted(updates)]


def add_arcs(arcs: RepeatedCompositeFieldContainer[Arc], links: Iterable[Link[str]]) -> None:
    for parent, child, similarity in links:
        arcs.add(parent=parent, child=child, similarity=similarity)


def fill_update(update: ThreadUpdate, rows: Page, state: ChannelState, published: int) -> None:
    """`state` must stand as it did before the update."""

    own_key, sequence, keys = update.key, update.sequence, state.keys

    def key_of(article: int) -> str:
        return own_key if article == sequence else keys.get(article, "")

    for arc in rows.arcs:
        parent, child = key_of(arc.parent), key_of(arc.child)
        update.arcs_added.add(parent=parent, child=child, similarity=arc.similarity)
    for merge in rows.merges:
        if merge.level == THREAD:
            # The paper's rule can merge several threads at once; each must name the last survivor.
            survivor = _named_group(rows.thread_stats[0].thread).id
            update.threads_merged.add(absorbed=merge.absorbed, survivor=survivor)
        else:
            update.events_merged.add(absorbed=merge.absorbed, survivor=merge.survivor)
    for split in rows.splits:
        update.threads_split.add(origin=split.origin, started=split.started)
    for row in rows.retirements:
        update.retired_keys.append(key_of(row.article))
    for row in rows.anchorings:
        update.anchored_keys.append(key_of(row.article))
    for row in rows.supersessions:
        update.superseded_key = key_of(row.earlier)
    for row in rows.thread_stats:
        thread = _named_group(row.thread)
        known = state.threads.get(thread.id)
        private = PrivateStats(
            thread.title, thread.burst, thread.baseline, thread.next_review, thread.family
        )
        update.threads.add(
            id=thread.id,
            # The title's article may have left the window.
            title_key=key_of(thread.title) or (known.title_key if known and thread.title else ""),
            reports=thread.reports,
            latest_ms=thread.latest,
            breaking=thread.breaking,
            muted=thread.muted,
            pinned=thread.pinned,
            tally=private.packed(),
        )
        if thread.id == sequence:
            update.threads_started.append(thread.id)
    places = {key_of(place.article): place for place in rows.placements}
    for key in sorted(places, key=own_key.__ne__):
        place, held = places[key], state.held.get(key)
        original = place.copy_of
        update.placed.add(
            key=key,
            thread=place.thread,
            event=place.event,
            copy_of=key_of(original) or (held.placement.copy_of if held and original else ""),
            published_ms=held.placement.published_ms if held else published,
            routine=place.routine,
            pinned=bool(held and held.placement.pinned),
        )
