"""Writing into an update the arcs that its split or withdrawal changes."""

from newsloom.contracts.updates_pb2 import ThreadUpdate
from newsloom.domain.withdrawal import promoted_by
from newsloom.threader.journal_to_updates import add_arcs
from newsloom.threader.state.channel_state import ChannelState
from newsloom.threader.state.window_arcs import WindowArcs


def cut_arcs(update: ThreadUpdate, state: ChannelState) -> None:
    """Around the articles that the update splits off. Its own arcs may be among those cut."""
    started = update.threads_split[0].started
    places = {place.key: place for place in update.placed}
    window = WindowArcs(
        state.arcs,
        lambda key: places[key].published_ms if key == update.key else _published(state, key),
        lambda key: update.sequence if key == update.key else state.added_sequence_of(key),
    )
    own = [(arc.parent, arc.child, arc.similarity) for arc in update.arcs_added]
    removed, added = window.split((key for key in places if places[key].thread == started), own)
    del update.arcs_added[:]
    add_arcs(update.arcs_added, [link for link in own if link not in removed] + added)
    add_arcs(update.arcs_removed, [link for link in removed if link not in own])


def bridge_arcs(update: ThreadUpdate, state: ChannelState) -> None:
    """Around the article that the update withdraws."""
    window = WindowArcs(state.arcs, lambda key: _published(state, key), state.added_sequence_of)
    removed, added = window.withdraw(update.key, promoted_by(update))
    add_arcs(update.arcs_removed, removed)
    add_arcs(update.arcs_added, added)


def _published(state: ChannelState, key: str) -> int | None:
    held = state.held.get(key)
    return held.placement.published_ms if held else None
