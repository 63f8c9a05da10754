"""Bringing up to date an analysis of format 1, which stemmed names into other words."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from newsloom.contracts.articles_pb2 import Analysis, Article
from newsloom.domain.batch import Analyze
from newsloom.domain.terms import SINCE_FORMAT_1, TERM, TRAITS

# From a channel and keys to those of the articles whose text another store still has.
ArticlesOf = Callable[[str, Sequence[str]], Mapping[str, Article]]


def is_outdated(analysis: Analysis) -> bool:
    forms = np.frombuffer(analysis.traits, TRAITS)["form"].tolist()
    return bool(forms) and not forms[0] & SINCE_FORMAT_1


def analysed_again(held: Analysis, article: Article | None, analyze: Analyze) -> Analysis:
    """Each term becomes the one that its spelling now has. It keeps its weight, which came from
    the window as it then was. With no `article`, whose text has expired, the terms stay."""
    terms = np.frombuffer(held.terms, TERM).copy()
    traits = np.frombuffer(held.traits, TRAITS).copy()
    traits["form"] |= SINCE_FORMAT_1
    signature = b""
    if article:
        signature = analyze([article]).analysis(0).signature
        now = dict(analyze([article], every_use=True).terms[["start", "id"]].tolist())
        for at in np.flatnonzero(~np.isin(terms["id"], np.array(list(now.values()), np.uint64))):
            terms["id"][at] = now.get(int(terms["start"][at]), terms["id"][at])
        terms = terms[np.sort(np.unique(terms["id"], return_index=True)[1])]
    return Analysis(terms=terms.tobytes(), traits=traits.tobytes(), signature=signature)
