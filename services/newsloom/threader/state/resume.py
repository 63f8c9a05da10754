"""Rebuilding the engine's arrays from a channel's stored state."""

import numpy as np

from newsloom.contracts.memory_pb2 import Held
from newsloom.contracts.updates_pb2 import Placement
from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.errors import UserError
from newsloom.threader.engine import Engine
from newsloom.threader.kernel.state.layout import ARRIVAL, NONE, PLACE
from newsloom.threader.kernel.step import Columns
from newsloom.threader.profile import Profile
from newsloom.threader.state.channel_state import ChannelState, StateError
from newsloom.threader.stored_stats import stats_of


def resume_engine(profile: Profile, state: ChannelState) -> Engine:
    engine, held = Engine(profile), sorted(state.held.values(), key=lambda held: held.stamp)
    if sum(not one.anchored for one in held) > profile.window:
        raise UserError("this channel was threaded with a larger window: keep that setting")
    try:
        batch = AnalyzedBatch.of([], [one.analysis for one in held])
    except ValueError as error:
        raise StateError(str(error)) from error
    arrivals = np.frombuffer(bytearray().join(one.arrival for one in held), ARRIVAL)
    engine.restore(
        Columns(arrivals, batch.traits, batch.terms, batch.bounds, batch.signatures),
        np.array([_place(one, state) for one in held], PLACE),
        {thread_id: stats_of(thread) for thread_id, thread in state.threads.items()},
        state.sequence,
        state.clock,
    )
    if engine.counts() != state.counts:
        raise StateError("the differentia counts are not those of the window")
    return engine


def original_of(place: Placement, state: ChannelState) -> int:
    """As the engine names it. A copy stays one even when its original is forgotten."""
    return (state.added_sequence_of(place.copy_of) or NONE) if place.copy_of else 0


def _place(held: Held, state: ChannelState) -> tuple[int, ...]:
    place = held.placement
    flags = place.routine, held.adopted, held.moved, held.split_off, held.anchored
    return held.serial, held.stamp, original_of(place, state), place.event, place.thread, *flags
