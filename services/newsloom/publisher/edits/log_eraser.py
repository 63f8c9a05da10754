"""Having the threader clear from the log the titles and articles that the archive has dropped.

The log would otherwise keep their words for ever, and a rebuilt replica would show a title again.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, repeat

import orjson
import xxhash

from newsloom.contracts.threader_pb2 import EditRequest
from newsloom.contracts.updates_pb2 import EditorCommand
from newsloom.publisher.archive import Archive
from newsloom.publisher.peers import Peers
from newsloom.runtime.serving.grpc_client import refusals

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5
EXPIRY_SECONDS = 60  # each clearing is an update, and has Redis rewrite its files
EXPIRED_AT_ONCE = 5_000
RETRY_SECONDS = 5
RESEND_SECONDS = 600  # a command that was taken is lost only if it expires unread

_EXPIRED = """SELECT rowid, key, sequence FROM expired
WHERE rowid > ? AND NOT EXISTS (SELECT 1 FROM articles WHERE articles.key = expired.key)
ORDER BY rowid LIMIT ?"""


def due(archive: Archive) -> list[EditorCommand]:
    """Every replica gives a command the same id, so the threader applies it once."""
    commands = []
    for head in archive.heads():
        with archive.read(head.channel) as snapshot:
            commands += [
                EditorCommand(
                    id=f"erase-title-{number}-{sequence}", channel=head.channel, erase_title=number
                )
                for number, sequence in snapshot.table("number, sequence", "dropped_titles")
            ]
    return commands


def expiries(archive: Archive) -> Iterator[EditorCommand]:
    """Replicas that are in step give these the same ids too."""
    for head in archive.heads():
        after = 0
        while True:
            with archive.read(head.channel) as snapshot:
                rows = list(snapshot.run(_EXPIRED, after, EXPIRED_AT_ONCE))
            if not rows:
                break
            after, keys = rows[-1][0], [key for _, key, _ in rows]
            digest = xxhash.xxh3_64_hexdigest(orjson.dumps([row[1:] for row in rows]))
            yield EditorCommand(
                id=f"expire-{digest}",
                channel=head.channel,
                known_sequence=snapshot.head.sequence,
                expire=EditorCommand.ExpireArticles(keys=keys),
            )


def keep_erasing_titles(archive: Archive, peers: Peers, stop: threading.Event) -> None:
    _keep_sending(partial(due, archive), POLL_SECONDS, peers, stop)


def keep_erasing_expired(archive: Archive, peers: Peers, stop: threading.Event) -> None:
    _keep_sending(partial(expiries, archive), EXPIRY_SECONDS, peers, stop)


def _keep_sending(
    commands: Callable[[], Iterable[EditorCommand]],
    pause: float,
    peers: Peers,
    stop: threading.Event,
) -> None:
    sent: dict[tuple[str, str], float] = {}
    pauses = chain([min(pause, RETRY_SECONDS)], repeat(pause))  # a short run must get to it too
    while not stop.wait(next(pauses)):
        now = time.monotonic()
        sent = {name: when for name, when in sent.items() if now - when < RESEND_SECONDS}
        try:
            for command in commands():
                if (command.channel, command.id) not in sent:
                    with refusals():
                        peers.threader.Edit(EditRequest(command=command))
                    sent[command.channel, command.id] = now
        except Exception as error:
            log.warning("cannot clear the log yet; trying again", extra={"cause": repr(error)})
            stop.wait(RETRY_SECONDS)
