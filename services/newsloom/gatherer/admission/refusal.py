"""Whether a version of a known article is taken, or is a repeat or out of date."""

from typing import TypeAlias

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.gatherer_pb2 import Receipt
from newsloom.contracts.identities_pb2 import Identity
from newsloom.gatherer.admission import embargo, likeness, versions
from newsloom.gatherer.admission.delivery import PUSHED

Outcome: TypeAlias = Receipt.Outcome.ValueType


def refusal(article: Article, new: Identity, old: Identity) -> Outcome | None:
    later, withdrawn = versions.order(new, old), versions.is_withdrawn(old)
    if versions.is_seen(new, old):
        is_old = later < 0 or new.version not in ("", old.version) or _is_stale(new, old)
        changes = _adds(article, new, old) if new.text == old.text else new.text in old.replaced
        meant_again = changes and not (is_old or withdrawn)
        return None if meant_again else Receipt.OUTCOME_DUPLICATE
    if later < 0:
        return None if embargo.was_missed(article, old, new.seen_ms) else Receipt.OUTCOME_OUTDATED
    if withdrawn:
        # With no text, the kill has overtaken the version that it was meant for.
        restores = old.state == Identity.STATE_WITHHELD and (later or old.text not in (0, new.text))
        return None if restores else Receipt.OUTCOME_OUTDATED
    changed = new.text != old.text or old.state == Identity.STATE_HELD or _adds(article, new, old)
    return None if changed else Receipt.OUTCOME_DUPLICATE


def passed_over(article: Article, new: Identity, old: Identity) -> Identity:
    """A refused version is recorded too, so that it stays refused whatever comes after it."""
    news = Identity(versions=new.versions, seen_ms=max(new.seen_ms, old.seen_ms))
    if new.text == old.text and versions.order(new, old) > 0:
        # The words are the same, but a version from in between must now count as older.
        news.version, news.revised_ms = new.version, new.revised_ms
    record = versions.noted(old, news)
    if not versions.is_withdrawn(old):
        return record
    if embargo.end_of(article) > embargo.end_of(old):
        embargo.note(record, article, new.seen_ms)
    news = Identity(usable=True, past_words=likeness.fingerprints(article) if new.text else ())
    if not old.text:
        news.text, news.published_ms = new.text, new.published_ms  # what the kill was for
    return versions.noted(record, news)


def _adds(article: Article, new: Identity, old: Identity) -> bool:
    """Whether the same words come with a longer embargo, or with another author or image."""
    longer = embargo.end_of(article) > max(new.seen_ms, embargo.end_of(old))
    return longer or old.credits not in (0, new.credits)


def _is_stale(new: Identity, old: Identity) -> bool:
    """Whether it comes from a feed or file that still holds what was corrected elsewhere."""
    origin, latest = new.origins[0], old.origins[-1] if old.origins else PUSHED
    return origin not in (PUSHED, latest) and (origin in old.origins or latest == PUSHED)
