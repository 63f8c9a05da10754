"""The state of a `newsloom run`, gathered from its HTTP API and its metrics."""

import json
import ssl
from collections.abc import Callable
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample

from newsloom.domain.errors import UserError
from newsloom.runtime.errors import Unavailable
from newsloom.runtime.serving.auth import ServerSettings

ANSWER_SECONDS = 10


@dataclass(frozen=True)
class ChannelSize:
    name: str
    articles: int
    threads: int
    sequence: int


@dataclass(frozen=True)
class FeedState:
    name: str
    state: str
    problem: str


@dataclass(frozen=True)
class WebhookState:
    name: str
    channel: str
    state: str
    updates_waiting: int


@dataclass(frozen=True)
class RunStatus:
    address: str
    health: str
    channels: list[ChannelSize] = field(default_factory=list)
    feeds: list[FeedState] = field(default_factory=list)
    webhooks: list[WebhookState] = field(default_factory=list)
    dead_letters: int = 0
    problems: list[str] = field(default_factory=list)


def address_of(server: ServerSettings) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(server.host, server.host)
    scheme = "https" if server.tls_cert else "http"
    return f"{scheme}://{server.model_copy(update={'host': host}).address(server.port)}"


def survey(address: str, server: ServerSettings) -> RunStatus:
    """Raises a `UserError` unless a run answers there."""
    get = _getter(address, server)
    try:
        families = text_string_to_metric_families(get("/metrics"))
        samples = [sample for family in families for sample in family.samples]
    except ValueError:
        samples = []
    if [each.labels for each in _named(samples, "process_info")] != [{"service": "run"}]:
        raise UserError(f"what answers at {address} is not `newsloom run`")
    try:
        get("/healthz")
    except Unavailable:
        return RunStatus(address, "not ready", problems=["the run is not serving"])
    channels = json.loads(get("/v1/channels"))["channels"]
    feeds = json.loads(get("/v1/feeds"))["feeds"]
    webhooks = _webhooks(samples)
    states = [
        FeedState(each["name"], each["state"].removeprefix("STATE_").lower(), each["problem"])
        for each in feeds
    ]
    problems = [
        f"{kind} {each.name} is {each.state}"
        for kind, listed in (("feed", states), ("webhook", webhooks))
        for each in listed
        if each.state in ("failing", "gone")
    ]
    problems += [
        f"watch {each.labels['watch']} cannot reach its {each.labels['destination']}"
        for each in _named(samples, "watch_stuck")
    ]
    sizes = [
        ChannelSize(each["name"], *(int(each[n]) for n in ("articles", "threads", "sequence")))
        for each in channels
    ]
    aside = sum(each["aside"] for each in feeds)
    return RunStatus(address, "serving", sizes, states, webhooks, aside, problems)


def lines(status: RunStatus) -> list[str]:
    out = [f"{'SERVICE':14}{'ADDRESS':32}HEALTH", f"{'run':14}{status.address:31} {status.health}"]
    if status.channels:
        out += ["", f"{'CHANNEL':14}{'ARTICLES':12}{'THREADS':12}SEQUENCE"]
        out += [
            f"{each.name:13} {each.articles:<11,} {each.threads:<11,} {each.sequence}"
            for each in status.channels
        ]
    if status.feeds:
        out += ["", f"{'FEED':46}STATE"]
        out += [f"{each.name:45} {each.state:8} {each.problem}".rstrip() for each in status.feeds]
    if status.webhooks:
        out += ["", f"{'WEBHOOK':14}{'CHANNEL':14}{'STATE':10}UPDATES WAITING"]
        out += [
            f"{each.name:13} {each.channel:13} {each.state:10}{each.updates_waiting:,}"
            for each in status.webhooks
        ]
    return [*out, "", f"Dead letters: {status.dead_letters:,}"]


def _named(samples: list[Sample], name: str) -> list[Sample]:
    return [sample for sample in samples if sample.name == f"newsloom_{name}"]


def _webhooks(samples: list[Sample]) -> list[WebhookState]:
    failures, gone, waiting = (
        {(each.labels["webhook"], each.labels["channel"]): int(each.value) for each in found}
        for found in (_named(samples, f"webhook_{name}") for name in ("failures", "gone", "lag"))
    )
    return [
        WebhookState(
            *hook, "gone" if gone.get(hook) else "failing" if count else "healthy", waiting[hook]
        )
        for hook, count in sorted(failures.items())
        if hook in waiting
    ]


def _getter(address: str, server: ServerSettings) -> Callable[[str], str]:
    context = ssl.create_default_context(cafile=server.tls_ca)
    opener = build_opener(ProxyHandler({}), HTTPSHandler(context=context))
    token = server.read_token or next(iter(server.edit_tokens.values()), None)

    def get(path: str) -> str:
        request = Request(f"{address}{path}")
        if token:
            request.add_unredirected_header("Authorization", f"Bearer {token.get_secret_value()}")
        try:
            with opener.open(request, timeout=ANSWER_SECONDS) as answer:
                return str(answer.read().decode(errors="replace"))
        except HTTPError as error:
            kind = Unavailable if error.code == HTTPStatus.SERVICE_UNAVAILABLE else UserError
            hint = "; set server.token" if error.code == HTTPStatus.UNAUTHORIZED else ""
            raise kind(f"{address} answered {error.code} {error.reason}{hint}") from None
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise UserError(f"no run answers at {address} ({cause})") from None

    return get
