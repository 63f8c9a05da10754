"""`make up` and `make down`: the whole cluster on this machine's loopback, without Docker."""

import argparse
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from scripts.local.process import Failed, Process, is_free
from scripts.local.programs import LOCAL, Missing, kafka_jars, redis_server
from scripts.local.servers import Kafka, Redis
from scripts.local.services import KINDS, Services, settings_for

# The defaults of `newsloom status` and the other commands, so that they need no settings.
KAFKA_PORT, REDIS_PORT, FIRST_PORT = 9092, 6379, 8470
ORDER = ("publisher", "gatherer", "preprocessor", "threader", "lattice")
STOP_SECONDS = 40

# For Kafka's own topics too: no second broker has what a power cut would lose.
FLUSHING = {"log.flush.interval.messages": 1}


def identity(pid: int) -> str:
    """Empty once it has ended. The start time tells it from a later process with its id."""
    asked = ["ps", "-o", "stat=", "-o", "lstart=", "-p", str(pid)]
    fixed = os.environ | {"LC_ALL": "C", "TZ": "UTC"}
    found = subprocess.run(asked, capture_output=True, text=True, env=fixed).stdout.split()
    return "" if not found or found[0].startswith("Z") else " ".join(found[1:])


def alive(folder: Path) -> list[tuple[str, int, str]]:
    record = folder / "processes.json"
    started = json.loads(record.read_text()) if record.exists() else []
    return [(name, pid, since) for name, pid, since in started if since and identity(pid) == since]


def up(folder: Path, kafka_port: int, redis_port: int, first_port: int) -> None:
    if names := [name for name, _, _ in alive(folder)]:
        raise Failed(f"already running: {', '.join(names)}; `make down` stops them")
    wanted = {kafka_port: "--kafka-port", redis_port: "--redis-port"}
    wanted |= dict.fromkeys(range(first_port, first_port + 2 * len(KINDS)), "--port")
    for port, flag in wanted.items():
        if not is_free(port):
            raise Failed(f"port {port} is taken; choose another with `make up ARGS='{flag} N'`")
    kafka, redis = Kafka(folder, kafka_port, properties=FLUSHING), Redis(folder, redis_port)
    ports = {kind: first_port + 2 * place for place, kind in enumerate(ORDER)}
    services = Services(folder, settings_for(kafka.address, redis.url), env={}, ports=ports)
    started: list[tuple[str, int, str]] = []

    def start(*processes: Process) -> None:
        for process in processes:
            pid = process.start(detached=True)
            started.append((process.name, pid, identity(pid)))
            (folder / "processes.json").write_text(json.dumps(started))
        for process in processes:
            process.wait_healthy()

    try:
        start(kafka, redis)
        print("Kafka and Redis are up. Starting the services.")
        start(*map(services.add, KINDS))
    except BaseException:
        down(folder)
        raise
    print(f"{'kafka':14}{kafka.address}\n{'redis':14}{redis.url}")
    for service in services:
        print(f"{service.kind:14}{service.url}  gRPC {service.address}")
    print(f"All are healthy. The viewer is at {services.of('publisher')[0].url}/")
    print(f"Logs and data are in {folder}. `make down` stops them.")


def down(folder: Path) -> None:
    """The services go first, so that they can hand in their offsets."""
    running = alive(folder)
    servers = [each for each in running if each[0] in ("kafka", "redis")]
    for group in ([each for each in running if each not in servers], servers):
        for number in (signal.SIGTERM, signal.SIGKILL):
            for _, pid, _ in set(group) & set(alive(folder)):
                with suppress(ProcessLookupError):
                    os.kill(pid, number)
            deadline = time.monotonic() + STOP_SECONDS
            while set(group) & set(alive(folder)) and time.monotonic() < deadline:
                time.sleep(0.2)
    (folder / "processes.json").unlink(missing_ok=True)
    print(
        f"Stopped {', '.join(each[0] for each in running)}." if running else "Nothing was running."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["up", "down", "fetch"])
    parser.add_argument("--folder", type=Path, default=LOCAL / "cluster", help="for logs and data")
    parser.add_argument("--kafka-port", type=int, default=KAFKA_PORT)
    parser.add_argument("--redis-port", type=int, default=REDIS_PORT)
    parser.add_argument("--port", type=int, default=FIRST_PORT, help="the first of ten")
    given = parser.parse_args()
    try:
        if given.action == "up":
            up(given.folder.resolve(), given.kafka_port, given.redis_port, given.port)
        elif given.action == "down":
            down(given.folder.resolve())
        else:
            print(kafka_jars(), redis_server(), sep="\n")
    except (Failed, Missing) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
