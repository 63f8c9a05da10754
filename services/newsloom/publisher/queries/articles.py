"""Joining articles' places, words and arcs."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from newsloom.contracts.articles_pb2 import Article, Precision
from newsloom.contracts.publisher_pb2 import ThreadedArticle
from newsloom.contracts.updates_pb2 import ArticleRecord
from newsloom.domain.batch import AnalyzedBatch
from newsloom.domain.signature import SIGNATURE
from newsloom.domain.thread_xml import web_link
from newsloom.domain.word_table import vectors_of
from newsloom.domain.words import News, Words
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.rows import ArticleRow
from newsloom.publisher.queries.sentences import lead

Plain = dict[str, Any]  # a message as `plain.as_plain` gives it, which its constructor takes too

_NO_RECORD = ArticleRecord()
_PRECISIONS = {number: name for name, number in Precision.items()}


def headline(article: Article) -> str:
    """Some sources give no titles."""
    return article.title or lead(article.body)


def batch_of(records: Sequence[ArticleRecord]) -> AnalyzedBatch:
    """Quicker than `AnalyzedBatch.of`: no query needs the signatures, and the threader has
    checked the rest."""
    analyses = [record.analysis for record in records]
    return AnalyzedBatch.of_checked(
        [record.article for record in records],
        [analysis.terms for analysis in analyses],
        [analysis.traits for analysis in analyses],
        np.zeros(len(records), SIGNATURE),
    )


def words_of(snapshot: Snapshot, records: Sequence[ArticleRecord]) -> Words:
    return Words(batch_of(records), snapshot.genus_limit)


def warm_up() -> None:
    """Loads the compiled loops, so that the first reader does not wait for them."""
    words = Words(batch := AnalyzedBatch.of([], []))
    words.news([], [])
    words.key_names()
    vectors_of(batch.terms, batch.bounds)


class JoinedArticles:
    """Some articles, with what the arcs into them need of their parents."""

    def __init__(self, snapshot: Snapshot, rows: Sequence[ArticleRow]) -> None:
        self._rows = rows
        self._snapshot = snapshot
        ids = [row.id for row in rows]
        arcs = snapshot.arcs_into(ids)
        self._records = snapshot.records({*ids, *(arc[1] for arc in arcs)})
        self._arcs = [arc for arc in arcs if arc[0] in self._records and arc[1] in self._records]
        self._places = {article: place for place, article in enumerate(self._records)}
        self._children = [self._places[arc[0]] for arc in self._arcs]
        self._parents = [self._places[arc[1]] for arc in self._arcs]

    def views(self, bodies: bool) -> list[ThreadedArticle]:
        return list(map(as_message, self.plain_views(bodies)))

    def plain_views(self, bodies: bool) -> list[Plain]:
        views = {
            row.id: _view(row, self._records.get(row.id, _NO_RECORD), bodies) for row in self._rows
        }
        for row, new in zip(self._rows, self._of_rows(self._news.differentia), strict=True):
            views[row.id]["differentia"] = new
        if self._arcs:
            genera = self._words.genus(self._parents, self._children)
            limit = self._snapshot.genus_limit
            for (child, _, key, similarity), genus in zip(self._arcs, genera, strict=True):
                view = views[child]
                view["parents"].append({"key": key, "similarity": similarity, "genus": genus})
                # Not the record's own, which may be what it shared with an article since killed.
                if genus:
                    view["genus"] = [*dict.fromkeys(view["genus"] + genus)][:limit]
        return list(views.values())

    def topic_words(self) -> list[list[str]]:
        """For each article; right only if all its children are among the rows."""
        return self._of_rows(self._news.topic_words)

    def figures(self) -> dict[str, list[str]]:
        """For each article's key, its figures with what they count."""
        rows = [row for row in self._rows if row.id in self._places]
        figures = self._words.figures([self._places[row.id] for row in rows])
        return dict(zip((row.key for row in rows), figures, strict=True))

    def _of_rows(self, words: list[list[str]]) -> list[list[str]]:
        places = self._places
        return [words[places[row.id]] if row.id in places else [] for row in self._rows]

    @cached_property
    def _news(self) -> News:
        """Not the records' own, since a changed figure quotes a parent as it now stands."""
        return self._words.news(self._parents, self._children)

    @cached_property
    def _words(self) -> Words:
        return words_of(self._snapshot, list(self._records.values()))


def as_message(view: Plain) -> ThreadedArticle:
    # Setting an empty field costs as much as setting a full one.
    return ThreadedArticle(**{name: value for name, value in view.items() if value})


def views_by_key(
    snapshot: Snapshot, rows: Sequence[ArticleRow], bodies: bool = False
) -> dict[str, ThreadedArticle]:
    return {view.key: view for view in JoinedArticles(snapshot, rows).views(bodies)}


def _view(row: ArticleRow, record: ArticleRecord, bodies: bool) -> Plain:
    article = record.article
    body, url, precision = article.body, article.url, article.precision
    return {
        "key": row.key,
        "id": article.id,
        "title": article.title,
        "prefix": article.prefix,
        "lead": body and lead(body),
        "body": body if bodies else "",
        "url": url and web_link(url),
        "source": article.source,
        "language": article.language,
        "categories": article.categories[:],
        "published_ms": row.published,
        "precision": _PRECISIONS.get(precision, precision),
        "revision": article.revision,
        "thread": row.thread,
        "event": row.event,
        "copy_of": row.copy_of,
        "superseded_by": row.superseded_by,
        "routine": bool(row.routine),
        "advisory": bool(row.advisory),
        "pinned": bool(row.pinned),
        "parents": [],
        "differentia": [],
        "genus": [],
        "author": article.author,
        "image_url": article.image_url and web_link(article.image_url),
    }
