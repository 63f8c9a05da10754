"""Calling another service, with the token, TLS and a deadline."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor

from newsloom.runtime.errors import STATUSES, Unavailable
from newsloom.runtime.serving.auth import MAX_MESSAGE_BYTES, ServerSettings

OPTIONS = [
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.max_reconnect_backoff_ms", 2_000),  # the default grows to two minutes
    ("grpc.enable_http_proxy", 0),  # a proxy meant for feeds must not get calls between services
    ("grpc.lb_policy_name", "round_robin"),  # one name may stand for several replicas
]
_RETRY = {
    "retryableStatusCodes": ["UNAVAILABLE"],
    "maxAttempts": 5,  # the most that gRPC allows
    "initialBackoff": "0.01s",
    "maxBackoff": "0.01s",
    "backoffMultiplier": 1,
}
_REFUSALS = {grpc.StatusCode[name]: kind for kind, (name, _) in STATUSES.items()}


def dial(
    address: str,
    settings: ServerSettings,
    deadline: float = 10.0,
    retried: Iterable[MethodDescriptor] = (),
) -> grpc.Channel:
    """`deadline`, in seconds, is for a call with one answer that sets none of its own.

    A `retried` method goes on to the next replica if one is unavailable.
    """
    options = list(OPTIONS)
    if names := [{"service": m.containing_service.full_name, "method": m.name} for m in retried]:
        config = {"methodConfig": [{"name": names, "retryPolicy": _RETRY}]}
        options.append(("grpc.service_config", json.dumps(config)))
    if settings.tls_cert or settings.tls_ca:
        roots = settings.tls_ca.read_bytes() if settings.tls_ca else None
        channel = grpc.secure_channel(address, grpc.ssl_channel_credentials(roots), options)
    else:
        channel = grpc.insecure_channel(address, options)
    token = next(iter(settings.edit_tokens.values()), settings.read_token)
    headers = [("authorization", f"Bearer {token.get_secret_value()}")] if token else []
    return grpc.intercept_channel(channel, _Defaults(headers, deadline))


class _Defaults(
    grpc.UnaryUnaryClientInterceptor,
    grpc.UnaryStreamClientInterceptor,
    grpc.StreamStreamClientInterceptor,
):
    def __init__(self, headers: list[tuple[str, str]], deadline: float) -> None:
        self._headers = headers
        self._deadline = deadline

    def intercept_unary_unary(
        self, continuation: Callable[..., Any], client_call_details: Any, request: Any
    ) -> Any:
        if client_call_details.timeout is None:
            client_call_details = client_call_details._replace(timeout=self._deadline)
        return self.intercept_unary_stream(continuation, client_call_details, request)

    def intercept_unary_stream(
        self, continuation: Callable[..., Any], client_call_details: Any, request: Any
    ) -> Any:
        metadata = [*(client_call_details.metadata or ()), *self._headers]
        return continuation(client_call_details._replace(metadata=metadata), request)

    def intercept_stream_stream(
        self, continuation: Callable[..., Any], client_call_details: Any, request_iterator: Any
    ) -> Any:
        return self.intercept_unary_stream(continuation, client_call_details, request_iterator)


@contextmanager
def refusals() -> Iterator[None]:
    """Raises a failed call's error as the other service raised it."""
    try:
        yield
    except grpc.RpcError as error:
        raise _REFUSALS.get(error.code(), Unavailable)(error.details()) from None
