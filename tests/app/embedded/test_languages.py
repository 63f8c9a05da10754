"""A wire in several languages, from the command line to its readers."""

import json
import os
import subprocess

import pytest
from huggingface_hub import hf_hub_download

from newsloom.client import Client
from newsloom.preprocessor.multilingual.sentence_encoder import REPOSITORY, REVISION, SIZES
from tests.multilingual import ROWS, STORIES, TITLES, stories
from tests.support import NEWSLOOM


@pytest.fixture
def wire(tmp_path):
    path = tmp_path / "wire.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    return path


def test_the_encoder_runs_from_a_folder_and_its_channel_refuses_another(
    encoder, embedded, cli, wire, tmp_path
):
    for name in SIZES:
        (tmp_path / name).symlink_to(hf_hub_download(REPOSITORY, name, revision=REVISION))
    env = {"NEWSLOOM_THREADER_ENCODER_FOLDER": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    env["HF_HUB_CACHE"] = str(tmp_path / "empty")
    running = embedded(wire, "--encoder", "multilingual", env=env).caught_up()
    articles = running.articles()
    assert stories({name: one["thread"] for name, one in articles.items()}) == STORIES
    draft = {"title": "Terremoto di magnitudo 7,1 a Valparaiso in Cile: 43 morti", "language": "it"}
    assert running.post("match", draft)["thread"]["id"] == articles["quake-en"]["thread"]
    with Client(running.grpc, language="de") as client:
        assert client.thread(articles["quake-en"]["thread"]).thread.title == TITLES["quake-de"]
    assert running.stop() == 0

    refused = cli("run", "--port", 0, "--data", running.data)
    assert refused.returncode and "`newsloom rethread --encoder default`" in refused.stderr
    assert cli("rethread", "--data", running.data, "--encoder", "default").returncode == 0
    again = embedded().caught_up().get("threads", order="largest")["threads"]
    assert [thread["articles"] for thread in again] == sorted(map(len, STORIES), reverse=True)


def test_rethreading_gives_a_folder_the_encoder(encoder, embedded, cli, wire):
    first = embedded(wire).caught_up()
    assert first.stop() == 0
    done = cli("rethread", "--data", first.data, "--encoder", "multilingual")
    assert done.returncode == 0, done.stderr
    running = embedded(wire, "--encoder", "multilingual").caught_up()
    sequel = {
        "title": "Terremoto di magnitudo 7,1 a Valparaiso in Cile: 43 morti",
        "language": "it",
    }
    running.post("articles", sequel | {"id": "quake-it", "published": ROWS[-1]["published"]})
    rows = map(json.loads, cli("export", "--data", first.data).stdout.splitlines())
    thread_of = {row["id"]: row["thread"] for row in rows}
    assert thread_of.pop("quake-it") == thread_of["quake-en"]
    assert stories(thread_of) == STORIES


def test_offline_with_no_model_it_says_what_to_do(encoder, wire, tmp_path):
    done = subprocess.run(
        [*NEWSLOOM, "thread", wire, "--encoder", "multilingual"],
        env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode and "Traceback" not in done.stderr
    assert "could not be downloaded" in done.stderr and "ENCODER_FOLDER" in done.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--encoder", "best"], "choose default or multilingual"),
        (["--encoder", "multilingual", "--profile", "paper"], "takes no encoder"),
    ],
)
def test_a_wrong_encoder_is_refused(cli, wire, flags, message):
    done = cli("thread", wire, *flags)
    assert done.returncode and message in done.stderr
