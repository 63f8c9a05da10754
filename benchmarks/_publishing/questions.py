"""What the publishing benchmark asks."""

import random
import re
from typing import Any, NamedTuple

from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.publisher_pb2_grpc import PublisherServiceStub
from newsloom.domain.times import DAY_MS

CALLS = 24
A_NIGHT = 2_000  # updates
HEAVY, LIGHT, WHOLE = 100, 50, 0  # the milliseconds allowed; a whole thread costs by its size
TOP = {"order": "ORDER_TOP"}
ORDERS = ("ORDER_LATEST", "ORDER_BREAKING", "ORDER_LARGEST")
WATCHES = {"oil": "oil OR gas", "says": "says NOT bank", "shares": "shares", "banks": "bank"}

Fields = dict[str, Any]


class Question(NamedTuple):
    name: str
    allowed: int
    method: str  # of gRPC, or the name of a document
    calls: list[Fields]
    thread: int = 0  # which gets the new article, if a call names none


def on_ordinary_days(stub: PublisherServiceStub) -> list[Question]:
    """The threads are the first ten top stories of random days, and so mostly big ones."""
    chance = random.Random(1)

    def listed(**fields: Any) -> api.ListThreadsResponse:
        return stub.ListThreads(api.ListThreadsRequest(**fields))

    head = listed(**TOP)
    first = head.clock_ms - 7 * DAY_MS
    for thread in listed(order="ORDER_LARGEST", include_routine=True).threads:
        first = min(first, thread.first_ms)

    def periods(days: int, **more: Any) -> list[Fields]:
        latest = max(first + 1, head.clock_ms - days * DAY_MS)
        starts = [chance.randrange(first, latest) for _ in range(CALLS)]
        return [{"since_ms": ms, "until_ms": ms + days * DAY_MS, **more} for ms in starts]

    stories = {one.id: one for day in periods(1, limit=10, **TOP) for one in listed(**day).threads}
    some = chance.sample(list(stories.values()), 2 * CALLS)
    threads = [{"thread": one.id} for one in some]
    paged = [thread | {"limit": 200} for thread in threads]
    articles = [stub.GetThread(api.GetThreadRequest(**each)).articles[-1] for each in paged]
    titles = [words for one in some if len(words := re.findall(r"\w+", one.title)) > 2]
    words = [{"q": chance.choice(title)} for title in titles]
    queries = [{"query": _query(title, chance)} for title in titles]
    missed = [{"after": max(0, head.sequence - chance.randrange(1, A_NIGHT))} for _ in range(CALLS)]
    pages = []
    for order in ORDERS:
        page = ""
        for _ in range(CALLS // len(ORDERS)):
            pages.append({"order": order, "page": page})
            page = listed(**pages[-1]).next_page
    source, always, again = {"source": "Reuters"}, {"since_ms": 0, **TOP}, [{}] * CALLS
    watches = [{"name": name} for name in WATCHES] * (CALLS // len(WATCHES))
    in_weeks = [one | week for one, week in zip(words, periods(7, **source), strict=False)]
    asked = [
        ("top stories, now", HEAVY, "ListThreads", [TOP] * CALLS),
        ("  of a day", HEAVY, "ListThreads", periods(1, **TOP)),
        ("  of a week", HEAVY, "ListThreads", periods(7, **TOP)),
        ("  of a month", HEAVY, "ListThreads", periods(30, **TOP)),
        ("  of all time", HEAVY, "ListThreads", [always] * 10),
        ("  of a day, one source", HEAVY, "ListThreads", periods(1, **TOP, **source)),
        ("  of a month, one source", HEAVY, "ListThreads", periods(30, **TOP, **source)),
        ("  of all time, one language", HEAVY, "ListThreads", [always | {"language": "en"}] * 10),
        ("strands", HEAVY, "ListStrands", threads),
        ("digest", HEAVY, "GetDigest", threads),
        ("catching up, a thread", HEAVY, "CatchUp", threads),
        ("  the channel", HEAVY, "CatchUpChannel", missed),
        ("boolean search", HEAVY, "Search", queries),
        ("  in every channel", HEAVY, "Search", [each | {"channels": ["*"]} for each in queries]),
        ("search, a word", LIGHT, "Search", words),
        ("  two words", LIGHT, "Search", [{"q": " ".join(chance.sample(t, 2))} for t in titles]),
        ("  a phrase", LIGHT, "Search", [{"q": f'"{t[1]} {t[2]}"'} for t in titles]),
        ("  a week and a source", LIGHT, "Search", in_weeks),
        ("  in every channel", LIGHT, "Search", [each | {"channels": ["*"]} for each in words]),
        ("  in a thread", LIGHT, "Search", [t | w for t, w in zip(threads, words, strict=False)]),
        ("list of threads", LIGHT, "ListThreads", pages),
        ("  of a week", LIGHT, "ListThreads", periods(7)),
        ("  of a month, one source", LIGHT, "ListThreads", periods(30, **source)),
        ("a thread, a page of 200", LIGHT, "GetThread", paged),
        ("  related threads", LIGHT, "ListRelated", threads),
        ("  as Atom", LIGHT, "thread.atom", threads),
        ("  whole", WHOLE, "GetThread", threads),
        ("  whole, as a timeline", WHOLE, "ExportTimeline", threads),
        ("  whole, as CDF", WHOLE, "thread.cdf", threads),
        ("lookup", LIGHT, "Lookup", [{"article": article.id} for article in articles]),
        ("100 updates", LIGHT, "ListUpdates", missed),
        ("channels", LIGHT, "ListChannels", again),
        ("sources", LIGHT, "ListSources", again),
        ("the channel as Atom", LIGHT, "index.atom", again),
        ("a watch's 100 alerts", LIGHT, "ListAlerts", watches),
        ("  as Atom", LIGHT, "watch.atom", watches),
    ]
    return [Question(*each, thread=head.threads[0].id) for each in asked]


def on_a_huge_thread(stub: PublisherServiceStub, thread: int) -> list[Question]:
    own = {"thread": thread}
    answers = [stub.GetThread(api.GetThreadRequest(thread=thread, limit=1_000))]
    while page := answers[-1].next_page:
        answers.append(stub.GetThread(api.GetThreadRequest(thread=thread, limit=1_000, page=page)))
    pages = [own | {"page": answer.page} for answer in answers]
    keys = [{"article": answer.articles[-1].key} for answer in answers]
    few = [own] * 6
    asked = [
        ("top stories, now", HEAVY, "ListThreads", [TOP] * 10),
        ("  of all time", HEAVY, "ListThreads", [{"since_ms": 0, **TOP}] * 10),
        ("strands", HEAVY, "ListStrands", few),
        ("digest", HEAVY, "GetDigest", few),
        ("catching up", HEAVY, "CatchUp", few),
        ("a page of 200", LIGHT, "GetThread", [each | {"limit": 200} for each in pages]),
        ("a page of 500", LIGHT, "GetThread", [each | {"limit": 500} for each in pages]),
        ("its outline", WHOLE, "GetThread", [own | {"limit": 500, "path": "PATH_OUTLINE"}] * 3),
        ("related threads", LIGHT, "ListRelated", few),
        ("search in it", LIGHT, "Search", [own | {"q": "says"}] * 10),
        ("lookup", LIGHT, "Lookup", keys),
        ("as Atom", LIGHT, "thread.atom", few),
        ("whole", WHOLE, "GetThread", few[:3]),
    ]
    return [Question(*each, thread=thread) for each in asked]


def _query(words: list[str], chance: random.Random) -> str:
    first, second, third = (f'"{word}"' for word in chance.sample(words, 3))
    return f'({first} OR name:{second} OR "{words[1]} {words[2]}") AND (says OR to) NOT {third}'
