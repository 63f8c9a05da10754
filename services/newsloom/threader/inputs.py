"""A channel's inputs: making them, and refusing those that cannot be threaded."""

import numpy as np

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.updates_pb2 import ThreaderInput
from newsloom.domain.batch import AnalyzedBatch, check_layout
from newsloom.domain.terms import TERM, text_of

LATEST_MS = 253_402_300_800_000  # the year 10000


def inputs_of(batch: AnalyzedBatch) -> list[ThreaderInput]:
    inputs = [ThreaderInput() for _ in batch.articles]
    for each, article, fields in zip(inputs, batch.articles, batch.packed(), strict=True):
        analyzed = each.analyzed
        analyzed.article.CopyFrom(article)
        analysis = analyzed.analysis
        analysis.terms, analysis.traits, analysis.signature = fields
    return inputs


def check(message: ThreaderInput) -> None:
    """Raise ValueError for an input that cannot be threaded."""
    if message.HasField("command"):
        if not message.command.id:
            raise ValueError("the command has no id")
        return
    article, analysis = message.analyzed.article, message.analyzed.analysis
    check_article(article)
    check_layout(analysis.terms, analysis.traits, analysis.signature)
    terms = np.frombuffer(analysis.terms, TERM)
    if len(terms) and (terms["start"] + terms["length"]).max() > len(text_of(article)):
        raise ValueError("the article's terms do not fit its text")


def check_article(article: Article) -> None:
    if not article.key:
        raise ValueError("the article has no key")
    if abs(article.published_ms) > LATEST_MS:
        raise ValueError("the article's time is out of range")
