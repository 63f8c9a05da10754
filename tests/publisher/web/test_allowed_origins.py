import pytest
from pydantic import ValidationError

from newsloom.publisher.settings import PublisherSettings
from tests.publisher.wire import serving

MAIN = "/v1/channels/main"
SITE = "https://www.example.org"
FROM_SITE = {"Origin": SITE, "Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "empty"}
ALLOW = "access-control-allow-origin"


def test_no_origin_is_allowed_by_default(served):
    answer = served.http.get(f"{MAIN}/threads", headers=FROM_SITE)
    assert (answer.status_code, answer.headers.get(ALLOW)) == (403, None)


def test_an_allowed_origin_reads_the_news_and_nothing_else(news):
    settings = PublisherSettings(allowed_origins=["HTTPS://WWW.example.org:443/"])
    with serving(news, settings, token="editor-token") as served:

        def ask(method, path, **changes):
            headers = FROM_SITE | {"Authorization": "Bearer editor-token"} | changes
            answer = served.http.request(method, path, headers=headers)
            assert "access-control-allow-credentials" not in answer.headers
            return answer.status_code, answer.headers.get(ALLOW)

        for path in "threads", "threads/1", "lookup?article=k1", "search?q=ferry", "updates":
            assert ask("GET", f"{MAIN}/{path}") == (200, SITE)
        assert ask("GET", "/channels/main/index.atom") == ask("GET", "/v1/channels") == (200, SITE)
        assert ask("GET", "/v1/search?q=ferry") == (200, SITE)
        assert ask("GET", f"{MAIN}/threads/99") == (404, SITE)
        assert ask("GET", f"{MAIN}/threads", Authorization="") == (401, SITE)
        for other in "http://www.example.org", f"{SITE}.example.net", f"{SITE}:8443", "null":
            assert ask("GET", f"{MAIN}/threads", Origin=other) == (403, None)
        for path in "/v1/feeds", "/metrics", "/v1/access", f"{MAIN}/commands", "/":
            assert ask("GET", path) == (403, None)
        for path in "commands", "articles", "match", "threads":
            assert ask("POST", f"{MAIN}/{path}") == (403, None)
        preflights = [
            ask("OPTIONS", f"{MAIN}/{path}", **{"Access-Control-Request-Method": method})[0]
            for method, path in (("GET", "threads"), ("POST", "threads"), ("POST", "commands"))
        ]
        assert preflights == [200, 400, 403]


@pytest.mark.parametrize(
    "origin", ["*", "null", "example.org", "https://*.example.org", f"{SITE}/news", "http://a:b"]
)
def test_what_is_no_origin_is_refused(origin):
    with pytest.raises(ValidationError, match="with no path or wildcard"):
        PublisherSettings(allowed_origins=[origin])
