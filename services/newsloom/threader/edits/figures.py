"""Keeping a thread's running figures right as an edit moves articles out of it or into it."""

from collections.abc import Iterable

from newsloom.contracts.updates_pb2 import Placement, ThreadState
from newsloom.domain.breaking import breaking_now
from newsloom.threader.stored_stats import PrivateStats


def reports(places: Iterable[Placement]) -> int:
    return sum(not place.copy_of for place in places)


def absorb(survivor: ThreadState, absorbed: ThreadState) -> None:
    survivor.reports += absorbed.reports
    if absorbed.latest_ms > survivor.latest_ms:
        survivor.latest_ms, survivor.breaking = absorbed.latest_ms, absorbed.breaking
        own, later = PrivateStats.of(survivor), PrivateStats.of(absorbed)
        survivor.tally = own._replace(burst=later.burst, baseline=later.baseline).packed()


def advance(thread: ThreadState, places: Iterable[Placement]) -> None:
    """To the latest of these articles' times. An old burst must not count as a new one."""
    latest = max((place.published_ms for place in places), default=thread.latest_ms)
    if latest > thread.latest_ms:
        faded, stats = breaking_now(1, thread.latest_ms, latest), PrivateStats.of(thread)
        thread.latest_ms, thread.breaking = latest, thread.breaking * faded
        thread.tally = stats._replace(burst=stats.burst * faded).packed()


def forget_title(thread: ThreadState) -> None:
    """Its next report has it choose another headline."""
    thread.title_key = ""
    thread.tally = PrivateStats.of(thread)._replace(title=0, next_review=0).packed()
