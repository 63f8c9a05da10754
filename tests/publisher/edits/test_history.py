import grpc
import pytest

from newsloom.client import Client
from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.updates_pb2 import Edit
from tests.publisher.wire import BANK, DAY_MS, START_MS, Wire, serving

COMMANDS = "/v1/channels/main/commands"


def bearing(token):
    return {"Authorization": f"Bearer {token}"}


def test_it_shows_who_made_each_edit_over_http_and_grpc_and_only_to_editors(news):
    with serving(news, tokens={"Ana": "a", "Ben": "b"}, read_token="r") as served:
        http, rename = served.http, {"id": "mine", "rename": {"thread": 4, "title": "Rates"}}
        http.post(COMMANDS, json=rename, headers=bearing("a")).raise_for_status()
        with Client(served.grpc_address, token="b") as ben:
            undo = ben.undo("mine")
            listed = ben.history().commands
        again = http.post(COMMANDS, json={"undo": {"command": "mine"}}, headers=bearing("a"))
        assert again.status_code == 409
        assert [(c.editor, c.action, c.title, c.undoes, c.undone_by) for c in listed] == [
            ("Ben", Edit.ACTION_UNDO, "Rates", "mine", ""),
            ("Ana", Edit.ACTION_RENAME, "Rates", "", undo.id),
        ]
        assert listed[0].made_ms >= listed[1].made_ms > START_MS
        plain = http.get(COMMANDS, headers=bearing("b")).json()["commands"]
        assert [command["editor"] for command in plain] == ["Ben", "Ana"]
        assert http.get(COMMANDS, headers=bearing("r")).status_code == 403
        with Client(served.grpc_address, token="r") as reader, pytest.raises(grpc.RpcError):
            reader.history()
        described = http.get("/openapi.json", headers=bearing("r")).json()
        assert described["paths"]["/v1/channels/{channel}/commands"].keys() == {"get", "post"}


def test_it_comes_in_pages_and_by_thread(news):
    for number in range(5):
        news.command(id=str(number), mute={"thread": (1, 4)[number % 2], "muted": True})
    request, pages = api.ListCommandsRequest(limit=2), []
    while not pages or request.page:
        page = news.publisher.list_commands(request)
        pages.append("".join(command.id for command in page.commands))
        request.page = page.next_page
    assert pages == ["43", "21", "0"]
    assert [command.id for command in news.history(thread=4)] == ["3", "1"]


def test_a_kill_takes_its_headline_out(news):
    news.command(move={"key": "k5", "to_thread": 1})
    assert news.history()[0].headline == BANK[1]
    news.command(kill={"key": "k5"})
    assert "governor" not in str(news.history())
    assert [(c.key, c.thread) for c in news.history()] == [("k5", 1)] * 2


def test_edits_expire_with_the_updates(tmp_path):
    wire = Wire(tmp_path, retention_days=2)
    wire.add(*BANK)
    rename = wire.command(rename={"thread": 1, "title": "Rates"})
    wire.add(*["Harvest festival begins"] * 64, published_ms=START_MS + 10 * DAY_MS)
    assert not wire.history()
    assert "not in the history" in wire.undo(rename).rejection
    wire.archive.close()
