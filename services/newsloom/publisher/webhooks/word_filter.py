"""Which revisions and withdrawals concern a webhook that is filtered by words.

The stream passes them all, since it cannot test text that is gone. A sender can remember which
articles matched.
"""

from newsloom.contracts.publisher_pb2 import ListUpdatesResponse
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.fulltext import expression
from newsloom.publisher.matching.parser import parse_words

_MATCHING = "search(?) CROSS JOIN articles WHERE id = search.rowid"


class WordFilter:
    def __init__(self, words: str) -> None:
        self._expression = words.strip() and expression(parse_words(words))
        self._matched: set[str] = set()
        self._known_after = 0  # an update up to this one may have removed a match unseen
        self._through = 0

    def catch_up(self, snapshot: Snapshot, after: int) -> None:
        """For when it has not seen the updates up to `after`."""
        if self._expression and after > self._through:
            rows = snapshot.table("key", _MATCHING, self._expression)
            self._matched = {key for (key,) in rows}
            self._known_after = self._through = snapshot.head.sequence

    def passes(self, page: ListUpdatesResponse) -> bool:
        """The page has one update at most."""
        self._through = max(self._through, page.sequence)
        if not (self._expression and page.updates):
            return bool(page.updates)
        update = page.updates[0]
        self._matched.update(article.key for article in update.articles)
        is_known = update.articles or not self._matched.isdisjoint(update.removed_keys)
        return bool(is_known) or update.sequence <= self._known_after
