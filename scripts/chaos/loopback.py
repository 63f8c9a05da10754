"""An HTTP server on this machine, for the cluster to call."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from scripts.local.process import spare_port

Headers = Mapping[str, str]
Answer = tuple[int, Headers, bytes]


class Loopback:
    """`answer` is given each request's path, headers in lower case, and body."""

    def __init__(self, answer: Callable[[str, Headers, bytes], Answer]) -> None:
        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def handle(self) -> None:
                with suppress(ConnectionError):  # callers are killed
                    super().handle()

            def do_GET(self) -> None:
                length = int(self.headers.get("content-length", 0))
                if len(sent := self.rfile.read(length)) < length:
                    raise ConnectionResetError
                lowered = {name.lower(): value for name, value in self.headers.items()}
                status, headers, body = answer(self.path, lowered, sent)
                self.send_response(status)
                for name, value in {**headers, "Content-Length": str(len(body))}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            def do_POST(self) -> None:
                self.do_GET()

            def log_message(self, *arguments: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", spare_port()), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
