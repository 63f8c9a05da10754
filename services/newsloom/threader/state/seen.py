"""The keys and commands that a channel has lately seen, so that a repeat is dropped."""

import struct
from collections import OrderedDict
from typing import NamedTuple

# Far more than any stage has in flight, which is all that can be delivered again.
CAPACITY = 200_000
LISTED, WITHHELD, KILLED = 0, 1, 2
PACKED = struct.Struct("<QQIB")
_COMMAND = "command "


class Seen(NamedTuple):
    sequence: int
    added_sequence: int = 0  # for a merged thread, its survivor; 0 once it is revived
    revision: int = 0
    status: int = LISTED


def command_name(command_id: str) -> str:
    return _COMMAND + command_id


def thread_name(thread: int) -> str:
    return f"thread {thread}"


def edit_name(thread: int) -> str:
    return f"edit of {thread}"


class SeenKeys:
    """Articles by key, commands, and merged and edited threads. The oldest are forgotten."""

    def __init__(self, table: dict[bytes, bytes]) -> None:
        rows = [(name.decode(), packed) for name, packed in table.items()]
        rows.sort(key=lambda row: (PACKED.unpack(row[1])[0], row[0]))
        self._rows = OrderedDict(rows)
        self._changes: dict[bytes, bytes | None] = {}

    def get(self, name: str) -> Seen | None:
        packed = self._rows.get(name)
        return None if packed is None else Seen(*PACKED.unpack(packed))

    def survivor(self, thread: int) -> int:
        while (merged := self.get(thread_name(thread))) and merged.added_sequence:
            thread = merged.added_sequence
        return thread

    def record(self, rows: dict[str, Seen]) -> None:
        """One update's rows, in the order that loading gives them."""
        for name in sorted(rows):
            self._rows[name] = self._changes[name.encode()] = PACKED.pack(*rows[name])
            self._rows.move_to_end(name)
        while len(self._rows) > CAPACITY:
            self._changes[self._rows.popitem(last=False)[0].encode()] = None

    def forget_listed(self) -> None:
        """Articles that are listed, and threads. Withdrawals and commands are still known."""
        for name, packed in list(self._rows.items()):
            if Seen(*PACKED.unpack(packed)).status == LISTED and not name.startswith(_COMMAND):
                del self._rows[name]
                self._changes[name.encode()] = None

    def take_changes(self) -> dict[bytes, bytes | None]:
        changes, self._changes = self._changes, {}
        return changes
