"""One child process that can be stopped and started again."""

import os
import random
import signal
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

# Below the range for outgoing connections, so that none takes a port during a restart.
SPARE_PORTS = "12000-31999"

_given: set[int] = set()


class Failed(Exception):
    """A process did not start, or did not stay up."""


def is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def spare_port() -> int:
    """An even one. Runs that share a machine can each have a range, as SPARE_PORTS=FIRST-LAST."""
    first, last = map(int, os.environ.get("SPARE_PORTS", SPARE_PORTS).split("-"))
    ports = range(first + first % 2, last, 2)
    for port in random.SystemRandom().sample(ports, len(ports)):
        if port not in _given and is_free(port):
            _given.add(port)
            return port
    raise Failed(f"no port is free from {first} to {last}")


class Process:
    def __init__(
        self, name: str, command: Sequence[str], folder: Path, env: Mapping[str, str] | None = None
    ) -> None:
        self.name = name
        self.folder = folder
        self.log = folder / f"{name}.log"
        self.command = list(command)
        self.env = dict(env or {})
        self.child: subprocess.Popen[bytes] | None = None
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)  # Kafka keeps embargoed text there

    @property
    def running(self) -> bool:
        return self.child is not None and self.child.poll() is None

    def start(self, detached: bool = False) -> int:
        """Returns its process id."""
        with self.log.open("ab") as log:
            self.child = subprocess.Popen(
                self.command,
                env=os.environ | self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=detached,
            )
        return self.child.pid

    def healthy(self) -> bool:
        raise NotImplementedError

    def wait_healthy(self, seconds: float = 240) -> None:
        deadline = time.monotonic() + seconds
        while not self.healthy():
            if not self.running or time.monotonic() > deadline:
                how = f"was not healthy after {seconds:g} s" if self.running else "stopped"
                raise Failed(f"{self.name} {how}; {self.log} ends:\n{self.log.read_text()[-2000:]}")
            time.sleep(0.1)

    def send(self, number: int) -> None:
        if self.child is not None:
            self.child.send_signal(number)

    @contextmanager
    def frozen(self) -> Iterator[None]:
        self.send(signal.SIGSTOP)
        try:
            yield
        finally:
            self.send(signal.SIGCONT)

    def stop(self, number: int = signal.SIGTERM) -> int | None:
        """Returns the exit status."""
        if self.child is None:
            return None
        self.send(number)
        self.send(signal.SIGCONT)
        try:
            return self.child.wait(60)
        except subprocess.TimeoutExpired:
            return self.kill()

    def kill(self) -> int | None:
        return self.stop(signal.SIGKILL)
