"""The best reading order within a set of articles.

A link costs a high power of its weakness, and the best path is the cheapest.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.jit import compiled_in_place
from newsloom.lattice.chains.links import POWER, Links
from newsloom.lattice.limits import Cancellation
from newsloom.lattice.ragged import Floats, Ints, Longs, Ragged

STRIDES = 3  # the span that a chain must cover is counted in so many whole parts
LONGER = 0.98  # a longer chain is preferred while it keeps this share of the shortest's strength


class Paths(NamedTuple):
    """A line of `rows` for each set, filled out with -1; `strength` is 0 where there is no path."""

    rows: Ints
    strength: Floats


class _Table(NamedTuple):
    """`cost[article, links, strides]` is that of the cheapest path which ends at the article after
    so many links and at least so many strides, and `via` is its last link. `member` marks the
    articles of the set at hand."""

    earlier: Ints
    link_cost: Floats
    strides: NDArray[np.int8]
    cost: NDArray[np.float32]
    via: NDArray[np.int16]
    member: Longs


def paths_in_lattice(
    links: Links,
    strides: Longs | None,
    articles: Ragged,
    edges: Ints,
    lengths: range,
    cancellation: Cancellation,
) -> Paths:
    """The best path among each concept's articles, then in each edge's difference.

    `strides` is the time that each link covers, if a path must cover STRIDES in all.
    """
    sets = articles.lists + len(edges)
    paths = Paths(np.full((sets, lengths[-1]), -1, np.int32), np.zeros(sets))
    table = _table(links, strides, lengths[-1])
    _search(table, articles, edges, lengths[0], paths, cancellation.flag)
    cancellation.check()
    return paths


def paths_across(links: Links, longest: int) -> list[list[int]]:
    """From the first article to the last, the best path of each length that has one."""
    table, count = _table(links, None, longest), len(links.earlier)
    table.member[:] = 1
    _fill(table, np.arange(count, dtype=np.int32), 1, 0)
    found = []
    for steps in np.flatnonzero(np.isfinite(table.cost[-1])).tolist():
        rows = np.empty(steps + 1, np.int32)
        _trace(table, count - 1, steps, rows)
        found.append(rows.tolist())
    return found


def _table(links: Links, strides: Longs | None, longest: int) -> _Table:
    with np.errstate(divide="ignore"):
        link_cost = links.strength**-POWER
    shape = (len(link_cost), longest, 1 if strides is None else 1 + STRIDES)
    covered = np.zeros(link_cost.shape) if strides is None else np.clip(strides, 0, STRIDES)
    return _Table(
        links.earlier,
        link_cost,
        covered.astype(np.int8),
        np.empty(shape, np.float32),
        np.empty(shape, np.int16),
        np.zeros(len(link_cost), np.int64),
    )


@compiled_in_place
def _fill(table: _Table, rows: Ints, mark: int, last_start: int) -> None:
    cost = table.cost
    for row in rows:
        cost[row] = np.inf
        if table.member[row] != mark:
            continue
        if row <= last_start:
            cost[row, 0, 0] = 0
        for link, earlier in enumerate(table.earlier[row]):
            if table.link_cost[row, link] == np.inf or table.member[earlier] != mark:
                continue
            for steps in range(1, cost.shape[1]):
                if cost[earlier, steps - 1, 0] == np.inf:
                    continue
                for strides in range(cost.shape[2]):
                    before = max(0, strides - table.strides[row, link])
                    total = cost[earlier, steps - 1, before] + table.link_cost[row, link]
                    if total < cost[row, steps, strides]:
                        cost[row, steps, strides] = total
                        table.via[row, steps, strides] = link


@compiled_in_place
def _trace(table: _Table, row: int, steps: int, path: Ints) -> None:
    strides = table.cost.shape[2] - 1
    for step in range(steps, 0, -1):
        path[step], link = row, table.via[row, step, strides]
        row, strides = table.earlier[row, link], max(0, strides - table.strides[row, link])
    path[0] = row


@compiled_in_place
def _search(
    table: _Table, articles: Ragged, edges: Ints, shortest: int, paths: Paths, cancelled: Longs
) -> None:
    concepts = len(articles.bounds) - 1
    for task in range(concepts + len(edges)):
        concept, mark = task if task < concepts else edges[task - concepts, 0], task + 1
        if cancelled[0]:
            return
        rows = articles.values[articles.bounds[concept] : articles.bounds[concept + 1]]
        left_out = rows[:0]
        if task >= concepts:
            narrower = edges[task - concepts, 1]
            left_out = articles.values[articles.bounds[narrower] : articles.bounds[narrower + 1]]
            for row in left_out:
                table.member[row] = -mark
            # Unless its best path loses an article, the difference has nothing new to offer.
            broken = False
            for row in paths.rows[concept]:
                broken |= row >= 0 and table.member[row] == -mark
            if not broken or len(rows) - len(left_out) < shortest:
                continue
        for row in rows:
            if table.member[row] != -mark:
                table.member[row] = mark
        _fill(table, rows, mark, len(table.member))
        for steps in range(shortest - 1, table.cost.shape[1]):
            end, cost = -1, np.inf
            for row in rows:
                if table.cost[row, steps, -1] < cost:
                    end, cost = row, table.cost[row, steps, -1]
            strength = (steps / cost) ** (1 / POWER)
            if end < 0 or strength < LONGER * paths.strength[task]:
                break
            paths.strength[task] = paths.strength[task] or strength
            _trace(table, end, steps, paths.rows[task])
