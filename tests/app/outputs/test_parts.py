from importlib import import_module

import pytest

from newsloom import sample
from newsloom.app.filters import Filters
from newsloom.app.fork_reader import on_two_cores
from newsloom.app.pipeline import thread_packed
from newsloom.app.read_files import Files, PackedBatch, packed_batches
from newsloom.app.report import Report
from newsloom.gatherer.formats import ReadOptions
from newsloom.threader.profile import Profile


@pytest.fixture(scope="module", params=["default", "paper"])
def result(request):
    """On disk, and after a start that was taken back."""
    batches = list(packed_batches(Files([sample.ARTICLES], ReadOptions(), Filters()), Report()))
    again = [batches[0], PackedBatch(b"", starts_again=True), *batches]
    return thread_packed(iter(again), Profile.named(request.param), Report(), in_memory=0)


@pytest.mark.parametrize("format", ["jsonl", "csv", "text", "xml"])
def test_the_output_is_the_same_in_small_parts_on_two_cores(result, format, monkeypatch):
    render = import_module(f"newsloom.app.outputs.{format}").render
    monkeypatch.setattr("newsloom.app.outputs.result.PART_BYTES", 1 << 40)
    whole = b"".join(render(result))
    monkeypatch.setattr("newsloom.app.outputs.result.PART_BYTES", 3000)
    assert len(result.parts()) > 5
    assert b"".join(render(result, on_two_cores)) == whole


def test_a_start_that_is_taken_back_leaves_nothing(result):
    keys = [article.key for article in result.whole().batch.articles]
    assert len(set(keys)) == len(keys) > 20
