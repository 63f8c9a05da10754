"""Freeing the engines of idle channels, each of which takes megabytes however little it holds."""

from collections import OrderedDict

from newsloom.runtime.gc_tuning import keep_zeros_free
from newsloom.threader.channel import Channel

ALWAYS_LOADED = 32
FEW = 8  # with more, engines may soon be freed, so the allocator is told before they are made


class LoadedChannels:
    """Not for two threads at once."""

    def __init__(self) -> None:
        self._turn = 0
        self._used: OrderedDict[str, tuple[Channel, int]] = OrderedDict()

    def use(self, channel: Channel) -> Channel:
        self._turn += 1
        self._used[channel.name] = channel, self._turn
        self._used.move_to_end(channel.name)
        if len(self._used) > FEW:
            keep_zeros_free()
        for name in list(self._used)[:-ALWAYS_LOADED]:
            idle, turn = self._used[name]
            # Loading costs by the article, so a full window must be idle for longer.
            if self._turn - turn > idle.window_size:
                idle.unload()
                del self._used[name]
        return channel
