"""What a whole input's result needs of the journal, in few bytes an article."""

from typing import NamedTuple

import numpy as np

from newsloom.threader.kernel.state.journal import Page
from newsloom.threader.kernel.state.layout import Array


class History(NamedTuple):
    """The journal's rows of each kind, with only the fields that `_KEPT` names."""

    placements: Array
    arcs: Array
    merges: Array
    splits: Array
    retirements: Array
    supersessions: Array
    titles: Array


def _numbers(names: str, *others: tuple[str, str]) -> np.dtype[np.void]:
    return np.dtype([*((name, "i4") for name in names.split()), *others])


# Sequence numbers fit in 32 bits, as do thread ids. The ids of some events do not.
_KEPT = {
    "placements": _numbers("sequence article thread copy_of", ("event", "i8"), ("routine", "?")),
    "arcs": _numbers("sequence parent child", ("similarity", "f8")),
    "merges": _numbers("level", ("absorbed", "i8"), ("survivor", "i8")),
    "splits": _numbers("sequence"),
    "retirements": _numbers("sequence article"),
    "supersessions": _numbers("earlier later"),
    "titles": _numbers("id title"),
}


class BatchJournal:
    def __init__(self) -> None:
        self._rows = {kind: bytearray() for kind in _KEPT}

    def add(self, page: Page) -> None:
        given = page._asdict() | {"titles": page.thread_stats["thread"]}
        for kind, record in _KEPT.items():
            if len(given[kind]):
                self._rows[kind] += given[kind][list(record.names or ())].astype(record).data

    def history(self) -> History:
        """No page can be added while its arrays are in use."""
        return History(**{kind: np.frombuffer(self._rows[kind], _KEPT[kind]) for kind in _KEPT})
