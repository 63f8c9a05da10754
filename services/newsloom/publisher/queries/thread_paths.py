"""The outline and the full story of a thread, or of a part of it."""

from collections.abc import Mapping
from typing import NamedTuple

import orjson

from newsloom.contracts.publisher_pb2 import GetThreadRequest
from newsloom.domain.graph import ThreadGraph
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.database import listed
from newsloom.publisher.archive.snapshot import AMONG
from newsloom.runtime.errors import NotFound

_KEYS = f"SELECT json_group_array(id), json_group_array(key) FROM articles WHERE id {AMONG}"
_ARCS = f"SELECT json_group_array(parent), json_group_array(child) FROM arcs WHERE child {AMONG}"


class Paths(NamedTuple):
    outline: list[str]
    full_story: list[str]


def paths_in(shape: ThreadGraph[str], request: GetThreadRequest) -> Paths:
    """An end that is not given is that of the longest path through the other."""
    start, end = request.start, request.end
    for key in filter(None, (start, end)):
        if key not in shape.parents:
            raise NotFound(f"thread {request.thread} has no article {key!r} among those asked for")
    if not (path := shape.path_through(start or end) if start or end else shape.main_stream):
        return Paths([], [])
    start, end = start or path[0], end or path[-1]
    return Paths(shape.outline(start, end), shape.full_story(start, end))


def structure_of(snapshot: Snapshot, ids: list[int]) -> tuple[ThreadGraph[str], Mapping[int, str]]:
    """The graph of articles that are in order of publication, and their keys. It reads no text."""
    among = listed(ids)
    keys = dict(zip(*map(orjson.loads, snapshot.run(_KEYS, among).get), strict=True))
    parents, children = map(orjson.loads, snapshot.run(_ARCS, among).get)
    arcs = ((keys.get(one, ""), keys[other]) for one, other in zip(parents, children, strict=True))
    return ThreadGraph([keys[article] for article in ids], arcs), keys
