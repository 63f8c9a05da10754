"""Helpers for tests that start processes and servers."""

import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NEWSLOOM = [sys.executable, "-m", "newsloom"]


def wait_until(condition, timeout=60):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"still false after {timeout} s: {condition}")
        time.sleep(0.05)
    return value


def project_files():
    """The project's own files and folders, without what a build or a run leaves among them."""
    tops = (
        ".ci",
        "benchmarks",
        "deploy",
        "docs",
        "examples",
        "proto",
        "scripts",
        "services",
        "tests",
    )
    inside = (path for top in tops for path in (ROOT / top).rglob("*"))
    at_root = (path for path in ROOT.iterdir() if path.is_file() or path.name in tops)
    return [path for path in (*at_root, *inside) if "__pycache__" not in path.parts]
