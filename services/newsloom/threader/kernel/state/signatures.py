"""The held articles' signatures, and the sums and counts by which they are compared."""

from newsloom.domain.jit import compiled_inner
from newsloom.domain.signature import ENGLISH, LANGUAGES, MEANING_SIZE, MOST_SOUNDS
from newsloom.threader.kernel.state.groups import add_vector
from newsloom.threader.kernel.state.layout import NONE, Record, State

ALL_LANGUAGES = LANGUAGES  # the row of `tallies` that sums the others
# The two lists of held articles, each from the newest back.
IN_ENGLISH, NOT_IN_ENGLISH = 0, 1


@compiled_inner
def language_of(state: State, slot: int) -> int:
    return int(state.languages.held[slot].language)


@compiled_inner
def is_all_english(state: State, slot: int) -> bool:
    """The arriving article, and every held one."""
    newest = state.languages.scalars.newest
    return bool(language_of(state, slot) == ENGLISH and newest[NOT_IN_ENGLISH] == NONE)


@compiled_inner
def load_signature(state: State, slot: int, signature: Record) -> None:
    """The article must have its vector from the word table already."""
    held = state.languages.held[slot]
    held.language, held.sound_count = signature.language, 0
    for n in range(MOST_SOUNDS):
        held.sounds[n] = signature.sounds[n]
        held.sound_count += signature.sounds[n] != 0
    has_own = signature.encoder != 0 or signature.language != ENGLISH
    vector = signature.vector if has_own else state.entries[slot].vector
    for axis in range(MEANING_SIZE):
        held.vector[axis] = vector[axis]


@compiled_inner
def count_signature(state: State, slot: int, step: int) -> None:
    languages, held = state.languages, state.languages.held[slot]
    for row in (language_of(state, slot), ALL_LANGUAGES):
        languages.tallies[row].reports += step
        add_vector(languages.tallies[row].total, held.vector, step)
    for n in range(held.sound_count):
        languages.sound_reports[held.sounds[n]] += step


@compiled_inner
def list_signature(state: State, slot: int) -> None:
    held, newest = state.languages.held, state.languages.scalars.newest
    which = IN_ENGLISH if held[slot].language == ENGLISH else NOT_IN_ENGLISH
    held[slot].older, held[slot].newer = newest[which], NONE
    if newest[which] != NONE:
        held[newest[which]].newer = slot
    newest[which] = slot


@compiled_inner
def unlist_signature(state: State, slot: int) -> None:
    held, newest = state.languages.held, state.languages.scalars.newest
    older, newer = held[slot].older, held[slot].newer
    if older != NONE:
        held[older].newer = newer
    if newer != NONE:
        held[newer].older = older
    else:
        newest[IN_ENGLISH if held[slot].language == ENGLISH else NOT_IN_ENGLISH] = older
