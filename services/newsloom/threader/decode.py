"""Decoding a partition's records into each channel's inputs, and finding those that fail."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from google.protobuf.message import DecodeError

from newsloom.contracts.updates_pb2 import ThreaderInput, ThreaderInputs
from newsloom.runtime.kafka.consumer import Message
from newsloom.runtime.kafka.dead_letters import DeadLetter, fault, letter
from newsloom.threader.channel import Channel, Step
from newsloom.threader.inputs import check

STAGE = "threader"


class Item(NamedTuple):
    message: Message
    place: int
    input: ThreaderInput

    @property
    def channel(self) -> str:
        if self.input.HasField("command"):
            return self.input.command.channel
        return self.input.analyzed.article.channel

    def refused(self, cause: str) -> DeadLetter:
        """Keyed by its channel, so that a retry goes to the right partition."""
        alone = ThreaderInputs(inputs=[self.input]).SerializeToString()
        message = self.message._replace(key=self.channel.encode())
        return letter(STAGE, message, cause, self.place, alone)


def by_channel(
    messages: Sequence[Message], belongs: Callable[[str], bool]
) -> tuple[dict[str, list[Item]], list[DeadLetter]]:
    channels = defaultdict(list)
    letters = []
    for message in messages:
        try:
            inputs = list(ThreaderInputs.FromString(message.value or b"").inputs)
        except DecodeError:
            inputs = []
        if not inputs:
            letters.append(letter(STAGE, message, "the record holds no newsloom.v1.ThreaderInputs"))
        for place, each in enumerate(inputs):
            item = Item(message, place, each)
            try:
                check(each)
            except ValueError as error:
                letters.append(item.refused(str(error)))
            else:
                channels[item.channel].append(item)
    for name in [name for name in channels if not belongs(name)]:
        # Threaded here too, the channel would have two updates for each number.
        letters += [
            item.refused("its channel has another partition") for item in channels.pop(name)
        ]
    return channels, letters


def thread(channel: Channel, items: Sequence[Item]) -> Step:
    return channel.process([item.input for item in items], [item.message.offset for item in items])


def first_failure(channel: Channel, items: Sequence[Item]) -> tuple[int, DeadLetter] | None:
    """The first item that makes the channel raise. The channel is of no use afterwards."""
    for at, item in enumerate(items):
        try:
            thread(channel, [item])
        except (MemoryError, OSError):
            raise  # the machine's fault, not the input's
        except Exception as error:
            return at, item.refused(fault(error))
    return None
