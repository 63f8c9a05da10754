"""The versions of one article: which is the later, and what is remembered of each."""

from xxhash import xxh3_64_intdigest, xxh32_intdigest

from newsloom.contracts.articles_pb2 import STATUS_CANCELED, STATUS_WITHHELD, Article
from newsloom.contracts.identities_pb2 import Identity
from newsloom.domain.times import DAY_MS
from newsloom.domain.withdrawal import WITHDRAWALS
from newsloom.gatherer.admission.canonical_url import canonical
from newsloom.gatherer.admission.delivery import Delivery, by_number, text_hash

# A sender's clock may run this far ahead before its dates count as being in the future.
SKEW_MS = 300_000
STATES = {STATUS_WITHHELD: Identity.STATE_WITHHELD, STATUS_CANCELED: Identity.STATE_CANCELED}
_MINUTE_MS = 60_000
_REMEMBERED = 64


def describe(article: Article, delivery: Delivery, now_ms: int) -> Identity:
    """This version, still without its sketches, which most repeats never need."""
    killed = article.status in WITHDRAWALS
    text = 0 if killed else text_hash(article)
    marks = (
        text,
        article.status if killed else 0,
        article.version,
        article.revised_ms,
        article.published_ms,
        article.embargo_until_ms,
        article.embargo_open,
    )
    mark = xxh3_64_intdigest(repr(marks).encode(), article.embargo_lifted)
    link = xxh3_64_intdigest(canonical(article.url).encode()) if article.url else 0
    believable = now_ms + SKEW_MS
    new = Identity(
        seen_ms=now_ms,
        version=article.version,
        revised_ms=article.revised_ms if article.revised_ms <= believable else 0,
        published_ms=article.published_ms if article.published_ms <= believable else 0,
        text=text,
        source=0 if killed else xxh32_intdigest(article.source.encode()),
        link=link,
        credits=0 if killed else _credits(article),
        versions=[mark ^ link if killed else mark],
        origins=[delivery.origin],
    )
    if killed:
        # A kill's publication time may be its article's, and a date alone may mean any hour.
        new.killed_ms = time_of(new)
        if _is_a_day(new.killed_ms):
            new.killed_ms = min(new.killed_ms + DAY_MS, now_ms - now_ms % _MINUTE_MS)
            new.revised_ms = 0
        new.published_ms = 0
    return new


def time_of(version: Identity) -> int:
    return version.revised_ms or version.published_ms


def is_withdrawn(identity: Identity) -> bool:
    return identity.state in STATES.values()


def is_seen(new: Identity, old: Identity) -> bool:
    return new.versions[0] in old.versions


def postdates(old: Identity, kill: Article, new: Identity) -> bool:
    """Whether a version is dated after a kill, whose date is its own and not the article's."""
    is_own = kill.revised_ms or _by_time(kill.published_ms, old.published_ms)
    return bool(is_own) and 0 < new.killed_ms < time_of(old)


def order(new: Identity, old: Identity) -> int:
    """Positive if `new` says that it is the later version, negative if the earlier, else 0."""
    numbered = by_number(new.version, old.version)
    if not new.text:
        # In doubt a kill wins, so it is the earlier only if nothing says otherwise.
        timed = _by_time(new.revised_ms, time_of(old))
        return max(filter(None, (numbered, timed)), default=0)
    if numbered <= 0 and 0 < time_of(new) < old.killed_ms:
        return -1
    # Times come first, since some agencies' version numbers are hashes.
    return (
        _by_time(new.revised_ms, old.revised_ms)
        or numbered
        or _by_time(time_of(new), max(time_of(old), old.killed_ms))
    )


def merged(old: Identity, new: Identity) -> Identity:
    """The record once `new` is taken. Whatever that leaves unsaid stays as it was."""
    record = noted(old, new)
    if not new.text:
        record.killed_ms, record.link = max(new.killed_ms, old.killed_ms), old.link or new.link
        record.usable = True  # the next version says so to restore it, and not to lift an embargo
        del record.replaced[:]  # only a later version may bring withdrawn words back
        return record
    if order(new, old) < 0:
        record.versions[:] = new.versions  # taken for its embargo alone, so the later may return
    record.title_sketch, record.body_sketch = new.title_sketch, new.body_sketch
    record.title_words, record.words, record.body = new.title_words, new.words, new.body
    record.revised_ms, record.killed_ms, record.trimmed = new.revised_ms, 0, False
    if old.text not in (0, new.text):
        record.past_words[:] = _latest([*old.past_words, old.words or old.text, old.body])
        if old.state != Identity.STATE_WITHHELD:
            record.replaced[:] = _latest([*old.replaced, old.text])
    return record


def noted(old: Identity, news: Identity) -> Identity:
    record = Identity()
    record.CopyFrom(old)
    record.MergeFrom(news)
    for hashes in (record.versions, record.origins, record.past_words):
        hashes[:] = _latest(list(hashes))
    return record


def _credits(article: Article) -> int:
    """Never 0. A link's query is left out, since a signed one changes at every poll."""
    return xxh32_intdigest(f"{article.author}\n{article.image_url.partition('?')[0]}".encode()) | 1


def _latest(hashes: list[int]) -> list[int]:
    """Each once, at its last place."""
    return list(dict.fromkeys(filter(None, reversed(hashes))))[:_REMEMBERED][::-1]


def _by_time(ours: int, theirs: int) -> int:
    if not (ours and theirs):
        return 0
    if _is_a_day(ours) or _is_a_day(theirs):
        return ours // DAY_MS - theirs // DAY_MS
    return ours - theirs


def _is_a_day(time_ms: int) -> bool:
    """A date with no time is stored as its midnight in UTC."""
    return time_ms != 0 and time_ms % DAY_MS == 0
