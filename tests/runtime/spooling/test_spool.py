import random
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from newsloom.contracts.articles_pb2 import Article
from newsloom.domain.errors import UserError
from newsloom.runtime.spooling.articles import ArticleSpool
from newsloom.runtime.spooling.key_index import KeyIndex
from newsloom.runtime.spooling.spool import Spool, stretches


@pytest.mark.parametrize("in_memory", [0, 30_000, float("inf")])
def test_articles_come_back_in_any_order_and_leave_no_file(in_memory, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    sizes = [0, 1, 125, 126, 127, 128, 16_380, 16_384, 70_000, 0, 3]
    articles, spool = (
        [Article(body="é"[: size % 2] + "x" * size) for size in sizes],
        ArticleSpool(in_memory),
    )
    for first in range(0, len(articles), 3):
        spool.add(articles[first : first + 3])
    for rows in ([], range(len(sizes)), random.Random(0).choices(range(len(sizes)), k=40)):
        assert spool.take(np.array(rows, np.int64)) == [articles[row] for row in rows]
    assert not list(tmp_path.iterdir())


def test_with_no_temporary_folder_all_stays_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
    spool = Spool(1)
    spool.extend([b"a"])
    spool.extend([b"bc"])
    assert [spool[0], spool[1]] == [b"a", b"bc"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_explained(monkeypatch):
    monkeypatch.setattr("tempfile.TemporaryFile", partial(open, "/dev/full", "wb"))
    with pytest.raises(UserError, match="No space left on device; set TMPDIR"):
        Spool(0).extend([b"x"])


def test_stretches_are_as_long_as_they_may_be():
    found = stretches(np.array([2, 2, 9, 1, 0, 3, 1]), 4)
    assert [(some.start, some.stop) for some in found] == [(0, 2), (2, 3), (3, 6), (6, 7)]


def test_keys_keep_their_numbers_as_the_index_grows():
    index, keys = KeyIndex(), [f"key {n}" for n in range(5000)]
    for first, last in ((0, 0), (0, 1), (1, 2), (2, 700), (700, 710), (710, 5000)):
        index.extend(keys[first:last])
        assert [index.find(key) for key in keys] == [*range(last), *[None] * (5000 - last)]
    assert index[4999] == keys[4999]
