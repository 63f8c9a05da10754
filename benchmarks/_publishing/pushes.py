"""How quickly webhooks are delivered and a static folder is written."""

import base64
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks._publishing.archive import threaded_start
from newsloom.publisher.archive import Archive
from newsloom.publisher.documents.feed import Links
from newsloom.publisher.export import ChannelExport
from newsloom.publisher.settings import Webhook
from newsloom.publisher.webhooks.cursors import SqliteCursors
from newsloom.publisher.webhooks.sender import Sender

UPDATES = 1_000


def show_pushes(wire: Path, scratch: Path) -> None:
    received, stop = threading.Semaphore(0), threading.Event()

    class Receiver(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["content-length"]))
            self.wfile.write(b"HTTP/1.1 204 No Content\r\n\r\n")
            received.release()

    with (
        closing(Archive(scratch / "pushing")) as archive,
        closing(SqliteCursors(scratch / "cursors")) as cursors,
        ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}/"
        hook = Webhook(name="bench", url=base, secret=base64.b64encode(bytes(32)).decode())
        sending = threading.Thread(target=Sender(hook, archive, cursors, base).run, args=(stop,))
        archive.apply(threaded_start(wire, UPDATES))
        head, started = archive.head("main"), time.perf_counter()
        sending.start()
        delivered = sum(received.acquire(timeout=30) for _ in range(head.sequence))
        print(f"\none webhook: {delivered / (time.perf_counter() - started):,.0f} updates a second")
        stop.set()
        archive.wake()
        sending.join()
        server.shutdown()
        export = ChannelExport(archive, scratch / "site", Links(base, "main"))
        started = time.perf_counter()
        while export.advance():
            pass
        print(
            f"static export: {head.threads / (time.perf_counter() - started):,.0f} threads a second"
        )
