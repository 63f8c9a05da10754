"""Which articles a kill withdraws. In doubt, it wins."""

from itertools import takewhile

from newsloom.contracts.articles_pb2 import STATUS_WITHHELD, Article
from newsloom.contracts.gatherer_pb2 import Receipt
from newsloom.contracts.identities_pb2 import Identity
from newsloom.gatherer.admission import identity_match, versions
from newsloom.gatherer.admission.delivery import Delivery
from newsloom.gatherer.admission.identity_match import Known, Match
from newsloom.gatherer.admission.known_articles import Identities
from newsloom.gatherer.admission.refusal import Outcome


def targets(
    known: Identities, feed: str, kill: Article, new: Identity, among: Delivery
) -> list[tuple[Match, Outcome | None]]:
    """The latest article that the kill names, with any reason to spare it, then others to withdraw.

    It names every article that has had its id, unless its link singles some out.
    """
    key, named = identity_match.named_by_kill(known, feed, kill, new, among)
    if named is None:
        return [(Match(key), None)]
    if named[0] != key and not known.resolve(key):
        known.name(key, named[0], new.seen_ms)
    group, state = known.namesakes(named), versions.STATES[kill.status]
    by_link = group.has(new.link) and not identity_match.vouches(kill, new, named[1], among)
    link = new.link if by_link else 0
    # A notice with no link covers the same one with a link, but not the other way round.
    again = any(group.has_had(link, mark) for mark in (new.versions[0], new.versions[0] ^ new.link))

    def is_later(target: Known, notice: Identity) -> bool:
        if kill.status == STATUS_WITHHELD and versions.order(notice, target[1]) < 0:
            return True
        return again and (
            identity_match.comes_later(known, feed, target, kill, among)
            or (not among.pushed and versions.postdates(target[1], kill, new))
        )

    latest = known.resolve(group.latest(link)) or named
    refused: Outcome | None = None
    if latest[1].state == Identity.STATE_CANCELED:
        refused = (
            Receipt.OUTCOME_OUTDATED
            if kill.status == STATUS_WITHHELD
            else Receipt.OUTCOME_DUPLICATE
        )
    elif is_later(latest, new) or (again and latest[1].state == state):
        refused = Receipt.OUTCOME_DUPLICATE if again else Receipt.OUTCOME_OUTDATED
    # Version numbers start again with each article, so the earlier ones go by time alone.
    unnumbered = Identity(revised_ms=new.revised_ms)
    others = (known.resolve(each) for each in group.short_of(link, state) if each != latest[0])
    earlier = takewhile(lambda each: not is_later(each, unnumbered), filter(None, others))
    return [(Match(*latest), refused), *((Match(*each), None) for each in earlier)]
