"""The JSON API over the archive."""

import orjson
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from newsloom.contracts import publisher_pb2 as api
from newsloom.publisher.api import PublisherApi
from newsloom.publisher.documents.timeline import as_file
from newsloom.publisher.search.results import EVERY_CHANNEL
from newsloom.publisher.web.endpoint import (
    CHANNEL,
    JSON,
    Endpoint,
    calling,
    json_response,
    moved,
    threaded,
)
from newsloom.publisher.web.events import EVENT_STREAM, EventStreams, resume_from

THREAD = f"{CHANNEL}/threads/{{thread}}"
TIMELINES = ("text/markdown", "text/csv")
SEARCH_FILTERS = ("q", "query", "since", "until", "zone", "source", "category", "advisory")
IN_ONE_CHANNEL = ("thread", "through")
SEARCH_PAGING = ("limit", "per_thread", "page")
_STATUSES = {api.CommandOutcome.STATE_PENDING: 202, api.CommandOutcome.STATE_REJECTED: 409}


def endpoints(publisher: PublisherApi, streams: EventStreams) -> list[Endpoint]:
    def thread(request: Request, asked: api.GetThreadRequest) -> Response:
        answer = publisher.get_plain_thread(asked)
        if answer["thread"]["id"] != asked.thread:
            return moved(request, answer["thread"]["id"])
        return Response(orjson.dumps(answer), media_type=JSON)

    def search_channels(asked: api.SearchRequest) -> api.SearchResponse:
        asked.channels[:] = list(asked.channels) or [EVERY_CHANNEL]
        return publisher.search(asked)

    def timeline(request: Request, asked: api.ExportTimelineRequest) -> Response:
        name = f"thread-{asked.thread}" if asked.thread else "search"
        return _download(name, asked.format, publisher.export_timeline(asked).text)

    def digest(request: Request, asked: api.GetDigestRequest) -> Response:
        answer = publisher.get_digest(asked)
        if asked.format:
            return _download(f"digest-{answer.thread.id}", asked.format, answer.text)
        return json_response(answer)

    async def updates(request: Request, asked: api.ListUpdatesRequest) -> Response:
        if EVENT_STREAM not in request.headers.get("accept", ""):
            return await calling(publisher.list_updates)(request, asked)
        if last := request.headers.get("last-event-id"):
            resume_from(asked, last)
        return streams.respond(asked, await run_in_threadpool(publisher.open_stream, asked))

    def command(request: Request, asked: api.SendCommandRequest) -> Response:
        answer = publisher.send_command(asked, request.state.editor)
        return json_response(answer, _STATUSES.get(answer.outcome.state, 200))

    return [
        Endpoint("/v1/channels", "List channels", calling(publisher.list_channels),
                 api.ListChannelsRequest, api.ListChannelsResponse),
        Endpoint(f"{CHANNEL}/threads", "List threads", calling(publisher.list_threads),
                 api.ListThreadsRequest, api.ListThreadsResponse),
        Endpoint(THREAD, "Get a thread; a merged id redirects", threaded(thread),
                 api.GetThreadRequest, api.GetThreadResponse),
        Endpoint(f"{THREAD}/catch-up", "Read what is new in a thread", calling(publisher.catch_up),
                 api.CatchUpRequest, api.CatchUpResponse),
        Endpoint(f"{CHANNEL}/catch-up", "Read what is new in a channel",
                 calling(publisher.catch_up_channel),
                 api.CatchUpChannelRequest, api.CatchUpChannelResponse),
        Endpoint(f"{THREAD}/strands", "List a thread's strands", calling(publisher.list_strands),
                 api.ListStrandsRequest, api.ListStrandsResponse),
        Endpoint(f"{THREAD}/digest", "Get a thread's digest", threaded(digest),
                 api.GetDigestRequest, api.GetDigestResponse, also=TIMELINES),
        Endpoint(f"{THREAD}/related", "List related threads", calling(publisher.list_related),
                 api.ListRelatedRequest, api.ListRelatedResponse),
        Endpoint(f"{THREAD}/timeline", "Export a thread", threaded(timeline),
                 api.ExportTimelineRequest, also=TIMELINES, only=("format",)),
        Endpoint(f"{CHANNEL}/search", "Search", calling(publisher.search),
                 api.SearchRequest, api.SearchResponse,
                 only=(*SEARCH_FILTERS, *IN_ONE_CHANNEL, *SEARCH_PAGING)),
        Endpoint("/v1/search", "Search several channels", calling(search_channels),
                 api.SearchRequest, api.SearchResponse,
                 only=("channels", *SEARCH_FILTERS, *SEARCH_PAGING)),
        Endpoint(f"{CHANNEL}/search/timeline", "Export a search", threaded(timeline),
                 api.ExportTimelineRequest, also=TIMELINES,
                 only=("format", *SEARCH_FILTERS, "through")),
        Endpoint(f"{CHANNEL}/sources", "List sources", calling(publisher.list_sources),
                 api.ListSourcesRequest, api.ListSourcesResponse),
        Endpoint(f"{CHANNEL}/lookup", "Look up an article", calling(publisher.lookup),
                 api.LookupRequest, api.LookupResponse),
        Endpoint(f"{CHANNEL}/updates", "Follow updates", updates,
                 api.ListUpdatesRequest, api.ListUpdatesResponse, also=(EVENT_STREAM,)),
        Endpoint(f"{CHANNEL}/match", "Match a draft", calling(publisher.match_draft),
                 api.MatchDraftRequest, api.MatchDraftResponse, body=JSON),
        Endpoint(f"{CHANNEL}/commands", "Send a command", threaded(command),
                 api.SendCommandRequest, api.SendCommandResponse, body=JSON, edits=True),
        Endpoint(f"{CHANNEL}/commands", "List the history of edits",
                 calling(publisher.list_commands),
                 api.ListCommandsRequest, api.ListCommandsResponse, edits=True),
        Endpoint(f"{CHANNEL}/commands/{{id}}", "Get a command's outcome",
                 calling(publisher.get_command), api.GetCommandRequest, api.GetCommandResponse),
    ]  # fmt: skip


def _download(name: str, format: int, text: str) -> Response:
    is_csv = format == api.ExportTimelineRequest.FORMAT_CSV
    saving = f'attachment; filename="{name}.{"csv" if is_csv else "md"}"'
    return Response(as_file(text, format), 200, {"Content-Disposition": saving}, TIMELINES[is_csv])
