"""docs/walkthrough.md is followed from its feed server on, and prints what the page shows."""

import re
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

from tests.support import ROOT, wait_until

BLOCK = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
# A command goes on over indented lines, and its output lasts until the next command.
STEP = re.compile(r"^\$ (.*(?:\n .*)*)\n((?:[^$].*\n)*)", re.MULTILINE)


@contextmanager
def feed_server(command):
    """Gives its port, which is any free one."""
    arguments = shlex.split(command.replace(" 8000 ", " 0 ").removeprefix("python "))
    with subprocess.Popen(
        [sys.executable, "-u", *arguments], cwd=ROOT, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield re.search(r"port (\d+)", server.stdout.readline())[1]
        finally:
            server.kill()


def printed(command):
    return subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, text=True).stdout


def check(command, shown):
    if " -d " not in command:  # it only reads, so it may wait for the step before to take effect
        with suppress(AssertionError):
            wait_until(lambda: printed(command) == shown)
    assert printed(command) == shown, command


@pytest.mark.skipif(not all(map(shutil.which, ("curl", "jq"))), reason="needs curl and jq")
def test_each_step_prints_what_the_page_shows(embedded):
    page = (ROOT / "docs/walkthrough.md").read_text(encoding="utf-8")
    (serve, _), (start, _), *steps = STEP.findall("".join(BLOCK.findall(page)))
    assert len(steps) + 2 == page.count("\n$ ")
    with feed_server(serve) as port:
        arguments = start.replace(":8000/", f":{port}/").removeprefix("newsloom run ")
        address = embedded(*shlex.split(arguments)).serving().http.base_url.netloc.decode()
        for command, shown in steps:
            assert "localhost:8470" in command
            check(command.replace("localhost:8470", address), shown)
