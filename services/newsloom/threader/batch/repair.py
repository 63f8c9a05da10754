"""A whole input's arcs and copies, with each withdrawal and split applied in its turn."""

from collections import defaultdict

import numpy as np

from newsloom.domain.threaded_batch import ARC
from newsloom.domain.withdrawal import Order, successor_of
from newsloom.threader.batch.journal import History
from newsloom.threader.kernel.state.layout import Array
from newsloom.threader.state.arcs import Arcs
from newsloom.threader.state.window_arcs import WindowArcs


def repaired(
    journal: History, withdrawals: dict[int, int], published: Array
) -> tuple[Array, Array]:
    """The arcs, and each article's original. `withdrawals` gives the step that withdrew each."""

    def order(number: int) -> tuple[int, int]:
        return int(published[number]), number

    successors, originals = _successions(journal, withdrawals, order, len(published))
    placed = journal.placements
    # A thread's id is the number of the step that started it.
    parted = placed[placed["sequence"] == placed["thread"]]
    parted = parted[np.isin(parted["sequence"], journal.splits["sequence"])]
    splits = defaultdict(list)
    for step, number in parted[["sequence", "article"]].tolist():
        splits[step].append(number)
    retired = np.full(len(originals), len(originals), np.int32)
    retired[journal.retirements["article"]] = journal.retirements["sequence"]

    # Only arcs into these articles and their children can change, so the rest are passed over.
    links, leaving = journal.arcs, [*withdrawals, *parted["article"].tolist()]
    children = links["child"][np.isin(links["parent"], leaving)]
    is_near = np.isin(links["child"], [*leaving, *children.tolist()])
    near, withdrawn = links[is_near], {step: number for number, step in withdrawals.items()}
    steps = sorted([*withdrawn, *splits])
    # The archive holds every arc. A live channel, which mends a split, knows only those into
    # the articles that it still holds, and none to a successor that has left its window.
    arcs: Arcs[int] = Arcs()
    known: Arcs[int] = Arcs()
    window = WindowArcs(
        known, lambda number: order(number)[0] if retired[number] >= step else None, int
    )
    stretches = np.split(near, np.searchsorted(near["sequence"], steps, "right"))
    for step, stretch in zip([*steps, 0], stretches, strict=True):
        for link in stretch[["parent", "child", "similarity"]].tolist():
            arcs.add(*link)
            known.add(*link)
        moving = [withdrawn[step]] if step in withdrawn else splits[step]
        known.change([link for link in known.around(moving) if retired[link[1]] < step], [])
        if step in withdrawn:
            number, successor = withdrawn[step], successors[step]
            arcs.withdraw(number, order, successor)
            promoted = successor if successor and retired[successor] >= step else None
            known.change(known.touching(number), window.withdraw(number, promoted)[1])
        else:
            repair = window.split(moving)
            arcs.change(*repair)
            known.change(*repair)
    changed = np.array([link for child in arcs.parents for link in arcs.into(child)], ARC)
    kept = links[~is_near][["parent", "child", "similarity"]].astype(ARC)
    return np.concatenate([kept, changed]), originals


def _successions(
    journal: History, withdrawals: dict[int, int], order: Order[int], size: int
) -> tuple[dict[int, int | None], Array]:
    """The copy that took a withdrawn article's place at each step, and the final originals."""
    originals, successors = np.zeros(size, np.int32), {}
    copies: dict[int, set[int]] = defaultdict(set)

    def set_original(number: int, original: int) -> None:
        copies[int(originals[number])].discard(number)
        originals[number] = original
        if original:
            copies[original].add(number)

    rows = journal.placements
    rows = rows[np.isin(rows["article"], rows["article"][rows["copy_of"] > 0])]
    stretches = np.split(rows, np.searchsorted(rows["sequence"], [*withdrawals.values()], "right"))
    for (withdrawn, at), stretch in zip([*withdrawals.items(), (0, 0)], stretches, strict=True):
        promoted = None
        for step, number, original in stretch[["sequence", "article", "copy_of"]].tolist():
            set_original(number, original)
            if step == at and not original:
                promoted = number
        successor = successors[at] = successor_of(copies[withdrawn], order, promoted)
        for copy in list(copies[withdrawn]):
            set_original(copy, successor if successor and copy != successor else 0)
        set_original(withdrawn, 0)
    return successors, originals
