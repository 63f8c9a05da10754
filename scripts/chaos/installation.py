"""What a run damages: Kafka, Redis and two of each service, with feeds and a subscriber."""

from contextlib import ExitStack, closing
from pathlib import Path

from scripts.chaos import wire
from scripts.chaos.broker_faults import REPLICATED
from scripts.chaos.sources import AtomFeed, HotFolder
from scripts.chaos.subscriber import FOLLOWED, SECRET, UPDATES, Subscriber
from scripts.chaos.waiting import until
from scripts.local import servers
from scripts.local.process import Process
from scripts.local.services import KINDS, Services, settings_for

# So that state and replicas are rebuilt from a log that has really been compacted.
EAGER_COMPACTION = {
    "log.segment.bytes": 1 << 20,
    "log.cleaner.min.cleanable.ratio": 0.01,
    "log.cleaner.backoff.ms": 5_000,
    "log.cleaner.min.compaction.lag.ms": 30_000,  # time for the checker to read it first
}
SESSION_SECONDS = 3


class Installation:
    """Whatever it starts is ended by `stack`."""

    def __init__(
        self, stack: ExitStack, folder: Path, seed: int, brokers: int, broken: bool
    ) -> None:
        self._stack = stack
        properties = EAGER_COMPACTION | (REPLICATED if brokers > 1 else {})
        self.brokers = servers.brokers(folder, brokers, properties)
        # With no compression, its files can be searched.
        self.redis = servers.Redis(folder, options=["--rdbcompression", "no"])
        self.feed = stack.enter_context(closing(AtomFeed(wire.POLLED)))
        self.hot_folder = HotFolder(folder / wire.DROPPED)
        self.subscriber = stack.enter_context(closing(Subscriber(seed)))
        (file := folder / "newsloom.toml").write_text(self._settings_file())
        addresses = ",".join(broker.address for broker in self.brokers)
        settings = settings_for(
            addresses, self.redis.url, partitions=4, session_seconds=SESSION_SECONDS
        )
        self.services = services = Services(folder, settings, {"NEWSLOOM_CONFIG": str(file)})
        export = {"NEWSLOOM_PUBLISHER_EXPORT": str(folder / "export")}
        export["NEWSLOOM_PUBLISHER_EXPORT_URL"] = "http://127.0.0.1/static/"
        # A replica stops at a gap, so the broken run has none.
        for kind in KINDS[:3] if broken else KINDS:
            services.add(kind, export if kind == "publisher" else None)
            services.add(kind)
        if broken:
            for threader in services.of("threader"):
                threader.command[2] = "scripts.chaos.broken_threader"
        self._start(*self.brokers, self.redis, *services)

    def addresses(self, kind: str) -> list[str]:
        return [service.address for service in self.services.of(kind)]

    def _start(self, *processes: Process) -> None:
        """All at once, since a service waits for its servers."""
        for process in processes:
            self._stack.callback(process.kill)
            process.start()
        for process in processes:
            until(process.name, lambda process=process: process.healthy() or not process.running)
            process.wait_healthy()

    def _settings_file(self) -> str:
        return f"""
[threader]
window = 250

[gatherer]
interval = 0.4
settle = 0.6
allow_private = ["127.0.0.1/32"]

[[gatherer.feeds]]
name = "{wire.POLLED}"
url = "{self.feed.url}"
channel = "{wire.FEEDS[wire.POLLED]}"

[[gatherer.feeds]]
name = "{wire.DROPPED}"
path = '{self.hot_folder.path}'
channel = "{wire.FEEDS[wire.DROPPED]}"

[[publisher.webhooks]]
name = "{UPDATES}"
url = "{self.subscriber.url(UPDATES)}"
secret = "{SECRET}"
channel = "{FOLLOWED}"
bodies = true
"""
