"""How quickly one huge thread is served: in pages, and as its overview.

The thread is the wire's largest story, played again on later days until it is of that size.
"""

from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks._publishing.archive import packed, threaded_start
from benchmarks._publishing.questions import BASE, timed
from benchmarks.publishing import WIRES, fresh_server
from newsloom.contracts.publisher_pb2 import GetThreadRequest
from newsloom.contracts.updates_pb2 import ArticleRecord, LogEntry, ThreadUpdate
from newsloom.domain.times import DAY_MS
from newsloom.publisher.archive import Archive
from newsloom.publisher.queries.thread import get_thread

SIZE, CALLS = 14_000, 40
THREADED = 90_000  # articles of the wire, which reach 25 March
OVERVIEW = ("strands", "digest", "related")


def replayed(archive, count):
    """The largest thread's id, and for each further article its two entries of the log."""
    with archive.read("main") as snapshot:
        head = snapshot.head
        largest = (
            "SELECT id FROM threads WHERE routine * 2 <= articles ORDER BY articles DESC LIMIT 1"
        )
        story = get_thread(snapshot, GetThreadRequest(thread=snapshot.run(largest).get))
        rows = snapshot.articles_where("thread = ?", story.thread.id)
        records = snapshot.records(row.id for row in rows)
    span = (story.thread.latest_ms - story.thread.first_ms) // DAY_MS * DAY_MS + DAY_MS
    log = []
    for n, (row, one) in enumerate(
        islice(cycle(zip(rows, story.articles, strict=True)), count - len(rows))
    ):
        lap = n // len(rows) + 1
        record = ArticleRecord.FromString(records[row.id].SerializeToString())
        key = record.article.key = f"{row.key}-{lap}"
        published = record.article.published_ms = row.published + lap * span
        update = ThreadUpdate(sequence=head.sequence + n + 1, key=key, clock_ms=published)
        update.kind = ThreadUpdate.KIND_ARTICLE_ADDED
        copy_of = row.copy_of and f"{row.copy_of}-{lap}"
        update.placed.add(
            key=key,
            thread=row.thread,
            event=row.event + lap * head.sequence,
            copy_of=copy_of,
            published_ms=published,
        )
        for parent in one.parents:
            update.arcs_added.add(
                parent=f"{parent.key}-{lap}", child=key, similarity=parent.similarity
            )
        log += [LogEntry(channel="main", article=record), LogEntry(channel="main", update=update)]
    return story.thread.id, log


def show(client, pipe, thread, coming):
    def get(path="", **query):
        return client.get(f"{BASE}/threads/{thread}{path}", params=query).raise_for_status()

    def add_article(_):
        pipe.send(packed([next(coming), next(coming)]))
        pipe.recv()

    def show_call(name, call, asked):
        print(f"{name:16}{timed(call, asked)}{timed(call, asked, add_article)}")

    answers = [get(limit=200).json()]
    while answers[-1]["next_page"]:
        answers.append(get(limit=200, page=answers[-1]["next_page"]).json())
    pages = [answer["page"] for answer in islice(cycle(answers[::2]), CALLS)]
    print(f"One thread of {answers[0]['thread']['articles']:,} articles, in milliseconds by HTTP")
    for name in OVERVIEW:
        started = perf_counter()
        get(f"/{name}")
        print(f"{name:16}{1000 * (perf_counter() - started):9.1f} with nothing prepared")
    print(f"{'':16}{'unchanged':>16}{'one article on':>16}\n{'':16}{'      p50    p95' * 2}")
    for limit in (200, 500):
        show_call(f"page of {limit}", lambda page, limit=limit: get(limit=limit, page=page), pages)
    for name in OVERVIEW:
        show_call(name, get, [f"/{name}"] * CALLS)


def main():
    if not WIRES.exists():
        raise SystemExit(f"the wires are not in {WIRES}")
    with TemporaryDirectory() as folder:
        with closing(Archive(Path(folder))) as archive:
            archive.apply(threaded_start(WIRES / "headlines-2011.jsonl.gz", THREADED))
            later = CALLS * (2 + len(OVERVIEW))
            thread, log = replayed(archive, SIZE + later)
            archive.apply(log[: -2 * later])
        with fresh_server(Path(folder)) as (_, client, pipe):
            show(client, pipe, thread, iter(log[-2 * later :]))


if __name__ == "__main__":
    main()
