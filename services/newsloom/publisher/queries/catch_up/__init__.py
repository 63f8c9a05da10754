"""What a reader has missed, in one thread or across a channel."""

from newsloom.publisher.queries.catch_up.channel import in_channel
from newsloom.publisher.queries.catch_up.thread import in_thread

__all__ = ["in_channel", "in_thread"]
