import pytest

from newsloom.publisher.webhooks import progress, sender
from tests.publisher.big_story import Scripted
from tests.publisher.receiver import receiving
from tests.publisher.wire import BANK, FERRY, Wire, serving


@pytest.fixture
def wire(tmp_path):
    wire = Wire(tmp_path)
    yield wire
    wire.archive.close()


@pytest.fixture
def news(wire):
    """Thread 1 is k1 to k3, on the ferry. Thread 4 is k4 and k5, on the bank."""
    for number, title in enumerate(FERRY + BANK, 1):
        wire.add(
            title,
            source="Coast Post" if number % 2 else "Capital Wire",
            url=f"https://news.example/{number}",
            categories=["sea" if title in FERRY else "money"],
            language="en",
        )
    return wire


@pytest.fixture
def served(news):
    with serving(news) as served:
        yield served


@pytest.fixture
def script(wire):
    return Scripted(wire.archive)


@pytest.fixture
def receiver(monkeypatch):
    monkeypatch.setattr(progress, "FIRST_RETRY_SECONDS", 0.01)
    monkeypatch.setattr(progress, "LONGEST_RETRY_SECONDS", 0.05)
    monkeypatch.setattr(sender, "RECHECK_SECONDS", 0.05)
    with receiving() as server:
        yield server
