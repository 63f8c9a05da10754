"""Fit the shipped model from the public labelled sets and wires. `make fit` runs this."""

from dataclasses import replace

from newsloom.app.evaluation import fitted
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.threader.fitting.judged import JudgedWire
from newsloom.threader.fitting.labelled import LabelledSet
from newsloom.threader.fitting.rounds import first_guess
from newsloom.threader.kernel.score.model import save_model
from newsloom.threader.profile import SHIPPED_MODEL
from scripts.fitting import data, slugs, tickers, verdicts

# The one set of whole stories from many outlets counts for more, and the weakest labels for less.
WEIGHTS = {"breaking-2017": 2.0, "reuters-1987": 0.8}
AGREEMENT = {verdicts.SAME: 1.0, verdicts.KINDRED: 0.55, verdicts.DIFFERENT: 0.0}


def training_sets():
    articles, names = data.slugged_wire(data.MODEL_MONTHS)
    slugged = LabelledSet("slugged", "thread", articles, slugs.labels_of(articles, names))
    articles = data.wire("reuters-1987")
    stories = LabelledSet("reuters-1987", "thread", articles, tickers.labels_of(articles), kin=None)
    sets = [slugged, stories, *map(data.labelled_set, data.SETS)]
    return [replace(one, weight=WEIGHTS.get(one.name, 1.0)) for one in sets]


def judged(articles):
    pairs = {pair: AGREEMENT[verdict] for pair, verdict in verdicts.pairs_in(articles).items()}
    return JudgedWire(Analyzer().analyze(articles), pairs)


def fit_on(sets):
    wires = list(map(data.wire, data.WIRES))
    return fitted(sets, wires, first_guess(), list(map(judged, verdicts.judged_wires())))


if __name__ == "__main__":
    save_model(fit_on(training_sets()), SHIPPED_MODEL)
    print(f"wrote {SHIPPED_MODEL}")
