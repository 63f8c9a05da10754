"""Folders, archives, compression and the limits on them."""

import bz2
import gzip
import io
import lzma
import os
import random
import zipfile

import pytest

from newsloom.domain.errors import Problem, UserError
from newsloom.gatherer.formats import Limits, read_documents, read_path
from tests.gatherer.formats.samples import articles, read, stories, tar_of, written

LINES, FEED = written("jsonl", stories(2)), written("rss", stories(1))
MEMBERS = [
    ("a.jsonl", LINES),
    ("__MACOSX/._a", b"\0"),
    ("./b/bad", b"\0"),
    ("c.gz", gzip.compress(FEED)),
]


def zip_of(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return packed.getvalue()


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compression(compress):
    assert articles(compress(LINES)) == articles(LINES)


@pytest.mark.parametrize("pack", [zip_of, tar_of, lambda members: gzip.compress(zip_of(members))])
def test_a_bad_member_costs_only_itself(pack):
    found, (problem,) = read(pack(MEMBERS))
    assert found == articles(LINES) + articles(FEED)
    assert problem.origin == "file!./b/bad"


def test_folders_are_read_in_name_order_with_progress(tmp_path):
    (tmp_path / "a").mkdir()
    files = {"b": LINES, "a/z": zip_of([("feed", FEED)])}
    for name, data in {**files, ".hidden": b"\0"}.items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    counts = []
    documents = read_documents(tmp_path, progress=counts.append)
    assert [(format, len(list(items))) for format, items in documents] == [("rss", 1), ("jsonl", 2)]
    assert sum(counts) == sum(map(len, files.values()))


def test_a_missing_path_is_the_users_mistake(tmp_path):
    with pytest.raises(UserError, match="absent: No such file"):
        read_path(tmp_path / "absent")


@pytest.mark.parametrize("format", ["jsonl", "csv", "nitf"])
def test_articles_come_before_the_file_has_been_read(tmp_path, format):
    size = (tmp_path / "big").write_bytes(written(format, stories(3000)))
    counts = []
    _, items = next(read_documents(tmp_path / "big", progress=counts.append))
    assert next(items).id == "1"
    assert sum(counts) < size / 2


@pytest.mark.parametrize("format", ["jsonl", "csv"])
@pytest.mark.parametrize("count", [12, 3000])
def test_a_cut_download_keeps_what_came_before(format, count):
    data = written(format, stories(count))
    found, problems = read(gzip.compress(data, 0)[:-200])
    assert found == articles(data)[: len(found)]
    assert len(found) >= count - 2
    assert "cut short" in problems[-1].cause


@pytest.mark.parametrize("kept", [1024, 1030, 1600])
def test_a_cut_tar_is_reported(kept):
    found, problems = read(tar_of([("a", LINES), ("b", LINES)])[:kept])
    assert found == articles(LINES)
    assert "cut short" in problems[-1].cause


def test_an_office_document_is_named():
    assert "Office document" in read(zip_of([("[Content_Types].xml", b"<Types/>")]))[1][0].cause


@pytest.mark.parametrize(
    "start",
    [
        b"ID3\x03\x00\x00\x00\x00\x01A\x1fTIT2\x02",
        b"ID3\x04 a song\nid,title\n1,A\n",
        b"%PDF-1.7\ntitle,text\n",
        b"\xff\xfb\x90\x64",
    ],
)
@pytest.mark.parametrize("zeros", [0, 70_000])
def test_a_binary_file_gives_no_article(start, zeros):
    found, (problem,) = read(start + bytes(zeros) + random.Random(0).randbytes(200_000))
    assert found == []
    assert "not in a format" in problem.cause or zeros


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        lambda data: gzip.compress(gzip.compress(data)),
        lambda data: zip_of((str(n), data[:90_000]) for n in range(100)),
    ],
)
def test_unpacking_stops_at_the_limit(pack):
    limits = Limits(document_bytes=100_000, expansion=5)
    found, (problem,) = read(pack((LINES + b" " * 90_000 + b"\n") * 100), limits=limits)
    assert len(found) < 20
    assert "over 5 times its size" in problem.cause


def test_endless_blank_lines_are_given_up_on():
    found, (problem,) = read(LINES + b"\n" * 1_000_000)
    assert len(found) == 2
    assert "given up" in problem.cause


def test_layers_stop_at_the_limit():
    data = LINES
    for _ in range(5):
        data = zip_of([("z", data)])
    assert read(data) == (
        [],
        [Problem("file!z!z!z!z!z", None, "packed in more than 4 layers, the limit")],
    )


def test_the_size_limit_is_on_what_is_held_whole():
    limits = Limits(document_bytes=1024)
    assert len(articles(written("jsonl", stories(50)), limits=limits)) == 50
    for format in ("rss", "ninjs", "jsonfeed", "iptc7901", "reuters-21578"):
        found, (problem,) = read(written(format, stories(50)), limits=limits)
        assert found == []
        assert "limit of 1 KiB" in problem.cause
