"""Asking by HTTP and by gRPC, and the table of how long the answers took."""

import statistics
import time
from collections.abc import Callable, Sequence

from benchmarks._publishing.questions import Fields, Question
from benchmarks._publishing.server import Server, add_article, cpu_seconds, forget, prepare
from newsloom.contracts import publisher_pb2, watches_pb2
from newsloom.contracts.publisher_pb2_grpc import PublisherServiceStub
from newsloom.contracts.watches_pb2_grpc import WatchServiceStub

BASE = "/v1/channels/main"
PATHS = {
    "ListChannels": "/v1/channels",
    "ListThreads": f"{BASE}/threads",
    "Search": f"{BASE}/search",
    "GetThread": f"{BASE}/threads/{{thread}}",
    "ListStrands": f"{BASE}/threads/{{thread}}/strands",
    "GetDigest": f"{BASE}/threads/{{thread}}/digest",
    "ListRelated": f"{BASE}/threads/{{thread}}/related",
    "CatchUp": f"{BASE}/threads/{{thread}}/catch-up",
    "ExportTimeline": f"{BASE}/threads/{{thread}}/timeline",
    "CatchUpChannel": f"{BASE}/catch-up",
    "ListSources": f"{BASE}/sources",
    "Lookup": f"{BASE}/lookup",
    "ListUpdates": f"{BASE}/updates",
    "ListAlerts": "/v1/watches/{name}/alerts",
    "index.atom": "/channels/main/index.atom",
    "thread.atom": "/channels/main/threads/{thread}.atom",
    "thread.cdf": "/channels/main/threads/{thread}.cdf",
    "watch.atom": "/watches/{name}.atom",
}
ENUMS = ("order", "path")
HEADING = (
    f"{'milliseconds':30}{'':8}{'HTTP, first request':>21}{'new article':>14}{'gRPC p95':>14}\n"
    f"{'':30}{'allowed':>8}{'CPU p95':>9}{'p50':>6}{'p95':>6}{'p50':>8}{'p95':>6}"
    f"{'first':>9}{'new':>5}"
)

Ask = Callable[[Server, str, Fields], None]


def by_http(server: Server, method: str, fields: Fields) -> None:
    path = "/v1/search" if "channels" in fields else PATHS[method]
    query = {
        name.removesuffix("_ms"): value.partition("_")[2].lower() if name in ENUMS else value
        for name, value in fields.items()
        if f"{{{name}}}" not in path
    }
    server.http.get(path.format_map(fields), params=query).raise_for_status()


def by_grpc(server: Server, method: str, fields: Fields) -> None:
    messages, stub = (publisher_pb2, PublisherServiceStub)
    if method == "ListAlerts":
        messages, stub = watches_pb2, WatchServiceStub
    getattr(stub(server.grpc), method)(getattr(messages, f"{method}Request")(**fields))


def show(server: Server, questions: Sequence[Question], cold: bool) -> None:
    """A star marks a figure over what is allowed. CPU is the server's, for a busy machine."""
    for question in questions:
        server.do(prepare, cold)
        cpu, first, later = _times(server, by_http, question)
        figures = [(_p95(cpu), 9), (statistics.median(first), 6), (_p95(first), 6)]
        figures += [(statistics.median(later), 8), (_p95(later), 6)]
        if "." not in question.method:
            server.do(prepare, cold)
            _, first, later = _times(server, by_grpc, question)
            figures += [(_p95(first), 9), (_p95(later), 5)]
        cells = (f"{ms:.0f}{'*' * (0 < question.allowed < ms)}".rjust(n) for ms, n in figures)
        print(f"{question.name:30}{question.allowed or '':8}{''.join(cells)}", flush=True)


def _times(server: Server, ask: Ask, question: Question) -> list[tuple[float, ...]]:
    """Each call is made as if it were the first, and again after its thread gains an article."""

    def timed(fields: Fields) -> float:
        started = time.perf_counter()
        ask(server, question.method, fields)
        return (time.perf_counter() - started) * 1000

    rows = []
    for fields in question.calls:
        server.do(forget)
        started, first = server.do(cpu_seconds), timed(fields)
        cpu = (server.do(cpu_seconds) - started) * 1000
        server.do(add_article, fields.get("thread", question.thread))
        rows.append((cpu, first, timed(fields)))
    return list(zip(*rows, strict=True))


def _p95(times: Sequence[float]) -> float:
    return statistics.quantiles(times, n=20, method="inclusive")[-1]
