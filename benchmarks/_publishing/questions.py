"""What the publishing benchmark asks, and how it asks by HTTP and by gRPC."""

import random
import re
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

import httpx

from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.publisher_pb2_grpc import PublisherServiceStub
from newsloom.domain.times import DAY_MS

CALLS = 200
A_NIGHT = 2_000  # updates
TOP = api.ListThreadsRequest.ORDER_TOP
ORDERS = {"latest": 1, "breaking": 2, "largest": 3}
BASE = "/v1/channels/main"
PATHS = {
    "ListThreads": "threads",
    "Search": "search",
    "GetThread": "threads/{}",
    "CatchUp": "threads/{}/catch-up",
    "CatchUpChannel": "catch-up",
    "ExportTimeline": "threads/{}/timeline",
    "Lookup": "lookup",
    "ListUpdates": "updates",
}


def questions(stub: PublisherServiceStub) -> dict[str, tuple[str, list[dict[str, Any]]]]:
    """Drawn from the archive. The front pages hold the 50 largest threads."""
    chance = random.Random(1)
    pages, listed = [], []
    for order in ORDERS.values():
        page = ""
        for _ in range(10):
            pages.append({"order": order, "page": page})
            answer = stub.ListThreads(api.ListThreadsRequest(**pages[-1]))
            listed.append(answer.threads)
            page = answer.next_page
    front = list({thread.id: thread for page in listed[::10] for thread in page}.values())
    threads = list({thread.id: thread for page in listed for thread in page}.values())
    titles = [re.findall(r"\w+", thread.title) for thread in chance.choices(threads, k=CALLS)]
    titles = [words for words in titles if len(words) > 2]
    first = min(thread.first_ms for thread in threads)
    week = {"since_ms": first, "until_ms": first + 7 * DAY_MS, "source": "Reuters"}
    some = chance.sample(threads, min(CALLS, len(threads)))
    articles = [stub.GetThread(api.GetThreadRequest(thread=t.id)).articles[-1] for t in some]
    head = stub.ListThreads(api.ListThreadsRequest(limit=1))
    starts = [chance.randrange(first, head.clock_ms) for _ in range(50)]
    days = [{"order": TOP, "since_ms": start, "until_ms": start + DAY_MS} for start in starts]
    missed = [head.sequence - chance.randrange(1, A_NIGHT) for _ in range(50)]
    return {
        "listing": ("ListThreads", pages),
        "top stories of a day": ("ListThreads", days),
        "top stories, one source": ("ListThreads", [day | {"source": "Reuters"} for day in days]),
        "catch-up, the channel": ("CatchUpChannel", [{"after": max(n, 0)} for n in missed]),
        "search, a word": ("Search", [{"q": chance.choice(words)} for words in titles]),
        "search, two words": ("Search", [{"q": " ".join(chance.sample(w, 2))} for w in titles]),
        "search, a phrase": ("Search", [{"q": f'"{words[1]} {words[2]}"'} for words in titles]),
        "search, a query": ("Search", [{"query": _query(words, chance)} for words in titles]),
        "search, dates and source": ("Search", [{"q": words[0], **week} for words in titles]),
        "thread, from 30 pages": ("GetThread", [{"thread": thread.id} for thread in some]),
        "thread, from front pages": ("GetThread", [{"thread": thread.id} for thread in front]),
        "catch-up": ("CatchUp", [{"thread": thread.id} for thread in front]),
        "timeline": ("ExportTimeline", [{"thread": thread.id} for thread in some]),
        "lookup": ("Lookup", [{"article": article.id} for article in articles]),
        "100 updates": ("ListUpdates", [{"after": thread.id} for thread in some[:50]]),
    }


def _query(words: list[str], chance: random.Random) -> str:
    first, second, third = (f'"{word}"' for word in chance.sample(words, 3))
    return f'({first} OR name:{second} OR "{words[1]} {words[2]}") AND (says OR to) NOT {third}'


def by_grpc(stub: PublisherServiceStub, method: str, fields: dict[str, Any]) -> None:
    getattr(stub, method)(getattr(api, f"{method}Request")(**fields))


def by_http(client: httpx.Client, method: str, fields: dict[str, Any]) -> None:
    query = {name.removesuffix("_ms"): value for name, value in fields.items()}
    path = PATHS[method].format(query.pop("thread", 0))
    if "order" in query:
        query["order"] = [*ORDERS, "top"][query["order"] - 1]
    client.get(f"{BASE}/{path}", params=query).raise_for_status()


def timed(
    call: Callable[[Any], object],
    calls: Sequence[Any],
    prepare: Callable[[Any], object] = lambda argument: None,
) -> str:
    """The median and the 95th percentile, in milliseconds."""
    times = []
    for argument in calls:
        prepare(argument)
        started = time.perf_counter()
        call(argument)
        times.append((time.perf_counter() - started) * 1000)
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
    return f"{statistics.median(times):9.1f}{p95:7.1f}"
