"""The manual's ```console and ```pycon blocks are run, and every link and file name is followed."""

import doctest
import os
import re
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.publisher.wire import FERRY, Wire, serving
from tests.support import ROOT, project_files

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
SESSION = re.compile(r"^```pycon\n(.*?)^```", re.MULTILINE | re.DOTALL)
GRPC_ADDRESS = "127.0.0.1:8471"
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)", re.MULTILINE)
LINK = re.compile(r"\]\((?![a-z]+:)([^)#\s]*)#?([^)\s]*)")
SOURCE = (".py", ".proto", ".js", ".css", ".npy", ".lock")


def examples():
    for page in PAGES:
        if page.name == "walkthrough.md":  # its steps need each other: see test_walkthrough.py
            continue
        for number, block in enumerate(BLOCK.findall(page.read_text(encoding="utf-8")), 1):
            yield pytest.param("\n".join(COMMAND.findall(block)), id=f"{page.name}-{number}")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture
def checkout(tmp_path):
    """The checkout's root as links, so that what an example writes is not left in it."""
    for entry in ROOT.iterdir():
        if entry.name not in ("newsloom.toml", "newsloom-data"):
            (tmp_path / entry.name).symlink_to(entry)
    return tmp_path


@pytest.mark.parametrize("script", list(examples()))
def test_an_example_runs(script, checkout):
    assert script, "a console block needs a line that starts with `$ `"
    # A failure anywhere in a pipeline counts, but for a writer that `head` cut short.
    strict = """set -o pipefail; trap 's=$?; [ $s = 141 ] || exit $s' ERR"""
    done = subprocess.run(
        ["bash", "-c", f"{strict}\n{script}\ntrue"],
        cwd=checkout,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if b"```pycon" in page.read_bytes()], ids=lambda page: page.name
)
def test_a_python_session_gives_what_it_shows(page, checkout, monkeypatch):
    monkeypatch.chdir(checkout)
    session = "\n".join(SESSION.findall(page.read_text(encoding="utf-8")))
    with ExitStack() as stack:
        if GRPC_ADDRESS in session:
            wire = Wire(checkout / "newsloom-data")
            stack.enter_context(closing(wire.archive))
            wire.add(*FERRY)
            session = session.replace(GRPC_ADDRESS, stack.enter_context(serving(wire)).grpc_address)
        test = doctest.DocTestParser().get_doctest(session, {}, page.name, None, None)
        failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert tried and not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for name, anchor in LINK.findall(prose):
        target = page.parent / (name or page.name)
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_file_that_is_named_exists(page):
    """A page may leave out the start of a path, as in `kernel/step.py`."""
    paths = [f"/{path.relative_to(ROOT)}{'/' * path.is_dir()}" for path in project_files()]
    folders = {path.split("/")[-2] for path in paths if path.endswith("/")}
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    named = [
        name
        for name in re.findall(r"`([\w.][\w./-]*)`", prose)
        if Path(name).suffix in SOURCE or (name.endswith("/") and name.partition("/")[0] in folders)
    ]
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in paths)] == []
