import threading
from contextlib import contextmanager

import grpc
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from newsloom.domain.errors import UserError
from newsloom.runtime.errors import STATUSES, NotFound, TooCostly, Unavailable
from newsloom.runtime.serving.auth import MAX_MESSAGE_BYTES, ServerSettings
from newsloom.runtime.serving.grpc_client import dial, refusals
from newsloom.runtime.serving.grpc_server import Api, serve_grpc
from tests.support import wait_until

OPEN = ServerSettings(port=0)
GUARDED = ServerSettings(port=0, token="editor", read_token="reader")
KINDS = {kind.__name__.encode(): kind for kind in (*STATUSES, KeyError)}


def fail(request, context):
    raise KINDS[request]("the cause")


def stream(request, context):
    yield b"first"
    raise NotFound("gone")


def hang(request, context):
    ended = threading.Event()
    if context.add_callback(ended.set):
        ended.wait(60)
    return b""


METHODS = {
    "Read": grpc.unary_unary_rpc_method_handler(lambda request, _: request),
    "Edit": grpc.unary_unary_rpc_method_handler(lambda request, _: request),
    "Peer": grpc.unary_unary_rpc_method_handler(lambda _, context: context.peer().encode()),
    "Fail": grpc.unary_unary_rpc_method_handler(fail),
    "Hang": grpc.unary_unary_rpc_method_handler(hang),
    "Abort": grpc.unary_unary_rpc_method_handler(lambda _, c: c.abort(grpc.StatusCode.ABORTED, "")),
    "Stream": grpc.unary_stream_rpc_method_handler(stream),
}
HANDLERS = [grpc.method_handlers_generic_handler("test.Desk", METHODS)]
API = Api("test.Desk", lambda server: server.add_generic_rpc_handlers(HANDLERS), {"Edit"})


@contextmanager
def connected(server=OPEN, client=OPEN, ready=lambda: True, deadline=60):
    with (
        serve_grpc(server, [API], ready) as port,
        dial(f"127.0.0.1:{port}", client, deadline) as channel,
    ):
        yield channel


def call(channel, method, request=b""):
    return channel.unary_unary(f"/test.Desk/{method}")(request)


def code(attempt):
    try:
        attempt()
    except grpc.RpcError as error:
        return error.code().name
    return "OK"


def health(channel):
    return HealthStub(channel).Check(HealthCheckRequest(service="test.Desk")).status


@pytest.mark.parametrize(
    ("token", "read", "edit"),
    [
        (None, "UNAUTHENTICATED", "UNAUTHENTICATED"),
        ("wrong", "UNAUTHENTICATED", "UNAUTHENTICATED"),
        ("reader", "OK", "PERMISSION_DENIED"),
        ("editor", "OK", "OK"),
    ],
)
def test_every_call_but_health_needs_the_right_token(token, read, edit):
    with connected(GUARDED, ServerSettings(token=token)) as channel:
        assert code(lambda: call(channel, "Read")) == read
        assert code(lambda: next(channel.unary_stream("/test.Desk/Stream")(b""))) == read
        assert code(ProtoReflectionDescriptorDatabase(channel).get_services) == read
        assert code(lambda: call(channel, "Edit")) == edit
        assert health(channel) == HealthCheckResponse.SERVING


def test_health_follows_readiness():
    ready = threading.Event()
    with connected(ready=ready.is_set) as channel:
        assert health(channel) == HealthCheckResponse.NOT_SERVING
        ready.set()
        wait_until(lambda: health(channel) == HealthCheckResponse.SERVING)


def test_a_refusal_arrives_as_it_was_raised():
    with connected() as channel:
        for kind in STATUSES:
            with pytest.raises(UserError, match="the cause") as caught, refusals():
                call(channel, "Fail", kind.__name__.encode())
            assert caught.type is kind
        with pytest.raises(NotFound), refusals():
            list(channel.unary_stream("/test.Desk/Stream")(b""))
        assert code(lambda: call(channel, "Abort")) == "ABORTED"


def test_a_fault_is_logged_and_not_shown_to_the_caller(caplog):
    with connected() as channel, pytest.raises(Unavailable, match="internal error"), refusals():
        call(channel, "Fail", b"KeyError")
    assert "the cause" in caplog.text


def test_a_call_has_a_deadline_without_asking():
    with connected(deadline=0.2) as channel:
        assert code(lambda: call(channel, "Hang")) == "DEADLINE_EXCEEDED"


def test_messages_are_limited_but_not_to_the_usual_four_megabytes():
    with connected() as channel:
        assert len(call(channel, "Read", bytes(5 << 20))) == 5 << 20
        with pytest.raises(TooCostly), refusals():
            call(channel, "Read", bytes(MAX_MESSAGE_BYTES + 1))


def test_tls_serves_those_who_trust_it_and_no_plain_client(certificate):
    server = ServerSettings(port=0, **certificate)
    with connected(server, ServerSettings(tls_ca=certificate["tls_ca"])) as channel:
        assert call(channel, "Read", b"x") == b"x"
    with connected(server) as channel:
        assert code(lambda: call(channel, "Read")) == "UNAVAILABLE"


def test_a_key_that_is_no_key_is_named(certificate):
    settings = ServerSettings(port=0, **certificate | {"tls_key": certificate["tls_cert"]})
    with pytest.raises(UserError, match="not a PEM certificate and"), serve_grpc(settings, []):
        pass


def test_a_taken_port_is_not_shared():
    with (
        serve_grpc(OPEN, []) as port,
        pytest.raises(UserError, match="already in use"),
        serve_grpc(ServerSettings(grpc_port=port), []),
    ):
        pass


def test_callers_can_be_made_to_connect_again_and_lose_no_call():
    with (
        serve_grpc(OPEN, [API], connection_seconds=0.2) as port,
        dial(f"127.0.0.1:{port}", OPEN) as channel,
    ):
        seen = set()
        wait_until(lambda: seen.add(channel.unary_unary("/test.Desk/Peer")(b"")) or len(seen) > 2)
