"""A formal context (which articles hold which terms), and reading one from a file."""

import gzip
import zlib
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise
from operator import and_
from pathlib import Path

import numpy as np
from pyroaring import AbstractBitMap, FrozenBitMap

from newsloom.domain.errors import UserError
from newsloom.lattice.limits import Cancellation
from newsloom.lattice.ragged import Ints, Ragged, bounds_of, grouped, ragged

MAX_BYTES = 64 << 20

Table = tuple[list[str], list[str], Sequence[Sequence[int]]]


@dataclass(frozen=True)
class Context:
    """`postings` has a list for each term: its articles, numbered from 0."""

    terms: Sequence[str]
    articles: int
    postings: Ragged

    def commonest(self, top: int | None) -> "Context":
        """With only so many of the terms."""
        kept = np.sort(np.argsort(-self.postings.sizes(), kind="stable")[:top])
        return Context([self.terms[term] for term in kept], self.articles, self.postings.take(kept))

    def holding(self, terms: Ints) -> AbstractBitMap:
        """The articles that hold every one of `terms`."""
        if not len(terms):
            return FrozenBitMap(range(self.articles))
        bitmaps: list[FrozenBitMap] = [self._bitmaps[term] for term in terms.tolist()]
        return reduce(FrozenBitMap.__and__, bitmaps)

    def holding_each(self, sets: Ragged, cancellation: Cancellation) -> Ragged:
        """The articles of each set of terms, and none for the empty set."""
        articles, sizes = array("I"), []
        bitmaps = list(map(self._bitmaps.__getitem__, sets.values.tolist()))
        for start, end in pairwise(sets.bounds.tolist()):
            cancellation.check()
            held = reduce(and_, bitmaps[start:end]).to_array() if start < end else array("I")
            articles += held
            sizes.append(len(held))
        return Ragged(bounds_of(sizes), np.frombuffer(articles, np.int32))

    def words(self, terms: Ints) -> list[str]:
        return [self.terms[term] for term in sorted(terms.tolist())]

    @cached_property
    def _bitmaps(self) -> list[FrozenBitMap]:
        lists = map(self.postings.at, range(self.postings.lists))
        return [FrozenBitMap(array("I", articles.tobytes())) for articles in lists]


def is_context(path: Path) -> bool:
    return _suffix(path) in (".cxt", ".dat")


def read_context(path: Path) -> tuple[Context, list[str]]:
    """The context and its rows' names. Rows stand for articles, and columns for terms."""
    lines = _lines(path)
    names, terms, rows = _burmeister(path, lines) if _suffix(path) == ".cxt" else _items(lines)
    held = ragged(rows, [len(row) for row in rows])
    return Context(terms, len(names), grouped(held.values, held.owners(), len(terms))), names


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _lines(path: Path) -> list[str]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UserError(f"{path}: a context may hold at most {MAX_BYTES >> 20} MB")
        lines = [line.decode("utf-8-sig").strip() for line in data.splitlines()]
    except UnicodeDecodeError as error:
        raise UserError(f"{path}: a context must be UTF-8 text") from error
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    if not any(lines):
        raise UserError(f"{path}: the file is empty")
    return lines


def _items(lines: list[str]) -> Table:
    """An empty line is a row with no items."""
    rows = [set(line.replace(",", " ").replace(";", " ").split()) for line in lines]
    terms = sorted(set().union(*rows), key=lambda item: (len(item), item))
    number = {term: place for place, term in enumerate(terms)}
    names = [str(line) for line in range(1, len(rows) + 1)]
    return names, terms, [[number[item] for item in row] for row in rows]


def _burmeister(path: Path, lines: list[str]) -> Table:
    filled = [(number, line) for number, line in enumerate(lines, 1) if line]
    if filled[0][1].upper() != "B":
        raise UserError(f"{path}:{filled[0][0]}: a .cxt file must begin with a line holding B")
    # The context's own name may follow the B, and may be a number too.
    for start in (1, 2):
        counts = [line for _, line in filled[start : start + 2]]
        if len(counts) == 2 and all(count.isdecimal() and len(count) < 10 for count in counts):
            height, width = map(int, counts)
            body = filled[start + 2 :]
            if len(body) == height + width + (height if width else 0):
                break
    else:
        raise UserError(
            f"{path}: a .cxt file needs its counts of rows and columns, "
            "then a name for each, then one line of X and . for each row"
        )
    rows: list[Sequence[int]] = []
    for number, line in body[height + width :]:
        if len(line) != width or line.strip("Xx."):
            raise UserError(f"{path}:{number}: a row must be {width} marks, each X or .")
        rows.append(np.flatnonzero(np.frombuffer(line.encode(), np.uint8) != ord(".")).tolist())
    names = [line for _, line in body[: height + width]]
    return names[:height], names[height:], rows
