"""One thread, with its articles and graph features.

A large thread is thousands of small messages, so its JSON is not made by way of protobuf.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import orjson

from newsloom.contracts.publisher_pb2 import GetThreadRequest, GetThreadResponse, GraphFeatures
from newsloom.domain.graph import ThreadGraph
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.rows import ThreadRow
from newsloom.publisher.proto_json import as_plain
from newsloom.publisher.queries.articles import Plain, as_message
from newsloom.publisher.queries.fragment_cache import (
    Encode,
    Fragments,
    all_fragments,
    updated_fragments,
)
from newsloom.publisher.queries.summaries import summary
from newsloom.runtime.errors import NotFound


class _Encoding(NamedTuple):
    name: str
    article: Encode
    features: Callable[[Plain], Any]


def _fragment(plain: Plain) -> orjson.Fragment:
    # Decoding drops the spare room that orjson leaves at the end of its bytes.
    return orjson.Fragment(orjson.dumps(plain).decode())


_JSON = _Encoding("json", _fragment, _fragment)
_PROTOBUF = _Encoding(
    "protobuf",
    lambda plain: as_message(plain).SerializeToString(),
    lambda plain: GraphFeatures(**plain).SerializeToString(),
)


def get_thread(snapshot: Snapshot, request: GetThreadRequest) -> GetThreadResponse:
    thread = snapshot.thread(request.thread)
    fragments, features = _encoded(snapshot, thread, request, _PROTOBUF)
    response = _heading(snapshot, thread)
    add = response.articles.add
    for fragment in fragments.values():
        add().MergeFromString(fragment.encoded)
    response.features.MergeFromString(features)
    return response


def plain_thread(snapshot: Snapshot, request: GetThreadRequest) -> Plain:
    """The same answer, ready for `orjson.dumps`."""
    thread = snapshot.thread(request.thread)
    fragments, features = _encoded(snapshot, thread, request, _JSON)
    articles = [fragment.encoded for fragment in fragments.values()]
    return as_plain(_heading(snapshot, thread)) | {"articles": articles, "features": features}


def _heading(snapshot: Snapshot, thread: ThreadRow) -> GetThreadResponse:
    head = snapshot.head
    return GetThreadResponse(
        channel=head.channel,
        sequence=head.sequence,
        history=snapshot.history,
        clock_ms=head.clock,
        thread=summary(snapshot, thread),
    )


def _encoded(
    snapshot: Snapshot, thread: ThreadRow, request: GetThreadRequest, encoding: _Encoding
) -> tuple[Fragments, Any]:
    def make() -> tuple[Fragments, Any]:
        if not request.bodies and (earlier := snapshot.cache.earlier(encoding.name, thread)):
            since, (old, _) = earlier
            fragments = updated_fragments(snapshot, thread, encoding.article, old, since)
        else:
            fragments = all_fragments(snapshot, thread, encoding.article, request.bodies)
        return fragments, encoding.features(_features(fragments, "", ""))

    if request.bodies:
        fragments, features = make()
    else:
        fragments, features = snapshot.cache.get_or_make(
            encoding.name, thread, thread.articles, make
        )
    if request.start or request.end:
        for key in filter(None, (request.start, request.end)):
            if key not in fragments:
                raise NotFound(f"thread {thread.id} has no article {key!r}")
        features = encoding.features(_features(fragments, request.start, request.end))
    return fragments, features


def _features(fragments: Fragments, start: str, end: str) -> Plain:
    arcs = [(parent, key) for key, fragment in fragments.items() for parent in fragment.parents]
    shape = ThreadGraph(list(fragments), arcs)
    path = shape.path_through(start or end) if start or end else shape.main_stream
    start, end = start or path[0], end or path[-1]
    return {
        "nodes": [
            {
                "key": key,
                "in_degree": shape.in_degree(key),
                "out_degree": shape.out_degree(key),
                "longest_path": longest,
                "topic_words": fragments[key].topic_words,
            }
            for key, longest in shape.longest_through.items()
        ],
        "main_stream": shape.main_stream,
        "outline": shape.outline(start, end),
        "full_story": shape.full_story(start, end),
        "index_nodes": shape.index_nodes,
        "reference_nodes": shape.reference_nodes,
        "topics": [{"keys": topic} for topic in shape.topics],
    }
