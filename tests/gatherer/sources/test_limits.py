"""Input of many tiny parts is refused before it can fill the memory."""

import gzip
import json
import subprocess
import sys
import tracemalloc

import pytest

from newsloom.gatherer.formats import TooManyItems, read_document

MEMORY_CAP = 700 << 20
SCRIPT = f"""
import resource, sys
from pathlib import Path
from newsloom.contracts.gatherer_pb2 import SubmitRequest
from newsloom.domain.errors import UserError
from newsloom.gatherer.admission.from_files import read_files
from newsloom.gatherer.formats import ReadOptions, read_document
from newsloom.gatherer.sources.push import delivery_of

resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_CAP}, {MEMORY_CAP}))
path = Path(sys.argv[1])
def push(): delivery_of(SubmitRequest(document=path.read_bytes()), ReadOptions())
def poll(): print("poll", read_document(path.read_bytes(), "feed").items[-1].cause)
def file():
    problems = []
    read_files([path], ReadOptions(), problems.append)
    print("file", problems[-1].cause)
for take in (push, poll, file):
    try:
        take()
    except UserError as error:
        print(take.__name__, error)
"""
SIZE = 16_000_000
INPUTS = {
    "gzipped lines": lambda: gzip.compress(b'{"title":"a"}\n' * 3_000_000, 1),
    "rows": lambda: b"title\n" + b"a\n" * (SIZE // 2),
    "bad rows": lambda: b"title,date\n" + b"a,\nb\n" * (SIZE // 5),
    "unclosed quote": lambda: b'title\n"' + b"ab\n" * (SIZE // 3),
    "cells": lambda: gzip.compress(b"title,id\n" + b"ab," * SIZE, 1),
    "messages": lambda: gzip.compress(b"\x01abc001 4 i 20\x02a\x03" + b"\x01a" * SIZE, 1),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
@pytest.mark.parametrize("name", INPUTS)
def test_pushes_polls_and_files_stop_at_a_limit(tmp_path, name):
    (path := tmp_path / "input").write_bytes(INPUTS[name]())
    lines = subprocess.check_output([sys.executable, "-c", SCRIPT, path], text=True).splitlines()
    assert [line.split()[0] for line in lines] == ["push", "poll", "file"]
    assert all("up to" in line or "over" in line for line in lines), lines


@pytest.mark.parametrize("around", [b"%b", b'{"note": "[\\"{", "articles":\n%b}'])
def test_a_json_list_of_too_many_items_is_refused_before_it_is_parsed(around):
    data = around % (b"[" + b'{"title":"a"},' * 300_000 + b'{"title":"a"}]')
    tracemalloc.start()
    try:
        with pytest.raises(TooManyItems):
            read_document(data, "push", most=10_000)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 5 * len(data)


def test_the_parts_of_items_are_not_counted_as_items():
    items = [{"title": "{[" * 20, "tags": [{"name": "a"}] * 150}] * 700
    assert len(read_document(json.dumps(items).encode(), "push", most=700).items) == 700
