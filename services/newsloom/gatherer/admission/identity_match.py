"""Finding which known article, if any, an arrival is.

Where the evidence is weak it is a new article, since a version overwrites and a copy loses
nothing. But in doubt it belongs to an article that is killed or held, so that nothing leaks.
"""

import re
from dataclasses import dataclass, field

from xxhash import xxh3_128_hexdigest

from newsloom.contracts.articles_pb2 import Article
from newsloom.contracts.identities_pb2 import Identity
from newsloom.domain.times import DAY_MS
from newsloom.domain.withdrawal import WITHDRAWALS
from newsloom.gatherer.admission import likeness, versions
from newsloom.gatherer.admission.canonical_url import canonical, is_front_page, names_one_story
from newsloom.gatherer.admission.delivery import Delivery, by_number
from newsloom.gatherer.admission.known_articles import Identities, hashes_of
from newsloom.gatherer.admission.namesakes import LISTED

Known = tuple[str, Identity]

# After this long, other text under an id is another article, even if the sender vouches for ids.
REUSE_MS = 7 * DAY_MS
# A live blog changes all its words within this time, and a daily feature after it.
SESSION_MS = DAY_MS // 3
_LIVE = re.compile(
    r"[/-](live|live-?blog|live-?ticker|en-direct|directo|diretta)([/?#.-]|$)"
    r"|\b(live|live ?(updates|blog|ticker)|en direct|directo|diretta) ?(:|\||[-–—] )",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Match:
    key: str
    old: Identity | None = None
    # Other names that lead to this article from now on.
    aliases: list[str] = field(default_factory=list)
    # For a new article under a name that is taken: the key of the one that took it.
    named_after: str = ""


def key_of(feed: str, name: str) -> str:
    return xxh3_128_hexdigest(f"{feed}\0{name}".encode())[:24]


def link_key(feed: str, article: Article) -> str:
    return key_of(feed, f"\0at {canonical(article.url)}")


def pointers(feed: str, article: Article, new: Identity, delivery: Delivery) -> list[str]:
    """The keys by which an item with an unknown id may find this article: alias, link, words."""
    keys = [key_of(feed, alias) for alias in article.aliases]
    if article.url and (new.text or names_one_story(article.url) or not article.id):
        keys.append(link_key(feed, article))
    if new.text and delivery.is_listing and (new.published_ms or new.body):
        telling = len(article.body) >= likeness.SHORTEST_TELLING_BODY
        words = new.body if telling else new.words
        keys.append(key_of(feed, f"\0said {new.source}\0{new.published_ms}\0{words}"))
    return keys


def find(known: Identities, feed: str, article: Article, new: Identity, among: Delivery) -> Match:
    """For a version. `kills.targets` is for a kill."""
    name = _name(article, new.text, among)
    key = key_of(feed, name)
    named = known.resolve(key)
    if named is None:
        likeness.add_sketches(new, article)
        for pointer in pointers(feed, article, new, among):
            found = known.resolve(pointer)
            if found and _has_new_id(article, new, found[1], among):
                return Match(*found, [key, pointer])
        return Match(key)
    first_key, first = named
    aliases = [] if first_key == key else [key]
    if new.text == first.text or versions.is_seen(new, first):
        return Match(first_key, first, aliases)
    # A namesake is keyed by its first text, and each later text is another name for it.
    by_text = key_of(feed, f"{name}\0{new.text}")
    if exact := known.resolve(by_text):
        return Match(*exact, [] if exact[0] == by_text else [by_text])
    likeness.add_sketches(new, article)
    namesakes = [found for other in first.namesakes if (found := known.resolve(other))]
    if found := _continued(article, new, [*namesakes, named], among):
        return Match(*found, aliases if found[0] == first_key else [by_text])
    return Match(by_text, named_after=first_key)


def named_by_kill(
    known: Identities, feed: str, kill: Article, new: Identity, among: Delivery
) -> tuple[str, Known | None]:
    """The key of the kill's own name, and the first article that its name or link leads to."""
    key = key_of(feed, _name(kill, 0, among))
    leads = (known.resolve(each) for each in (key, *pointers(feed, kill, new, among)))
    return key, next(filter(None, leads), None)


def comes_later(
    known: Identities, feed: str, target: Known, article: Article, among: Delivery
) -> bool:
    """Whether the target's present version follows `article` in its batch."""
    key, identity = target
    for later in among.batch.later_with(identity.text, article):
        name = _name(later, identity.text, among)
        leads = (known.resolve(key_of(feed, each)) for each in (name, f"{name}\0{identity.text}"))
        if later.status not in WITHDRAWALS and (
            name == _name(article, 0, among) or any(each[0] == key for each in leads if each)
        ):
            return True
    return False


def barred_twin(known: Identities, article: Article, new: Identity, match: Match) -> Known | None:
    """Another article, killed or else held, whose words this one repeats."""
    own = hashes_of(match.old) if match.old else set()
    for hashed, key in known.barred_like(article):
        if hashed in own or not (twin := known.get(key)):
            continue
        if hashed == likeness.add_sketches(new, article).body:
            repeats = likeness.is_retitled(article, new, twin)
        else:  # a headline alone may come round again
            repeats = bool(new.body) or _apart(new, twin) <= REUSE_MS
        if repeats:
            return key, twin
    return None


def copies_out(known: Identities, article: Article, new: Identity, match: Match) -> list[Known]:
    """The other articles that are out with this one's words, latest first."""
    telling = len(article.body.encode()) >= likeness.SHORTEST_TELLING_BODY
    copies = [
        (key, copy)
        for key, copy in known.out_like(likeness.add_sketches(new, article))
        if key != match.key
        and (telling or _apart(new, copy) < SESSION_MS)  # a standing item may come every day
        and _has_words(article, new, copy)
    ]
    return sorted(copies, key=lambda each: (each[1].seen_ms, each[0]), reverse=True)


def add_namesake(known: Identities, match: Match, identity: Identity) -> None:
    if first := known.get(match.named_after):
        keys = [match.key, *first.namesakes]
        # The newest carries what the first has no room for, so that a kill can reach them all.
        first.namesakes[:], identity.namesakes[:] = keys[:LISTED], keys[LISTED:]
        known.put(match.named_after, first)
        known.join(match.key, match.named_after)


def _name(article: Article, text: int, among: Delivery) -> str:
    if article.id or article.url:
        return canonical(article.id or article.url)
    if among.is_listing:
        return f"\0titled {article.title or text}"
    # A wire may send the same words twice, and means both.
    return f"\0sent {article.source}\0{article.published_ms}\0{text}"


def _continued(
    article: Article, new: Identity, holders: list[Known], among: Delivery
) -> Known | None:
    """Of the articles with this name, latest first, the one that other text is a version of."""
    current = [each for each in holders if not _is_reused(article, new, each[1], among)]
    for key, old in current:
        if _is_version(article, new, old, among, shared=len(current) > 1):
            return key, old
    latest = holders[0][1]
    another = latest.text in among.listed and not vouches(article, new, latest, among)
    return holders[0] if all(old.state for _, old in holders) and not another else None


def vouches(article: Article, new: Identity, old: Identity, among: Delivery) -> bool:
    """Whether the sender stands by one id being one article."""
    pushed = among.pushed and not among.is_listing
    return bool(article.id and (pushed or among.is_managed or new.version or old.version))


def _is_reused(article: Article, new: Identity, old: Identity, among: Delivery) -> bool:
    if vouches(article, new, old, among):
        relabelled = new.version not in ("", old.version)
        follows = relabelled and by_number(new.version, old.version) >= 0
        if follows or not (new.published_ms and old.published_ms):
            return False
    return _apart(new, old) > REUSE_MS and not likeness.nearly_the_same(new, old)


def _is_version(
    article: Article, new: Identity, old: Identity, among: Delivery, shared: bool
) -> bool:
    if not old.text or vouches(article, new, old, among):
        return True
    if old.text in among.listed:
        return False
    if _apart(new, old) >= SESSION_MS and not likeness.related(new, old):
        return False
    name = article.id or article.url
    if shared or is_front_page(name):
        return _is_edit(article, new, old)
    if not article.id and not among.is_listing:
        return _is_edit(article, new, old) or new.title_sketch == old.title_sketch != b""
    same_moment = new.published_ms == old.published_ms != 0 and not article.precision
    if new.link and old.link:
        # A live blog keeps its id and link while all its words change.
        return (
            new.link == old.link
            or likeness.nearly_the_same(new, old)
            or (same_moment and likeness.akin(new, old))
        )
    return same_moment or new.revised_ms > old.revised_ms > 0 or likeness.akin(new, old)


def _has_new_id(article: Article, new: Identity, old: Identity, among: Delivery) -> bool:
    """Whether this is `old` again, which had its link, or its time and body."""
    if not old.text:
        return not is_front_page(article.url)  # a kill that named only the link came first
    if new.source != old.source:
        return False
    same_link = new.link == old.link != 0
    beside_it = among.listed[old.text] > (new.text == old.text)
    if _has_words(article, new, old):
        return same_link or not beside_it
    is_live = among.is_listing and (_LIVE.search(article.url) or _LIVE.search(article.title))
    live_blog = is_live and _apart(new, old) < SESSION_MS and not is_front_page(article.url)
    return same_link and not beside_it and bool(live_blog or _is_edit(article, new, old))


def _has_words(article: Article, new: Identity, old: Identity) -> bool:
    """Whether it has `old`'s words, or its body under another headline that fits."""
    if new.text == old.text or new.words == old.words != 0:
        return True
    return likeness.same_body(new, old) and likeness.is_retitled(article, new, old)


def _is_edit(article: Article, new: Identity, old: Identity) -> bool:
    """Judged by the words, for an id or a link that many articles may share."""
    if new.link == old.link and names_one_story(article.url):
        return likeness.nearly_the_same(new, old) or bool(old.state and likeness.related(new, old))
    if _has_words(article, new, old):
        return True
    if not likeness.nearly_the_same(new, old) or likeness.swaps_subject(article, new, old):
        return False
    if old.state:
        return _apart(new, old) <= DAY_MS
    return new.published_ms == old.published_ms and not is_front_page(article.url)


def _apart(new: Identity, old: Identity) -> int:
    """By their dates if both have one, and else by when they were seen."""
    if new.published_ms and old.published_ms:
        return abs(new.published_ms - old.published_ms)
    return abs(new.seen_ms - old.seen_ms)
