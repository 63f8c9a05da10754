"""Putting the stream's clock back after a machine whose own clock was fast has moved it on."""

from newsloom.contracts.articles_pb2 import PRECISION_RECEIPT, Article
from newsloom.domain.times import DAY_MS
from newsloom.threader.state.channel_state import ChannelState


def shows_fast(article: Article, clock_ms: int) -> bool:
    """Whether it was received long before that time, which a fast machine must then have let in.

    A slow machine takes every article as undated, so it shows nothing.
    """
    is_dated = article.precision != PRECISION_RECEIPT and article.received_ms > 0
    return is_dated and article.published_ms <= article.received_ms + DAY_MS < clock_ms


def corrected_clock(state: ChannelState, article: Article) -> int:
    """If the article shows it to be fast, the latest time that had come by its receipt."""
    if not shows_fast(article, state.clock):
        return state.clock
    times = (held.placement.published_ms for held in state.held.values())
    return max((time for time in times if time <= article.received_ms), default=0)
