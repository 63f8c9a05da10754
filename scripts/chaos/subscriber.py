"""A subscriber, with a webhook and some watches, who keeps everything that is posted."""

import base64
import random
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import grpc
from standardwebhooks import Webhook, WebhookVerificationError

from newsloom.contracts import watches_pb2 as api
from newsloom.contracts.publisher_pb2 import ListChannelsRequest
from newsloom.contracts.publisher_pb2_grpc import PublisherServiceStub
from newsloom.contracts.watches_pb2_grpc import WatchServiceStub
from scripts.chaos.loopback import Answer, Headers, Loopback
from scripts.chaos.sender import Newsroom, connect

SECRET = "whsec_" + base64.b64encode(bytes(range(32))).decode()
UPDATES = "updates"  # the webhook's name
FOLLOWED = "world"  # and its channel
REFUSE_EVERY = 400  # posts, on average; each refusal costs a second
SAMPLE_SECONDS = 1


class Watch(NamedTuple):
    words: tuple[str, ...]  # all are needed
    notify: str = "article"
    destination: str = ""
    channels: tuple[str, ...] = ()


WATCHES = {
    "quotes": Watch(("spokesman",), destination="webhook", channels=("main", "world")),
    "crossings": Watch(("tunnel", "ferry"), destination="slack"),
    "harbours": Watch(("harbour",), "new_thread"),
}


class Post(NamedTuple):
    id: str
    body: str
    is_signed: bool
    is_taken: bool
    # How far every publisher had got in each channel, before this post can have been worded.
    applied: dict[str, int]


class Subscriber:
    def __init__(self, seed: int) -> None:
        self._rng = random.Random(seed)
        self._lock = threading.Lock()
        self._applied: dict[str, int] = {}
        self._at_last_post: dict[str, dict[str, int]] = {}
        self.posts: dict[str, list[Post]] = defaultdict(list)  # by webhook or watch
        # Is called with an alert's post, before it is answered.
        self.on_alert: Callable[[Post], None] = lambda post: None
        self._server = Loopback(self._answer)
        self.close = self._server.close

    def url(self, name: str) -> str:
        return f"{self._server.url}/{name}"

    def make_watches(self, publishers: Sequence[str], newsroom: Newsroom) -> None:
        stubs = [WatchServiceStub(connect(address)) for address in publishers]
        for name, watch in WATCHES.items():
            request = api.CreateWatchRequest(
                name=name, query=" ".join(watch.words), notify=watch.notify, channels=watch.channels
            )
            if watch.destination:
                setattr(request, watch.destination, self.url(name))
                request.secret = SECRET if watch.destination == "webhook" else ""
            try:
                newsroom.insist(stubs, lambda stub, request=request: stub.CreateWatch(request))
            except grpc.RpcError as error:
                if error.code() != grpc.StatusCode.ALREADY_EXISTS:
                    raise

    def follow(self, publishers: Sequence[str], stop: threading.Event) -> None:
        """Notes how far each publisher has got. After a restart, it posts nothing until then."""
        stubs = [PublisherServiceStub(connect(address)) for address in publishers]
        reached: list[dict[str, int]] = [{} for _ in stubs]
        while not stop.wait(SAMPLE_SECONDS):
            for stub, own in zip(stubs, reached, strict=True):
                with suppress(grpc.RpcError):
                    for each in stub.ListChannels(ListChannelsRequest(), timeout=2).channels:
                        own[each.name] = max(own.get(each.name, 0), each.sequence)
            self._applied = {name: min(own.get(name, 0) for own in reached) for name in reached[0]}

    def _answer(self, path: str, headers: Headers, body: bytes) -> Answer:
        name = path.removeprefix("/")
        with self._lock:
            # A post is worded after the one before it has been answered.
            applied, self._at_last_post[name] = self._at_last_post.get(name, {}), self._applied
            is_taken = self._rng.randrange(REFUSE_EVERY) > 0
            signed = _is_signed(headers, body)
            post = Post(headers.get("webhook-id", ""), body.decode(), signed, is_taken, applied)
            self.posts[name].append(post)
        if name != UPDATES:
            self.on_alert(post)
        return 200 if is_taken else 503, {}, b""


def _is_signed(headers: Headers, body: bytes) -> bool:
    try:
        Webhook(SECRET).verify(body, dict(headers), json_parse=False)
    except WebhookVerificationError:
        return False
    return True
