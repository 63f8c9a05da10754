"""An editor, who reshapes threads, undoes edits and kills articles that the wire then resends."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import grpc

from newsloom.contracts import publisher_pb2 as api
from newsloom.contracts.publisher_pb2_grpc import PublisherServiceStub
from scripts.chaos.sender import Answer, Newsroom, connect
from scripts.chaos.wire import FEEDS, Item

UNDO_SHARE = 0.3
PAUSE_SECONDS = 0.8


class Editor:
    def __init__(self, seed: int, publishers: Sequence[str], newsroom: Newsroom) -> None:
        self._rng, self._newsroom = random.Random(seed), newsroom
        self._publishers = [PublisherServiceStub(connect(address)) for address in publishers]
        self.has_undone = False

    def keep_killing(self) -> None:
        newsroom = self._newsroom
        while not newsroom.wire_done.is_set() or newsroom.to_spike:
            if newsroom.to_spike:
                item = newsroom.to_spike.popleft()
                self._spike(item, f"kill-{item.id}")
                self._resend(item)
            newsroom.pause(0.1)

    def keep_shaping(self) -> None:
        number = 0
        while not self._newsroom.wire_done.is_set():
            number += 1
            channel = self._rng.choice(list(FEEDS.values()))
            self._shape(api.SendCommandRequest(channel=channel, id=f"shape-{number}"))
            self._newsroom.pause(PAUSE_SECONDS)

    def _spike(self, item: Item, name: str) -> None:
        """First gives its thread its headline as a title, which the kill must take away."""
        channel = FEEDS[item.feed]
        lookup = api.LookupRequest(channel=channel, article=item.id)
        while (
            not (seen := self._ask(lambda stub: stub.Lookup(lookup, timeout=8))) or not seen.found
        ):
            self._newsroom.pause(0.2)
        article = seen.found[0].article
        rename = {"thread": article.thread, "title": article.title}
        self._command(api.SendCommandRequest(channel=channel, id=f"title-{name}", rename=rename))
        kill = api.SendCommandRequest(channel=channel, id=name, kill={"key": article.key})
        asking = api.GetCommandRequest(channel=channel, id=name)
        # A publisher refuses it before it has the article, and after an attempt that had worked.
        while not any(
            answer and answer.outcome.sequence
            for answer in (
                self._ask(lambda stub: stub.SendCommand(kill, timeout=15)),
                self._ask(lambda stub: stub.GetCommand(asking, timeout=8)),
            )
        ):
            self._newsroom.pause(0.2)
        self._newsroom.write({"command": name, "channel": channel})

    def _resend(self, item: Item) -> None:
        """A sender knows nothing of the kill. It repeats, revises, or files under a new id."""
        again = replace(item, fate="resent")
        revised = replace(again, version=2, body=f"{item.body} More follows.")
        for each in self._rng.sample([again, revised, replace(again, id=f"{item.id}-again")], 3):
            self._newsroom.push([each])

    def _shape(self, command: api.SendCommandRequest) -> None:
        rng = self._rng
        if rng.random() < UNDO_SHARE and self._undo(command):
            return
        listing = api.ListThreadsRequest(channel=command.channel, min_reports=3, limit=30)
        listed = self._ask(lambda stub: stub.ListThreads(listing, timeout=8))
        if listed is None or len(listed.threads) < 2:
            return
        one, other = (thread.id for thread in rng.sample(list(listed.threads), 2))
        asking = api.GetThreadRequest(channel=command.channel, thread=one)
        if (thread := self._ask(lambda stub: stub.GetThread(asking, timeout=8))) is None:
            return
        key = thread.articles[-1].key
        actions: list[dict[str, Any]] = [
            {"merge": {"absorbed": one, "survivor": other}},
            {"split": {"thread": one, "keys": [key]}},
            {"move": {"key": key, "to_thread": other}},
            {"rename": {"thread": one, "title": f"Desk title {command.id.replace('-', '')}"}},
            {"mute": {"thread": one, "muted": True}},
        ]
        command.MergeFrom(api.SendCommandRequest(**rng.choice(actions)))
        self._command(command)

    def _undo(self, command: api.SendCommandRequest) -> bool:
        """Any edit that can be undone, and not only the latest. False if there is none."""
        asking = api.ListCommandsRequest(channel=command.channel)
        history = self._ask(lambda stub: stub.ListCommands(asking, timeout=8))
        undoable = [each.id for each in history.commands if not each.obstacle] if history else []
        if undoable:
            command.undo.command = self._rng.choice(undoable)
            self.has_undone |= self._command(command)
        return bool(undoable)

    def _command(self, command: api.SendCommandRequest) -> bool:
        """Whether it is known to have been applied."""
        if (answer := self._ask(lambda stub: stub.SendCommand(command, timeout=15))) is None:
            return False
        self._newsroom.write({"command": command.id, "channel": command.channel})
        return bool(answer.outcome.state == api.CommandOutcome.STATE_APPLIED)

    def _ask(self, call: Callable[[Any], Answer]) -> Answer | None:
        """None if the thread or article has gone meanwhile, or has yet to come."""
        try:
            return self._newsroom.insist(self._publishers, call)
        except grpc.RpcError as error:
            if error.code() in (grpc.StatusCode.NOT_FOUND, grpc.StatusCode.INVALID_ARGUMENT):
                return None
            raise
