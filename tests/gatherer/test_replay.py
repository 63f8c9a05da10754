from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.gatherer_pb2 import SubmitRequest
from newsloom.gatherer import rpc
from newsloom.gatherer.admission.from_files import admit_files
from newsloom.gatherer.formats import ReadOptions
from newsloom.gatherer.replay import articles_to_push, timetable
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.grpc_server import serve_grpc
from scripts.local.process import spare_port
from tests.gatherer.support import HOUR, MINUTE, NOW, STORIES, item, rss, running


def test_the_timetable_scales_gaps_and_cuts_long_ones():
    articles = [Article(published_ms=NOW + gap) for gap in (0, 0, MINUTE, 9 * HOUR)] + [Article()]

    def plan(speed):
        return [(due, len(batch)) for due, batch in timetable(articles, speed, 5)]

    assert plan(60) == [(0, 2), (1, 1), (6, 2)]
    assert plan(0) == [(0, 5)]


def test_an_archive_is_played_once_with_its_embargoes_kept(cli, tmp_path):
    (tmp_path / "a.xml").write_bytes(rss(*(item(name, guid="same") for name in STORIES)))
    (tmp_path / "b.jsonl").write_text(
        '{"id": "b", "title": "Budget", "embargo_until": "2999-01-01T00:00:00Z"}'
    )
    with (
        running(tmp_path) as gatherer,
        serve_grpc(ServerSettings(port=0), [rpc.api(gatherer)]) as port,
    ):
        command = ["replay", "a.xml", "b.jsonl", "--to", f"127.0.0.1:{port}", "--channel", "old"]
        first, second = (cli(*command, cwd=tmp_path) for _ in range(2))
        assert gatherer.health().held == 1
    assert (first.returncode, second.returncode) == (0, 0)
    assert "4 articles, 4 of them new" in first.stderr
    assert "0 of them new" in second.stderr
    assert (
        len({each.key for each in gatherer.sent if each.channel == "old"})
        == len(gatherer.sent)
        == 3
    )


def test_playing_unlabelled_versions_again_goes_back_to_none(tmp_path):
    archive = tmp_path / "a.jsonl"
    row = '{"id": "a", "title": "%s dead", "published": "2024-05-01T10:00:00Z"}\n'
    archive.write_text("".join(row % toll for toll in ("Three", "Thirty")))
    articles = articles_to_push(admit_files([archive], ReadOptions(), print))
    with running(tmp_path) as gatherer:
        for article in articles * 2:
            gatherer.submit(SubmitRequest(articles=[article]))
    assert [each.title for each in gatherer.sent] == ["Three dead", "Thirty dead"]


def test_with_no_gatherer_it_says_what_to_do(cli, tmp_path):
    (tmp_path / "a.xml").write_bytes(rss(item("cup")))
    result = cli("replay", tmp_path / "a.xml", "--to", f"127.0.0.1:{spare_port()}")
    assert result.returncode == 1
    assert "start `newsloom run`" in result.stderr


def test_an_archive_that_cannot_be_read_is_a_failure(cli, tmp_path):
    (tmp_path / "empty").touch()
    result = cli("replay", tmp_path / "empty", "--to", f"127.0.0.1:{spare_port()}")
    assert result.returncode == 1
    assert "no article could be read" in result.stderr
