import json

import pytest

from newsloom import sample
from newsloom.contracts import lattice_pb2 as pb
from newsloom.contracts.articles_pb2 import STATUS_CANCELED, Article
from newsloom.contracts.updates_pb2 import ThreaderInput
from newsloom.gatherer.admission.from_files import admit_files
from newsloom.gatherer.formats import ReadOptions
from newsloom.threader.channel import Channel
from newsloom.threader.profile import Profile
from tests.lattice.wire import NEVER, WORKED_EXAMPLE, analyzer, ids


@pytest.fixture(scope="module")
def kept(cli, tmp_path_factory):
    """The sample's index, and the chains that making it printed."""
    path = tmp_path_factory.mktemp("kept") / "index"
    done = cli("chains", sample.ARTICLES, "--index", path, "--format", "jsonl")
    assert done.returncode == 0, done.stderr
    return path, [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture
def example(tmp_path):
    rows = [
        {"id": f"d{day}", "title": words, "published": f"2015-01-0{day}", "language": "en"}
        for day, words in enumerate(WORKED_EXAMPLE, 1)
    ]
    (tmp_path / "example.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "example.jsonl"


def test_files_and_the_threaders_updates_give_the_same_chains(kept, wire):
    channel = Channel("main", Profile.named("default"), {})

    def send(articles):
        inputs = [ThreaderInput(analyzed=m) for m in analyzer().analyze(articles).messages()]
        wire.index.apply(channel.process(inputs, range(len(inputs))).entries)
        return wire.queries.find_chains(pb.FindChainsRequest(top=100), NEVER).chains

    chains = send(admit_files([sample.ARTICLES], ReadOptions(), print).articles)
    assert len(chains) >= 6
    assert [(ids(chain), chain.terms, chain.coherence) for chain in chains] == [
        (line["articles"], line["terms"], line["coherence"]) for line in kept[1]
    ]
    key = chains[0].steps[1].article.key
    left = send([Article(key=key, status=STATUS_CANCELED, revision=9, replaces=True)])
    assert key not in {step.article.key for chain in left for step in chain.steps}


def test_a_kept_index_scores_and_connects(cli, kept):
    path, (best, second, *_) = kept
    done = cli(
        "chains", "--index", path, "--score", ",".join(best["articles"]), "--format", "jsonl"
    )
    assert json.loads(done.stdout)["coherence"] == best["coherence"]
    done = cli("chains", "--index", path, "--connect", best["articles"][0], best["articles"][-1])
    assert best["steps"][-1]["title"] in done.stdout and "adds " in done.stdout
    done = cli("chains", "--index", path, "--connect", best["articles"][0], second["articles"][0])
    assert (done.returncode, done.stdout) == (0, "") and "no chain connects" in done.stderr
    assert second["steps"][0]["title"] in done.stderr


def test_seed_words_are_read_as_a_phrase_and_no_other_chain_is_passed_off(cli, kept):
    done = cli("chains", "--index", kept[0], "--terms", "the strike at Calder Bay")
    assert done.stdout.startswith("Among the ") and "with strike + Calder Bay:" in done.stdout
    assert "Coherence is how strongly" in done.stdout
    done = cli("chains", "--index", kept[0], "--terms", "Halvik,Skylark")
    assert (done.returncode, done.stdout) == (0, "")
    assert "0 articles with Halvik + Skylark" in done.stderr and "--terms Halvik (" in done.stderr


def test_the_worked_example_from_a_file(cli, example):
    done = cli("lattice", example, "--profile", "paper", "--top-terms", 6, "--format", "json")
    lattice = json.loads(done.stdout)
    assert (len(lattice["concepts"]), len(lattice["edges"])) == (10, 15)
    assert lattice["concepts"][-1]["articles"] == ["d2"]
    table = cli("chains", example, "--profile", "paper", "--top-terms", 6).stdout.splitlines()
    assert table[2].split()[:4] == ["1", "2", "1", "precaution"]


def test_a_stop_list_replaces_the_built_in_one_and_dates_filter(cli, example, tmp_path):
    example.write_text(example.read_text().replace("feel", "the the"))
    (tmp_path / "stop.txt").write_text("# ours\nDrug, student\n")
    flags = ("--stop-words", tmp_path / "stop.txt", "--since", "2015-01-07", "--format", "json")
    done = cli("lattice", example, "--profile", "paper", "--list-terms", *flags)
    assert [(term["term"], term["postings"]) for term in json.loads(done.stdout)["terms"]] == [
        ("the", [{"id": "d7", "count": 2}]),
        ("effect", [{"id": "d7", "count": 1}]),
    ]


def test_a_ready_context(cli, tmp_path):
    (tmp_path / "a.dat").write_text("1 2\n2 3\n2\n")
    lattice = json.loads(cli("lattice", tmp_path / "a.dat", "--format", "json").stdout)
    assert sorted((c["terms"], c["articles"]) for c in lattice["concepts"]) == [
        (["1", "2"], ["1"]),
        (["1", "2", "3"], []),
        (["2"], ["1", "2", "3"]),
        (["2", "3"], ["2"]),
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["chains"], "FILE"),
        (["chains", "--index", "missing"], "no such file"),
        (["chains", sample.ARTICLES, "--index", sample.ARTICLES], "already exists"),
        (["lattice", "a.cxt", "--terms", "storm"], "alone"),
    ],
)
def test_a_mistake_gets_one_line(cli, arguments, cause):
    done = cli(*arguments)
    assert done.returncode == 1 and cause in done.stderr and done.stderr.count("\n") == 1
