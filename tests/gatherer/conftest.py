import pytest

from newsloom.gatherer import supervisor


@pytest.fixture(autouse=True)
def prompt_supervisor(monkeypatch):
    """Or most tests would spend their time waiting for its next look at the feeds."""
    monkeypatch.setattr(supervisor, "TICK_SECONDS", 0.02)
    monkeypatch.setattr(supervisor, "SYNC_SECONDS", 0.05)
