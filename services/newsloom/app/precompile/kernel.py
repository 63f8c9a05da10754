"""The program that compiles the threader's kernel, which takes longer than all other loops."""

import gc

import numpy as np

from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.jit import prepare
from newsloom.threader.engine import Engine, columns_of
from newsloom.threader.kernel import restore
from newsloom.threader.kernel.score.model import load_model
from newsloom.threader.kernel.state.journal import new_journal
from newsloom.threader.kernel.state.layout import PLACE
from newsloom.threader.kernel.step import receive
from newsloom.threader.profile import Profile


def compile_kernel() -> None:
    """What a first article needs comes first, and then what a restart, a kill or an edit does."""
    profile = Profile.named()
    engine, batch = Engine(profile), columns_of(AnalyzedBatch.of([], []))
    state, journal, numbers = engine.state, new_journal(0), np.zeros(0, np.int64)
    prepare(receive, state, load_model(profile.model), journal, engine.decisions, batch, 0, 0, 0)
    prepare(restore.restore, state, batch, np.zeros(0, PLACE), 0)
    for change in (restore.remove, restore.promote, restore.demote, restore.retitle):
        prepare(change, state, 0)
    prepare(restore.regroup, state, 0, 0, 0, 0)
    prepare(restore.record_changes, state, journal, numbers, numbers)


if __name__ == "__main__":
    gc.disable()  # the compiler makes millions of objects, and keeps most
    compile_kernel()
