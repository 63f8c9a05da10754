"""Every metric that any service reports."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    REGISTRY,
    Counter,
    Gauge,
    Histogram,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily

Readings = Iterable[tuple[Sequence[str], float]]  # each one's labels and value


class Polled:
    """A gauge that asks its sources at each scrape, so that it never shows what has gone."""

    def __init__(self, name: str, meaning: str, labels: Sequence[str]) -> None:
        self._name, self._meaning, self._labels = name, meaning, labels
        self._sources: list[Callable[[], Readings]] = []
        REGISTRY.register(self)

    @contextmanager
    def reading(self, source: Callable[[], Readings]) -> Iterator[None]:
        self._sources.append(source)
        try:
            yield
        finally:
            self._sources.remove(source)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        family = GaugeMetricFamily(self._name, self._meaning, labels=self._labels)
        for source in self._sources.copy():
            for labels, value in source():
                family.add_metric(labels, value)
        yield family


PROCESS = Gauge("newsloom_process_info", "Which service this is, or `run`.", ["service"])
HALTED = Gauge("newsloom_halted", "1 while it waits for an operator, as Kafka has lost records.")
ARTICLES = Counter("newsloom_articles", "Articles that a stage has passed on.", ["stage"])
UPDATES = Counter("newsloom_updates", "Thread updates published.", ["channel"])
SKIPPED = Counter("newsloom_skipped", "Records that could not be read.", ["stage"])
DEAD_LETTERS = Counter("newsloom_dead_letters", "Messages set aside, with a cause.", ["stage"])
LAG = Gauge("newsloom_lag", "Records waiting for a stage.", ["stage"])
BATCH_SECONDS = Histogram("newsloom_batch_seconds", "A stage's time for one batch.", ["stage"])
LATENCY_SECONDS = Histogram(
    "newsloom_latency_seconds",
    "From receiving an article to publishing its update.",
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300),
)
WINDOW_SIZE = Gauge("newsloom_window_size", "Articles in a channel's window.", ["channel"])
POLLS = Counter("newsloom_polls", "Polls of feeds.", ["outcome"])
WEBHOOK_DELIVERIES = Counter("newsloom_webhook_deliveries", "Webhook attempts.", ["outcome"])
FEED_STATE = Polled("newsloom_feed_state", "1 for a feed's state.", ["feed", "channel", "state"])
_HOOK = ("webhook", "channel")
WEBHOOK_FAILURES = Polled("newsloom_webhook_failures", "Failed tries in a row.", _HOOK)
WEBHOOK_GONE = Polled("newsloom_webhook_gone", "1 once it has answered 410.", _HOOK)
WEBHOOK_LAG = Polled("newsloom_webhook_lag", "Updates that it has yet to pass.", _HOOK)
WATCH_STUCK = Polled("newsloom_watch_stuck", "1 while delivery fails.", ["watch", "destination"])
SUBSCRIBERS = Gauge("newsloom_subscribers", "Clients following the update stream.")


def exposition() -> tuple[bytes, str]:
    """The body of /metrics, and its content type."""
    return generate_latest(), CONTENT_TYPE_LATEST
