"""Having the threader clear from the log each title that the archive has dropped.

The log would otherwise keep it for ever, and a rebuilt replica would show it again.
"""

import logging
import threading
import time

from newsloom.contracts.threader_pb2 import EditRequest
from newsloom.contracts.updates_pb2 import EditorCommand
from newsloom.publisher.archive import Archive
from newsloom.publisher.peers import Peers
from newsloom.runtime.serving.grpc_client import refusals

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5
RETRY_SECONDS = 5
RESEND_SECONDS = 600  # a command that was taken is lost only if it expires unread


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


def keep_erasing_titles(archive: Archive, peers: Peers, stop: threading.Event) -> None:
    sent: dict[tuple[str, str], float] = {}
    while not stop.wait(POLL_SECONDS):
        now = time.monotonic()
        sent = {name: when for name, when in sent.items() if now - when < RESEND_SECONDS}
        try:
            for command in due(archive):
                if (command.channel, command.id) not in sent:
                    with refusals():
                        peers.threader.Edit(EditRequest(command=command))
                    sent[command.channel, command.id] = now
        except Exception as error:
            log.warning("cannot erase a title yet; trying again", extra={"cause": repr(error)})
            stop.wait(RETRY_SECONDS)
