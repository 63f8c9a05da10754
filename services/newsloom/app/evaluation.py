"""Scoring and refitting, which need the preprocessor and the threader together."""

from collections.abc import Callable, Sequence
from pathlib import Path

from newsloom.app.threading_settings import analyzer_for
from newsloom.contracts.articles_pb2 import Article
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.threader.batch.run import thread_all
from newsloom.threader.fitting.augment import variants_of
from newsloom.threader.fitting.decoys import DecoyedWire
from newsloom.threader.fitting.judged import JudgedWire
from newsloom.threader.fitting.labelled import LabelledSet
from newsloom.threader.fitting.rounds import TrainingData, fit
from newsloom.threader.fitting.scoring import score
from newsloom.threader.kernel.score.model import load_model, save_model
from newsloom.threader.kernel.state.layout import Array
from newsloom.threader.profile import Profile

Figures = dict[str, str | float]


def scored(labelled: LabelledSet, profile: Profile, model: Array | None = None) -> Figures:
    threading = thread_all([analyzer_for(profile).analyze(labelled.articles)], profile, model)
    figures = score(threading, labelled.labels, labelled.level)
    named: Figures = {"set": labelled.name, "level": labelled.level}
    return named | {name: round(value, 3) for name, value in figures.items()}


def fitted(
    sets: Sequence[LabelledSet],
    wires: Sequence[list[Article]],
    start: Array,
    judged: Sequence[JudgedWire] = (),
) -> Array:
    analyze = Analyzer("default").analyze
    decoyed = [stretch for wire in wires for stretch in DecoyedWire.stretches(wire, analyze)]
    variants = [list(variants_of(labelled, analyze)) for labelled in sets]
    return fit(TrainingData(variants, judged, decoyed), start)


def refit(
    sets: Sequence[LabelledSet],
    wires: Sequence[list[Article]],
    profile: Profile,
    path: Path,
    progress: Callable[[str], None],
) -> list[Figures]:
    """Save a model fitted on all the labels, and say whether refitting is worth it.

    That is judged on each set's last third, by a model that saw only the rest.
    """
    start = load_model(profile.model)
    cuts = [(one, -(-2 * len(one.articles) // 3)) for one in sets]
    progress("fitting on the first two thirds")
    trial = fitted([one.only(range(cut)) for one, cut in cuts], wires, start)
    progress("fitting on all the labels")
    model = fitted(sets, wires, start)
    save_model(model, path)
    rows = []
    for one, cut in cuts:
        row = scored(one, profile, model)
        if cut < len(one.articles):
            last = one.only(range(cut, len(one.articles)))
            row["held_out_f1_before"] = scored(last, profile)["f1"]
            row["held_out_f1_after"] = scored(last, profile, trial)["f1"]
        rows.append(row)
    return rows
