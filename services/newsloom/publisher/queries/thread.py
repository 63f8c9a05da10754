"""One thread or a page of it, with its articles and graph features.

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
    fragments_of,
    updated_fragments,
)
from newsloom.publisher.queries.summaries import summary
from newsloom.publisher.queries.thread_pages import page_of
from newsloom.publisher.queries.thread_paths import Paths, paths_in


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
    response, fragments, features = _encoded(snapshot, request, _PROTOBUF)
    add = response.articles.add
    for fragment in fragments.values():
        add().MergeFromString(fragment.encoded)
    response.features.MergeFromString(features)
    return response


def plain_thread(snapshot: Snapshot, request: GetThreadRequest) -> Plain:
    """The same answer, ready for `orjson.dumps`."""
    heading, fragments, features = _encoded(snapshot, request, _JSON)
    articles = [fragment.encoded for fragment in fragments.values()]
    return as_plain(heading) | {"articles": articles, "features": features}


def _encoded(
    snapshot: Snapshot, request: GetThreadRequest, encoding: _Encoding
) -> tuple[GetThreadResponse, Fragments, Any]:
    """The answer without its articles and features, and then those."""
    head, thread = snapshot.head, snapshot.thread(request.thread)
    ids, heading, paths = page_of(snapshot, thread, request)
    heading.channel, heading.sequence, heading.clock_ms = head.channel, head.sequence, head.clock
    heading.history = snapshot.history
    heading.thread.CopyFrom(summary(snapshot, thread))
    if len(ids) == thread.articles and not request.bodies:
        fragments, features = _whole(snapshot, thread, encoding)
        if not (request.start or request.end or paths):
            return heading, fragments, features
    else:
        fragments = fragments_of(snapshot, snapshot.articles(ids), encoding.article, request.bodies)
    return heading, fragments, encoding.features(_features(fragments, request, paths))


def _whole(snapshot: Snapshot, thread: ThreadRow, encoding: _Encoding) -> tuple[Fragments, Any]:
    def make() -> tuple[Fragments, Any]:
        if earlier := snapshot.cache.earlier(encoding.name, thread):
            since, (old, _) = earlier
            fragments = updated_fragments(snapshot, thread, encoding.article, old, since)
        else:
            fragments = all_fragments(snapshot, thread, encoding.article)
        return fragments, encoding.features(_features(fragments, GetThreadRequest()))

    return snapshot.cache.get_or_make(encoding.name, thread, thread.articles, make)


def _features(fragments: Fragments, request: GetThreadRequest, paths: Paths | None = None) -> Plain:
    arcs = [(parent, key) for key, fragment in fragments.items() for parent in fragment.parents]
    shape = ThreadGraph(list(fragments), arcs)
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
        **(paths or paths_in(shape, request))._asdict(),
        "index_nodes": shape.index_nodes,
        "reference_nodes": shape.reference_nodes,
        "topics": [{"keys": topic} for topic in shape.topics],
    }
