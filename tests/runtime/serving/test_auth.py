import pytest

from newsloom.domain.errors import UserError
from newsloom.runtime.errors import Forbidden, Unauthenticated
from newsloom.runtime.serving.auth import ServerSettings, authorize, bearer
from newsloom.runtime.settings.load import load


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "news.example"])
def test_an_address_that_others_can_reach_needs_a_token(host):
    with pytest.raises(UserError, match=r"set server\.token"):
        load(ServerSettings, "server", host=host)
    assert load(ServerSettings, "server", host=host, read_token="r").guarded


@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "localhost"])
def test_loopback_is_open_with_no_token(host):
    assert authorize(ServerSettings(host=host), None, edit=True) == ""


@pytest.mark.parametrize(
    "flags",
    [
        {"token": ""},
        {"token": "a b"},
        {"token": "t", "read_token": "t"},
        {"tokens": {"Ana": ""}},
        {"tokens": {" ": "t"}},
        {"tokens": {"Ana": "t"}, "read_token": "t"},
        {"tokens": {"Ana": "t", "Ben": "t"}},
    ],
)
def test_a_token_that_would_guard_nothing_is_refused(flags):
    with pytest.raises(UserError, match="token"):
        load(ServerSettings, "server", **flags)


@pytest.mark.parametrize("presented", [None, "", "wrong", "é"])
def test_a_wrong_token_reads_nothing(presented):
    with pytest.raises(Unauthenticated):
        authorize(ServerSettings(token="t", read_token="r"), presented, edit=False)


def test_a_token_gives_its_name(monkeypatch):
    monkeypatch.setenv("NEWSLOOM_SERVER_TOKENS", '{"Ana Ruiz": "a", "Ben": "b"}')
    settings = load(ServerSettings, "server", host="0.0.0.0", token="t")
    assert [authorize(settings, token, edit=True) for token in "abt"] == ["Ana Ruiz", "Ben", ""]


def test_with_a_read_token_alone_nobody_edits():
    with pytest.raises(Forbidden):
        authorize(ServerSettings(read_token="r"), "r", edit=True)


def test_only_the_bearer_scheme_carries_a_token():
    assert [bearer(h) for h in ("Bearer t", "bearer  t", "Basic t", None)] == ["t", "t", None, None]
