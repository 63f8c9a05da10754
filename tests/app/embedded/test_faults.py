"""Failures that `newsloom run` must not outlive, or start on."""

import resource
import shutil
import sys
from contextlib import suppress

import apsw
import httpx
import pytest

from newsloom.sample import ARTICLES


def push(running, name, **fields):
    article = {"id": name, "title": f"Floods hit {name}"} | fields
    return running.http.post("/v1/channels/main/articles", json=article)


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the files of another process")
def test_a_write_that_fails_ends_the_run_and_the_next_start_resumes(embedded):
    running = embedded().caught_up()
    push(running, "Averil").raise_for_status()
    size = 200_000  # room for the log's lines, and not for the article
    resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (size, size))
    with suppress(httpx.TransportError):
        assert push(running, "Selby", body="The river rose. " * 20_000).is_server_error
    assert running.process.wait(30) == 1
    assert "gatherer.sqlite" in running.log()[-1]["message"]
    assert set(embedded().caught_up().articles()) == {"Averil"}


def test_a_damaged_page_that_only_a_reader_meets_ends_the_run(embedded):
    first = embedded(ARTICLES).caught_up()
    assert first.stop() == 0
    (path,) = first.data.glob("archive/*.sqlite")
    data = bytearray(path.read_bytes())
    db = apsw.Connection(str(path))
    page = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'arcs'").get
    db.close()
    data[(page - 1) * 4096 : page * 4096] = b"\xff" * 4096
    path.write_bytes(data)
    running = embedded().serving()
    with suppress(httpx.TransportError):
        assert running.http.get("/v1/channels/main/threads/1").is_server_error
    assert running.process.wait(30) == 1
    assert "is damaged" in running.log()[-1]["message"]


def test_a_gatherers_file_from_another_time_than_the_rest_is_refused(embedded, tmp_path):
    def copy_after(label, name, **fields):
        running = embedded().caught_up()
        push(running, name, **fields).raise_for_status()
        assert running.stop() == 0
        return shutil.copytree(running.data, tmp_path / label)

    first = copy_after("first", "Averil")
    copy_after("second", "Selby", embargoed="2999-01-01T00:00:00Z")  # it sends nothing
    shutil.copy(first / "gatherer.sqlite", tmp_path / "newsloom-data")
    refused = embedded()
    assert refused.process.wait(60) == 1
    assert "gatherer.sqlite is older than" in refused.log()[-1]["message"]
