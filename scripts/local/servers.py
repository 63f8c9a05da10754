"""Apache Kafka brokers in KRaft mode, and one Redis with its append-only file on."""

import base64
import socket
import subprocess
import uuid
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, Self

import redis

from scripts.local.process import Failed, Process, spare_port
from scripts.local.programs import kafka_jars, redis_server

JAVA = [
    "java",
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",  # the optimising compiler would take a core from the services
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
    "-Djava.net.preferIPv4Stack=true",
]
STARTED = "Kafka Server started"


class Quorum(NamedTuple):
    """The brokers of one cluster, each of which is a controller too."""

    identity: str
    controllers: list[str]

    @classmethod
    def of(cls, brokers: int) -> Self:
        identity = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        return cls(identity, [f"127.0.0.1:{spare_port()}" for _ in range(brokers)])


class Kafka(Process):
    """One broker, by default alone. `listeners` maps each further security protocol to its port."""

    def __init__(
        self,
        folder: Path,
        port: int | None = None,
        listeners: Mapping[str, int] | None = None,
        properties: Mapping[str, object] | None = None,
        format_options: Sequence[str] = (),
        quorum: Quorum | None = None,
        node: int = 1,
    ) -> None:
        identity, controllers = quorum or Quorum.of(1)
        name, replicas = f"kafka-{node}" if controllers[1:] else "kafka", min(3, len(controllers))
        self.node, self.port = node, port or spare_port()
        self.address = f"127.0.0.1:{self.port}"
        java = [*JAVA, "-cp", f"{kafka_jars()}/*"]
        file = folder / f"{name}.properties"
        super().__init__(name, [*java, "kafka.Kafka", str(file)], folder)
        controller = controllers[node - 1]
        ports = {"PLAINTEXT": self.port, **(listeners or {})}
        public = ",".join(f"{name}://127.0.0.1:{number}" for name, number in ports.items())
        settings = {
            "process.roles": "broker,controller",
            "node.id": node,
            "controller.quorum.voters": ",".join(
                f"{n}@{at}" for n, at in enumerate(controllers, 1)
            ),
            "controller.listener.names": "CONTROLLER",
            "listeners": f"{public},CONTROLLER://{controller}",
            "advertised.listeners": public,
            "listener.security.protocol.map": ",".join(
                ["CONTROLLER:PLAINTEXT", *(f"{name}:{name}" for name in ports)]
            ),
            "log.dirs": folder / name,
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": replicas,
            "offsets.topic.num.partitions": 2,
            "transaction.state.log.replication.factor": replicas,
            "transaction.state.log.min.isr": replicas // 2 + 1,
            "transaction.state.log.num.partitions": 2,
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            # A killed broker cannot come back until its last session has lapsed.
            "broker.session.timeout.ms": 4000,
            "broker.heartbeat.interval.ms": 500,
            "log.cleaner.dedupe.buffer.size": 16 << 20,
            "num.network.threads": 2,
            "num.io.threads": 2,
            **(properties or {}),
        }
        file.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        self._log_start = 0
        if not (folder / name / "meta.properties").exists():
            tool = [*java, "kafka.tools.StorageTool", "format", f"--cluster-id={identity}"]
            done = subprocess.run([*tool, "-c", file, *format_options], capture_output=True)
            if done.returncode:
                raise Failed(f"Kafka did not format: {(done.stdout + done.stderr).decode()}")

    def start(self, detached: bool = False) -> int:
        self._log_start = self.log.stat().st_size if self.log.exists() else 0
        return super().start(detached)

    def healthy(self) -> bool:
        return self.running and STARTED.encode() in self.log.read_bytes()[self._log_start :]


def brokers(folder: Path, count: int, properties: Mapping[str, object]) -> list[Kafka]:
    """One cluster. None is healthy until most of them are running."""
    quorum, ports = Quorum.of(count), [spare_port() for _ in range(count)]

    def formatted(node: int, port: int) -> Kafka:
        return Kafka(folder, port, properties=properties, quorum=quorum, node=node)

    with ThreadPoolExecutor() as pool:
        return list(pool.map(formatted, range(1, count + 1), ports))


class Redis(Process):
    def __init__(self, folder: Path, port: int | None = None, options: Sequence[str] = ()) -> None:
        self.port = port or spare_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        (folder / "redis").mkdir(parents=True, exist_ok=True)
        command = [redis_server(), "--bind", "127.0.0.1", "--port", str(self.port)]
        command += ["--dir", str(folder / "redis"), "--appendonly", "yes", "--save", ""]
        command += ["--maxmemory-policy", "noeviction", *options]
        super().__init__("redis", command, folder)

    def client(self) -> redis.Redis:
        return redis.Redis.from_url(self.url)

    def healthy(self) -> bool:
        try:
            with socket.create_connection(("127.0.0.1", self.port), timeout=5) as connection:
                connection.sendall(b"PING\r\n")
                return self.running and connection.recv(64).startswith((b"+PONG", b"-NOAUTH"))
        except OSError:
            return False
