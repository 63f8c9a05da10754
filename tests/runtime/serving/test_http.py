import os
import ssl
import subprocess
import threading

import httpx
import pytest
from starlette.responses import PlainTextResponse

from newsloom.domain.errors import UserError
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.serving.health import serve_health, starting
from newsloom.runtime.serving.http import serve_http
from scripts.local.process import spare_port
from tests.support import NEWSLOOM


def get(port, path, **headers):
    return httpx.get(f"http://127.0.0.1:{port}{path}", headers=headers, trust_env=False, timeout=60)


def test_probes_need_no_token_and_metrics_do():
    ready = threading.Event()
    with serve_health(ServerSettings(port=0, read_token="r"), ready.is_set) as port:
        assert [get(port, p).status_code for p in ("/livez", "/healthz", "/")] == [200, 503, 404]
        ready.set()
        assert get(port, "/healthz").status_code == 200
        assert get(port, "/metrics").status_code == 401
        assert "newsloom_latency_seconds" in get(port, "/metrics", authorization="Bearer r").text


def test_a_taken_port_is_named():
    with (
        serve_health(ServerSettings(port=0), lambda: True) as port,
        pytest.raises(UserError, match=f"127.0.0.1:{port} is already in use"),
        serve_http(PlainTextResponse(""), ServerSettings(port=port)),
    ):
        pass


def test_an_application_is_served_over_tls(certificate):
    trust = ssl.create_default_context(cafile=certificate["tls_ca"])
    with serve_http(PlainTextResponse("hi"), ServerSettings(port=0, **certificate)) as port:
        answer = httpx.get(f"https://127.0.0.1:{port}", verify=trust, trust_env=False, timeout=60)
    assert answer.text == "hi"


def test_the_probes_answer_before_the_application_is_there():
    settings = ServerSettings(port=spare_port())
    with starting(settings) as http:
        paths = ("/livez", "/healthz", "/v1/channels")
        assert [get(settings.port, path).status_code for path in paths] == [200, 503, 503]
        with http(PlainTextResponse("hi"), settings) as port:
            assert get(port, "/v1/channels").text == "hi"


def test_a_service_is_alive_while_it_waits_for_kafka():
    port, servers = spare_port(), {"NEWSLOOM_KAFKA_SERVERS": f"127.0.0.1:{spare_port()}"}
    command = [*NEWSLOOM, "service", "gatherer", "--port", str(port)]
    with subprocess.Popen(command, env=os.environ | servers, stderr=subprocess.PIPE) as service:
        try:
            assert any(b'"waiting"' in line for line in service.stderr)
            assert [get(port, path).status_code for path in ("/livez", "/healthz")] == [200, 503]
        finally:
            service.kill()
