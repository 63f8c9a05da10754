import gc
import os
import subprocess

import pytest
from hypothesis import HealthCheck, settings

from newsloom.runtime import secret_masking
from tests.support import NEWSLOOM, ROOT

pytest_plugins = [
    f"tests.fixtures.{path.stem}" for path in sorted(ROOT.glob("tests/fixtures/[!_]*.py"))
]

# The same examples on every run, and no failures that only say the machine was busy.
settings.register_profile(
    "steady", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("steady")


def pytest_configure():
    """A developer's own settings must not reach the tests."""
    for name in [name for name in os.environ if name.startswith("NEWSLOOM_")]:
        del os.environ[name]


def pytest_collection_finish():
    """The collector would otherwise go through every imported library again and again."""
    gc.freeze()


@pytest.fixture(autouse=True)
def forget_secrets(monkeypatch):
    """One test's short token would be masked in another's messages."""
    monkeypatch.setattr(secret_masking, "_secrets", set())


@pytest.fixture(scope="session")
def shared(slow):
    """The folder of real wires and labelled sets, which is not ours to distribute."""
    path = ROOT.parent / "shared"
    if not (path / "data").is_dir():
        pytest.skip("needs the measuring data in ../shared/data, which is not in the repository")
    return path


@pytest.fixture(scope="session")
def cli():
    """Runs `newsloom` in a process of its own."""

    def run(*arguments, input=None, env=None, cwd=None):
        return subprocess.run(
            [*NEWSLOOM, *map(str, arguments)],
            input=input,
            env=os.environ | (env or {}),
            cwd=cwd,
            capture_output=True,
            encoding="utf-8",
        )

    return run
