"""`newsloom export` and `newsloom backup`, on a folder that is in use."""

import json
import stat
import subprocess
import threading
from contextlib import ExitStack
from itertools import count

import pytest

from newsloom.app.archiving import export
from newsloom.app.archiving.backup import back_up
from newsloom.app.embedded.folder import DataFolder
from newsloom.app.embedded.stores import open_stores
from newsloom.domain.errors import UserError
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.sample import ARTICLES
from newsloom.threader.profile import Profile
from tests.support import NEWSLOOM, wait_until

HELD = {"id": "held", "title": "Zanzibar budget leaks", "embargo_until": "2999-01-01T00:00:00Z"}


def output(*arguments):
    done = subprocess.run([*NEWSLOOM, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_an_export_has_what_is_served_and_can_be_read_back(embedded, tmp_path, monkeypatch):
    running = embedded(ARTICLES).caught_up()
    running.post("articles", [HELD, {"id": "wrong", "title": "Quagga escapes from the zoo"}])
    running.post("articles", [{"id": "wrong", "status": "canceled"}])

    text = output("export", "--data", running.data)
    exported, served = lines(text), running.articles()
    assert "Zanzibar" not in text and "Quagga" not in text
    assert len(exported) == 115
    assert {each["key"]: each["thread"] for each in exported} == {
        each["key"]: int(each["thread"]) for each in served.values()
    }
    (tmp_path / "out.jsonl").write_text(text)
    read = lines(output("read", tmp_path / "out.jsonl"))
    assert all(again.items() <= each.items() for again, each in zip(read, exported, strict=True))

    monkeypatch.setattr(export, "ARTICLES_AT_ONCE", 10)
    pages = export.exported(DataFolder(running.data / "archive"), "main")
    first = next(pages)
    running.post("commands", {"kill": {"key": exported[-1]["key"]}})
    keys = [each["key"] for each in lines(b"".join([first, *pages]).decode())]
    assert keys == [each["key"] for each in exported[:-1]]
    with pytest.raises(UserError, match="no channel 'sport'"):
        list(export.exported(DataFolder(running.data), "sport"))


def test_a_backup_taken_under_load_restores_whole(embedded, tmp_path):
    running = embedded().serving()
    running.post("articles", [HELD])
    acknowledged, stop = [], threading.Event()

    def story(number):
        return {"id": f"n{number}", "title": f"Ferry {number} runs aground off pier {number * 7}"}

    def push():
        for number in count():
            running.post("articles", [story(number)])
            acknowledged.append(number)
            if stop.is_set():
                return

    pusher = threading.Thread(target=push)
    pusher.start()
    try:
        wait_until(lambda: len(acknowledged) > 3, 240)
        for number in range(12):
            back_up(DataFolder(running.data), tmp_path / f"copy-{number}")
        before = len(acknowledged)
        output("backup", "--data", running.data, tmp_path / "copy")
    finally:
        stop.set()
        pusher.join()
    assert running.stop() == 0

    for number in range(12):
        with ExitStack() as stack:  # which refuses files that are out of step
            folder = DataFolder(tmp_path / f"copy-{number}")
            open_stores(stack, folder, Profile.named(), 0, Analyzer("default").analyze)
    assert all(not stat.S_IMODE(p.stat().st_mode) & 0o77 for p in (tmp_path / "copy").rglob("*"))
    restored = embedded("--data", tmp_path / "copy").serving()
    assert {f"n{number}" for number in range(before)} <= restored.articles().keys()
    restored.post("articles", [story(number) for number in acknowledged])
    added = [each["key"] for each in restored.updates() if each["kind"].endswith("ADDED")]
    assert len(added) == len(set(added)) == len(acknowledged)
    assert sum(feed["held"] for feed in restored.http.get("/v1/feeds").json()["feeds"]) == 1


def test_mistaken_folders_are_refused_and_left_alone(tmp_path):
    with pytest.raises(UserError, match="not a data folder"):
        back_up(DataFolder(tmp_path / "none"), tmp_path / "copy")
    with pytest.raises(UserError, match="holds no archive"):
        list(export.exported(DataFolder(tmp_path / "none"), None))
    assert not list(tmp_path.iterdir())
    (tmp_path / "threader.sqlite").write_text("not a database, though it is long enough" * 9)
    with pytest.raises(UserError, match="already exists"):
        back_up(DataFolder(tmp_path), tmp_path)
    with pytest.raises(UserError, match="cannot copy"):
        back_up(DataFolder(tmp_path), tmp_path / "copy")
    assert not list(tmp_path.glob("copy*"))
