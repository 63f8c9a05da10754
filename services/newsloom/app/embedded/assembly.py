"""Opening the stores, joining the stages, and serving them until told to stop."""

import logging
import os
import secrets
import socket
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress

import apsw
from pydantic import SecretStr

from newsloom.app.compiling import announced_compiling, kernel_compiled_meanwhile
from newsloom.app.embedded.folder import REMEDY, DataFolder
from newsloom.app.embedded.settings import AllSettings
from newsloom.app.embedded.stages import Stages
from newsloom.app.embedded.stores import open_stores
from newsloom.app.embedded.warm_up import warm
from newsloom.app.threading_settings import analyzer_for
from newsloom.contracts.gatherer_pb2 import (
    ListFeedsRequest,
    ListFeedsResponse,
    ResumeFeedRequest,
    ResumeFeedResponse,
    SubmitRequest,
    SubmitResponse,
)
from newsloom.contracts.updates_pb2 import EditorCommand
from newsloom.domain.errors import Problem, UserError
from newsloom.gatherer import rpc as gatherer_rpc
from newsloom.gatherer.embedded import Gathering, Waits, gathering
from newsloom.lattice import rpc as lattice_rpc
from newsloom.lattice.queries import Queries
from newsloom.publisher.peers import Peers
from newsloom.publisher.service import Publisher
from newsloom.publisher.watches.log import LocalWatchLog
from newsloom.publisher.webhooks.cursors import SqliteCursors
from newsloom.runtime.disk_faults import stopping_on_disk_fault
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.gc_tuning import shorten_pauses
from newsloom.runtime.metrics import PROCESS
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.grpc_server import Api, serve_grpc
from newsloom.runtime.serving.health import starting
from newsloom.runtime.serving.http import PortTaken
from newsloom.runtime.settings.reloading import reloading
from newsloom.threader import rpc as threader_rpc

log = logging.getLogger(__name__)

WATCH_SECONDS = 0.05


def serve(
    settings: AllSettings,
    folder: DataFolder,
    listener: socket.socket,
    stop: threading.Event,
    read_again: Callable[[], AllSettings],
) -> None:
    shorten_pauses()
    PROCESS.labels("run").set(1)
    try:
        with (
            stopping_on_disk_fault(stop, REMEDY),
            announced_compiling(log.info),
            kernel_compiled_meanwhile(),
            ExitStack() as stack,
        ):
            _serve(stack, settings, folder, listener, stop, read_again)
    except apsw.Error as error:
        raise UserError(f"{folder.path}: {error}") from None
    log.info("stopped")


def _serve(
    stack: ExitStack,
    settings: AllSettings,
    folder: DataFolder,
    listener: socket.socket,
    stop: threading.Event,
    read_again: Callable[[], AllSettings],
) -> None:
    analyze = analyzer_for(settings.profile).analyze
    serve_http = stack.enter_context(starting(settings.server, listener, holds_calls=True))
    channels, archive, index = open_stores(
        stack, folder, settings.profile, settings.archive.retention_days, analyze
    )
    stages = Stages(analyze, channels, {"publisher": archive, "lattice": index})
    gatherer = _GathererPeer()

    def edit(command: EditorCommand) -> None:
        if command.HasField("kill"):  # the one kill that does not pass through the gatherer
            gatherer.feeds.expect_kill(command.channel, command.kill.key)
        stages.edit(command)
        if command.HasField("kill"):
            gatherer.feeds.kill(command.channel, command.kill.key)

    threader = threader_rpc.api(threader_rpc.ThreaderRpc(analyze, stages.match, edit))
    peers = _peers(stack, [threader, lattice_rpc.api(Queries(index, analyze))], gatherer)
    cursors = stack.enter_context(closing(SqliteCursors(folder.webhooks)))
    bound = settings.server.model_copy(update={"port": listener.getsockname()[1]})
    watch_log = stack.enter_context(closing(LocalWatchLog(folder.watches)))
    allowed = settings.gatherer.allow_private
    publisher = stack.enter_context(
        Publisher(archive, peers, settings.publisher, bound, cursors, watch_log, allowed)
    )
    stages.resume()
    stack.callback(stages.finish)
    waits = Waits(stages.wait_stored, stages.settle)
    feeds = stack.enter_context(
        gathering(settings.gatherer, folder.gatherer, stages.send, _report, channels.ledger, waits)
    )
    gatherer.feeds = feeds

    def reload() -> None:
        now = read_again()
        publisher.set_webhooks(now.publisher.webhooks)  # first, to hear of the new feeds' articles
        feeds.set_feeds(now.gatherer.feeds)

    stack.enter_context(reloading(reload))

    grpc_port = _serve_grpc(
        stack, settings.server, [threader, gatherer_rpc.api(feeds), *publisher.apis]
    )
    port = stack.enter_context(serve_http(publisher.app, settings.server))
    stack.callback(publisher.end_streams)
    scheme = "https" if settings.server.tls_cert else "http"
    viewer = {"viewer": f"{scheme}://{settings.server.address(port)}/"}
    log.info("serving", extra=viewer | {"grpc": settings.server.address(grpc_port)})
    _tell(f"Newsloom is running at {viewer['viewer']} (press Ctrl-C to stop)")

    warm(analyze, settings.profile)
    loading = True
    while not stop.wait(WATCH_SECONDS) and stages.failure is None:
        feeds.check()
        if loading and feeds.caught_up.is_set():
            loading = False
            with suppress(Unavailable):  # whose cause is raised below
                stages.settle()
                log.info("caught up", extra={"updates": sum(archive.sequences().values())} | viewer)
    if stages.failure is not None:
        raise stages.failure


class _GathererPeer:
    """The publisher must be there before the first article, and so before the gatherer."""

    feeds: Gathering

    def Submit(self, request: SubmitRequest) -> SubmitResponse:
        return self.feeds.submit(request)

    def ListFeeds(self, request: ListFeedsRequest) -> ListFeedsResponse:
        return self.feeds.list_feeds()

    def ResumeFeed(self, request: ResumeFeedRequest) -> ResumeFeedResponse:
        return self.feeds.resume_feed(request)


def _peers(stack: ExitStack, apis: Sequence[Api], gatherer: _GathererPeer) -> Peers:
    """On a port of their own, since the public one's certificate need not name this machine."""
    private = ServerSettings(port=0, token=SecretStr(secrets.token_urlsafe()))
    address = private.address(stack.enter_context(serve_grpc(private, apis)))
    dialled = Peers.dial(address, address, address, private)
    return Peers(dialled.threader, gatherer, dialled.lattice)


def _serve_grpc(stack: ExitStack, server: ServerSettings, apis: Sequence[Api]) -> int:
    try:
        return stack.enter_context(serve_grpc(server, apis))
    except PortTaken:
        if server.grpc_port is not None:
            raise
    # Nobody asked for this port, so it is no reason not to run.
    log.warning("the usual gRPC port is taken, so using another; set server.grpc_port to choose")
    return stack.enter_context(serve_grpc(server.model_copy(update={"grpc_port": 0}), apis))


def _tell(line: str) -> None:
    """For a person, beside the log. Unbuffered, so that a closed pipe cannot fail us later."""
    with suppress(OSError):
        os.write(sys.stdout.fileno(), f"{line}\n".encode())


def _report(problem: Problem) -> None:
    log.warning("skipped %s", problem)
