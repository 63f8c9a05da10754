"""The five services on Kafka and Redis, all on this machine: rate, latency, takeover and cost."""

import argparse
import logging
import os
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import grpc
import numpy as np

from benchmarks._comparing import HERE, Figures, add_options, compare, environment_of, python_of
from newsloom.contracts import lattice_pb2
from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.gatherer_pb2 import SubmitRequest
from newsloom.contracts.gatherer_pb2_grpc import GathererServiceStub
from newsloom.contracts.lattice_pb2_grpc import LatticeServiceStub
from newsloom.contracts.publisher_pb2_grpc import PublisherServiceStub
from newsloom.gatherer.formats import read_path
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.runtime.cluster import Cluster
from newsloom.runtime.kafka.producer import Producer
from newsloom.threader.partition import Partition
from newsloom.threader.profile import Profile
from scripts.chaos.sender import connect
from scripts.cluster import FLUSHING
from scripts.local.process import Process
from scripts.local.servers import Kafka, Redis
from scripts.local.services import KINDS, Services, settings_for

WIRE = Path(__file__).resolve().parents[2] / "shared/data/wires/reuters-1987.jsonl.gz"
PUSH = 500
RATE = 100


def cpu_seconds(process: Process) -> float:
    assert process.child is not None
    fields = Path(f"/proc/{process.child.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def machine_seconds() -> float:
    """The CPU time of every program but this one, and that taken by a virtual machine's host."""
    user, nice, system, _, _, _, _, stolen = map(int, Path("/proc/stat").read_text().split()[1:9])
    return (user + nice + system + stolen) / os.sysconf("SC_CLK_TCK") - time.process_time()


def resident_mb(process: Process) -> float:
    assert process.child is not None
    pages = int(Path(f"/proc/{process.child.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


class Bench:
    def __init__(self, services: Services, servers: Sequence[Process]) -> None:
        self.processes = [*services, *servers]
        self.gatherer = GathererServiceStub(connect(services.of("gatherer")[0].address))
        self.publisher = PublisherServiceStub(connect(services.of("publisher")[0].address))
        self.lattice = LatticeServiceStub(connect(services.of("lattice")[0].address))

    def load(self, channel: str, articles: Sequence[Article]) -> tuple[int, float]:
        """How many were accepted, and the time until the publisher and the lattice had them all."""
        began, accepted = time.monotonic(), 0
        for start in range(0, len(articles), PUSH):
            request = SubmitRequest(channel=channel, articles=articles[start : start + PUSH])
            receipts = self.gatherer.Submit(request, timeout=120).receipts
            accepted += sum(each.outcome == each.OUTCOME_ACCEPTED for each in receipts)
        while self._published(channel) < accepted or self._indexed(channel) < accepted:
            if time.monotonic() - began > 1_800:
                sys.exit("the cluster did not catch up")
            time.sleep(0.1)
        return accepted, time.monotonic() - began

    def latencies(self, channel: str, articles: Sequence[Article]) -> list[float]:
        """From when each was due to be sent, so that a stall counts against all that it delays."""
        arrived: dict[str, float] = {}
        stream = self.publisher.Subscribe(api.SubscribeRequest(channel=channel))
        next(stream)

        def listen() -> None:
            with suppress(grpc.RpcError):
                for answer in stream:
                    arrived.update((update.key, time.monotonic()) for update in answer.page.updates)

        def submit(article: Article) -> str:
            request = SubmitRequest(channel=channel, articles=[article])
            receipt = self.gatherer.Submit(request, timeout=120).receipts[0]
            return str(receipt.key) if receipt.outcome == receipt.OUTCOME_ACCEPTED else ""

        threading.Thread(target=listen, daemon=True).start()
        began, pushes = time.monotonic(), []
        with ThreadPoolExecutor(64) as pool:
            for number, article in enumerate(articles):
                due = began + number / RATE
                time.sleep(max(0, due - time.monotonic()))
                pushes.append((pool.submit(submit, article), due))
        dues = {key: due for push, due in pushes if (key := push.result())}
        while not dues.keys() <= arrived.keys() and time.monotonic() - began < 600:
            time.sleep(0.1)
        stream.cancel()
        return [arrived[key] - due for key, due in dues.items()]

    def cpu(self) -> dict[str, float]:
        return {process.name: cpu_seconds(process) for process in self.processes}

    @contextmanager
    def watching_others(self, figures: Figures, during: str) -> Iterator[None]:
        """An article passes through many threads, and on a busy machine each waits for a core."""
        began, before = time.monotonic(), machine_seconds() - sum(self.cpu().values())
        yield
        taken = machine_seconds() - sum(self.cpu().values()) - before
        cores = max(0, taken) / (time.monotonic() - began)
        figures[f"  cores taken by others {during}; repeat if over 0.1"] = cores

    def _published(self, channel: str) -> int:
        channels = self.publisher.ListChannels(api.ListChannelsRequest()).channels
        return sum(each.sequence for each in channels if each.name == channel)

    def _indexed(self, channel: str) -> int:
        asking = lattice_pb2.ListTermsRequest(scope={"channel": channel, "latest": 1}, top=1)
        with suppress(grpc.RpcError):
            return int(self.lattice.ListTerms(asking).sequence)
        return 0


def takeover_seconds(cluster: Cluster) -> float:
    """From being given the partition of `main` to being ready for its next article."""
    began = time.monotonic()
    number = cluster.partition_of(cluster.topics.analyzed, b"main")
    partition = Partition(
        cluster, number, Profile.named(), "benchmark", Producer(cluster), Analyzer().analyze
    )
    seconds = time.monotonic() - began
    partition.close()
    return seconds


def measure(bench: Bench, wire: list[Article], paced: int) -> Figures:
    figures: Figures = {}
    bench.load("warm-up", wire[:1_000])
    start = bench.cpu()
    with bench.watching_others(figures, "in bulk"):
        count, seconds = bench.load("main", wire)
        figures[f"Articles a second, of {count:,}"] = count / seconds
    loaded = bench.cpu()
    # The wire's start again, after its end, so that the window is full and time runs forwards.
    later = [
        Article(id=f"later-{n}", title=a.title, body=a.body) for n, a in enumerate(wire[:paced])
    ]
    for number, article in enumerate(later):
        article.published_ms = wire[-1].published_ms + 60_000 * (number + 1)
    with bench.watching_others(figures, "one by one"):
        delays = np.array(bench.latencies("main", later)) * 1000
        p50, p99 = np.percentile(delays, [50, 99])
        figures[f"Submit to subscriber at {RATE} a second, p50 ms"] = p50
        figures[f"  p99 ms, of {len(delays):,}"] = p99
    trickled = bench.cpu()
    for process in bench.processes:
        name, label = process.name, process.name.removesuffix("-1")
        figures[f"{label}: CPU µs an article in bulk"] = (loaded[name] - start[name]) / count * 1e6
        figures[f"  {label}: one by one"] = (trickled[name] - loaded[name]) / len(delays) * 1e6
        figures[f"  {label}: memory, MB"] = resident_mb(process)
    return figures


def measure_takeover(services: Services, redis: Redis) -> Figures:
    services.of("threader")[0].stop()
    takeover_seconds(services.cluster)  # loads the compiled loops, as a running threader has
    figures = {"Takeover of the window from Redis, s": takeover_seconds(services.cluster)}
    redis.client().flushall()
    return figures | {"  with Redis empty, from the log": takeover_seconds(services.cluster)}


def measure_checkout(wire: list[Article], paced: int, checkout: Path) -> Figures:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        # As under `make up`, so that either checkout would survive a power cut.
        kafka, redis = Kafka(folder, properties=FLUSHING), Redis(folder)
        for server in (kafka, redis):
            stack.callback(server.kill)
            server.start()
            server.wait_healthy()
        settings = settings_for(kafka.address, redis.url)
        services = Services(folder, settings, environment_of(checkout))
        stack.callback(services.close)
        for kind in KINDS:
            service = services.add(kind)
            service.command[0] = python_of(checkout)
            service.start()
        for service in services:
            service.wait_healthy()
        figures = measure(Bench(services, [kafka, redis]), wire, paced)
        figures["Redis's data, MB"] = redis.client().info("memory")["used_memory"] / 1e6
        # A takeover runs in this process, and so can only be of this checkout.
        return figures | (measure_takeover(services, redis) if checkout == HERE else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wire", nargs="?", type=Path, default=WIRE)
    parser.add_argument("--articles", type=int, help="only the wire's first so many")
    parser.add_argument("--seconds", type=int, default=30, help=f"at {RATE} articles a second")
    add_options(parser, rounds=1)
    given = parser.parse_args()
    logging.basicConfig(level=logging.ERROR)
    if not given.wire.exists():
        sys.exit(f"{given.wire} is absent; name another wire")
    wire = [item for item in read_path(given.wire) if isinstance(item, Article)][: given.articles]
    compare(partial(measure_checkout, wire, given.seconds * RATE), given.against, given.rounds)


if __name__ == "__main__":
    main()
