"""What it costs to edit a wire's two largest threads, and to undo that."""

import json
import shutil
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from newsloom.contracts.publisher_pb2 import SendCommandRequest
from newsloom.contracts.updates_pb2 import ThreaderInput
from newsloom.publisher.archive import Archive
from newsloom.publisher.edits.commands import command_for
from newsloom.threader.channel import Channel
from newsloom.threader.profile import Profile


def show_edits(kept: Path, scratch: Path) -> None:
    """The threader's window is empty, so each command carries all that it needs."""
    with closing(Archive(Path(shutil.copytree(kept / "archive", scratch / "edited")))) as archive:
        with archive.read("main") as snapshot:
            sql = "SELECT id, articles FROM threads ORDER BY articles DESC LIMIT 2"
            (largest, size), (second, other_size) = snapshot.run(sql)
            key = snapshot.articles_where("thread = ?", largest)[size // 2].key
            meta = json.dumps({"sequence": snapshot.head.sequence, "clock_ms": snapshot.head.clock})
        channel = Channel("main", Profile.named(), {"meta": {b"channel": meta.encode()}})

        def cost(**fields: Any) -> str:
            started = time.thread_time()
            with archive.read("main") as snapshot:
                command = command_for(snapshot, SendCommandRequest(**fields))
            entries = channel.process([ThreaderInput(command=command)], [0]).entries
            archive.apply(entries)
            if rejection := entries[-1].update.rejection:
                raise SystemExit(rejection)
            return f"{(time.thread_time() - started) * 1e3:8.0f}{command.ByteSize() / 1e3:8.0f}"

        print(
            f"\nthreads of {size:,} and {other_size:,}: CPU ms and KB of an edit, and of its undo"
        )
        for name, fields in {
            "move": {"key": key, "to_thread": second},
            "merge": {"absorbed": largest, "survivor": second},
        }.items():
            print(f"{name:8}{cost(id=name, **{name: fields})}{cost(undo={'command': name})}")
