"""What is new across a channel, thread by thread."""

from collections import defaultdict

from newsloom.contracts.publisher_pb2 import CatchUpChannelRequest, CatchUpChannelResponse
from newsloom.domain.errors import UserError
from newsloom.publisher.archive import Snapshot
from newsloom.publisher.archive.lineage import survivor_of
from newsloom.publisher.archive.snapshot import LARGEST_ID
from newsloom.publisher.queries.catch_up.thread import has_news, news_of, servable
from newsloom.publisher.queries.limits import MAX_PAGE, page_token, parse_page, size
from newsloom.publisher.queries.top.coverage import interest_of

FOLLOWED, WITHDRAWN = 2e12, 1e12  # added to a thread's weight, so that these come first
WEIGHED_AT_MOST = 2_000  # threads; the smaller ones go by their count alone

_ARRIVALS = """(
    SELECT thread, json_group_array(id) AS ids FROM articles NOT INDEXED
    WHERE id > ? AND id <= ? AND copy_of = '' AND NOT routine GROUP BY thread
)"""


def in_channel(snapshot: Snapshot, request: CatchUpChannelRequest) -> CatchUpChannelResponse:
    if not request.HasField("after"):
        raise UserError("give after, the sequence number at which you last caught up")
    if len(request.follow) > MAX_PAGE:
        raise UserError(f"follow is at most {MAX_PAGE} threads")
    limit, per_thread = size("limit", request.limit, 20), size("per_thread", request.per_thread, 3)
    head = snapshot.head
    after, reset = servable(snapshot, request.after, request.history)
    followed = defaultdict(list)
    for asked in dict.fromkeys(request.follow):
        followed[survivor_of(snapshot.run, min(asked, LARGEST_ID))].append(asked)

    # Later pages weigh the same updates as the first, or a thread could rise past the reader.
    through, last = _parse(request.page) if request.page else (head.sequence, None)
    weights = _weights(snapshot, after, through)
    for thread in followed:
        weights[thread] += FOLLOWED
    order = sorted(((weight, thread) for thread, weight in weights.items()), reverse=True)

    response = CatchUpChannelResponse(
        channel=head.channel,
        sequence=head.sequence,
        history=snapshot.history,
        clock_ms=head.clock,
        reset=reset,
    )
    for position in [each for each in order if last is None or each < last]:
        thread = position[1]
        news = news_of(snapshot, thread, followed.get(thread, [thread]), after, per_thread)
        is_hidden = news.thread.muted or news.thread.routine
        if not has_news(news) or (is_hidden and thread not in followed):
            continue
        if last and len(response.threads) == limit:
            response.next_page = f"{page_token(*last)}_{through}"
            break
        news.followed.extend(followed.get(thread, []))
        response.threads.append(news)
        last = position
    return response


def _weights(snapshot: Snapshot, after: int, through: int) -> defaultdict[int, float]:
    """Of every thread that may have news: its new reports and corrections."""
    arrivals = dict(snapshot.table("thread, json(ids)", _ARRIVALS, after, through))
    least = max(2, (through - after) // WEIGHED_AT_MOST)
    interest = interest_of(
        snapshot, {key: ids for key, ids in arrivals.items() if len(ids) >= least}
    )
    weights = defaultdict(float)
    for thread, ids in arrivals.items():
        weights[thread] = round(len(ids) * interest.get(thread, 1.0), 3)
    source = "amendments WHERE sequence > ? AND sequence <= ?"
    for origin, thread in snapshot.table("origin, thread", source, after, through):
        if thread:
            weights[survivor_of(snapshot.run, thread)] += origin == thread
        elif weights[origin := survivor_of(snapshot.run, origin)] < WITHDRAWN:
            weights[origin] += WITHDRAWN
    return weights


def _parse(token: str) -> tuple[int, tuple[float, int]]:
    position, _, through = token.rpartition("_")
    return parse_page(f"0_{through}")[1], parse_page(position)
