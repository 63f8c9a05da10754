"""Serving gRPC, with token checks, errors as statuses, health checks and reflection."""

import logging
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import grpc
from grpc_health.v1 import health
from grpc_health.v1.health_pb2 import HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import add_HealthServicer_to_server
from grpc_reflection.v1alpha import reflection

from newsloom.domain.errors import UserError
from newsloom.runtime.errors import grpc_code_name
from newsloom.runtime.serving.auth import MAX_MESSAGE_BYTES, ServerSettings, authorize, bearer
from newsloom.runtime.serving.http import check_certificate, listen

log = logging.getLogger(__name__)

HEALTH = "/grpc.health.v1.Health/"
MAX_DETAILS = 600  # a longer message could overflow the trailers, and the status would be lost
_SHAPES: dict[tuple[bool, bool], tuple[str, Callable[..., Any]]] = {
    (False, False): ("unary_unary", grpc.unary_unary_rpc_method_handler),
    (False, True): ("unary_stream", grpc.unary_stream_rpc_method_handler),
    (True, False): ("stream_unary", grpc.stream_unary_rpc_method_handler),
    (True, True): ("stream_stream", grpc.stream_stream_rpc_method_handler),
}

MAX_CALLS = 512  # each holds a thread, and one more is refused rather than queued
GRACE_SECONDS = 1
READY_POLL_SECONDS = 0.2
OPTIONS = [
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.so_reuseport", 0),  # or a second process would silently share the port
    ("grpc.keepalive_time_ms", 60_000),  # frees the thread of a subscriber that has vanished
    ("grpc.http2.min_ping_interval_without_data_ms", 500),  # lets a subscriber test a quiet link
]


def token_in(metadata: Any) -> str | None:
    return bearer(str(dict(metadata).get("authorization")))


class Guard(grpc.ServerInterceptor):
    def __init__(self, settings: ServerSettings, edits: Collection[str]) -> None:
        self._settings = settings
        self._edits = edits

    def intercept_service(
        self, continuation: Callable[..., Any], handler_call_details: grpc.HandlerCallDetails
    ) -> Any:
        method = handler_call_details.method
        handler = continuation(handler_call_details)
        if handler is None or method.startswith(HEALTH):
            return handler
        token = token_in(handler_call_details.invocation_metadata)
        shape, build = _SHAPES[handler.request_streaming, handler.response_streaming]
        behave = getattr(handler, shape)

        def answer(request: Any, context: grpc.ServicerContext) -> Any:
            with _as_status(method, context):
                authorize(self._settings, token, edit=method in self._edits)
                return behave(request, context)

        def stream(request: Any, context: grpc.ServicerContext) -> Iterator[Any]:
            responses = answer(request, context)
            with _as_status(method, context):
                yield from responses

        return build(
            stream if handler.response_streaming else answer,
            request_deserializer=handler.request_deserializer,
            response_serializer=handler.response_serializer,
        )


@contextmanager
def _as_status(method: str, context: Any) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        context.abort(grpc.StatusCode[grpc_code_name(error)], str(error)[:MAX_DETAILS])
    except Exception:
        if context.code() is not None:  # the servicer chose its own status
            raise
        if context.is_active():
            log.exception("call failed", extra={"method": method})
        context.abort(grpc.StatusCode.INTERNAL, "internal error; see the service's log")


@dataclass(frozen=True)
class Api:
    name: str
    add: Callable[[grpc.Server], None]
    edits: frozenset[str] = frozenset()  # the methods that a reader may not call


def grpc_port(settings: ServerSettings) -> int:
    if settings.grpc_port is not None:
        return settings.grpc_port
    return settings.port and (settings.port + 1) % 65536


@contextmanager
def serve_grpc(
    settings: ServerSettings,
    apis: Sequence[Api],
    ready: Callable[[], bool] = lambda: True,
    connection_seconds: float = 0,
) -> Iterator[int]:
    """Yields the port.

    A caller looks for new replicas only when a connection ends, so `connection_seconds` can have
    it connect again that often. Calls under way are finished.
    """
    age = [("grpc.max_connection_age_ms", round(connection_seconds * 1000))]
    edits = {f"/{api.name}/{method}" for api in apis for method in api.edits}
    server = grpc.server(
        ThreadPoolExecutor(MAX_CALLS, thread_name_prefix="grpc"),
        interceptors=[Guard(settings, edits)],
        options=OPTIONS + age if connection_seconds else OPTIONS,
        maximum_concurrent_rpcs=MAX_CALLS,
    )
    for api in apis:
        api.add(server)
    names = [api.name for api in apis]
    status = health.HealthServicer()
    add_HealthServicer_to_server(status, server)
    reflection.enable_server_reflection(
        [*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    port = _bind(server, settings)
    stopping = threading.Event()

    def report() -> bool:
        is_ready = ready()
        state = HealthCheckResponse.SERVING if is_ready else HealthCheckResponse.NOT_SERVING
        for name in ("", *names):
            status.set(name, state)
        return is_ready

    def keep_reporting(was_ready: bool) -> None:
        while not stopping.wait(READY_POLL_SECONDS):
            if ready() != was_ready:
                was_ready = report()

    threading.Thread(target=keep_reporting, args=(report(),), daemon=True).start()
    server.start()
    try:
        yield port
    finally:
        stopping.set()
        status.enter_graceful_shutdown()
        server.stop(GRACE_SECONDS).wait()


def _bind(server: grpc.Server, settings: ServerSettings) -> int:
    port = grpc_port(settings)
    # gRPC gives no cause when it cannot bind, so a plain socket tries first.
    listen(settings, port, "server.grpc_port").close()
    if settings.tls_cert is None or settings.tls_key is None:
        return server.add_insecure_port(settings.address(port))
    check_certificate(settings.tls_cert, settings.tls_key)
    pair = (settings.tls_key.read_bytes(), settings.tls_cert.read_bytes())
    return server.add_secure_port(settings.address(port), grpc.ssl_server_credentials([pair]))
