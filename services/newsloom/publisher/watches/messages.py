"""Alerts as an Atom feed, as CloudEvents and as chat messages."""

import re
from urllib.parse import quote

import orjson

from newsloom.contracts.watches_pb2 import Alert, ListAlertsResponse
from newsloom.publisher.documents.feed import Item, Note
from newsloom.publisher.documents.xml import atom_of
from newsloom.publisher.proto_json import as_plain
from newsloom.publisher.watches.store import Saved
from newsloom.publisher.webhooks.messages import Delivery, cloud_event

LONGEST_LINE = 300  # so that a message is within Discord's 2,000 characters, the lowest limit

_LABELS = {Alert.KIND_CORRECTION: "Correction: ", Alert.KIND_WITHDRAWAL: "Withdrawn: "}
_GAP = "\u200b"  # a space of no width
# Slack has no escape for its emphasis marks, so they give way to characters that look the same.
_LOOK_ALIKES = str.maketrans("*_~`|\\", "\u2217\u02cd\u223c\u02cb\u2223\u2216")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# After these, a chat would make a mention, a link or an emoji of what follows.
_SIGILS = re.compile(r"[@#\]]|:(?=//|[\w+-]*[a-z][\w+-]*:)|(?<=www)\.", re.IGNORECASE)


def heading(alert: Alert) -> str:
    if alert.kind == Alert.KIND_WITHDRAWAL:
        return "Withdrawn: an article that this watch alerted. Do not use it."
    if not alert.HasField("article"):
        return "An article that is no longer published"
    return _LABELS.get(alert.kind, "") + (alert.article.title or alert.article.lead)


def details(alert: Alert) -> list[str]:
    """What is new, and what matched."""
    article = alert.article
    lines = [alert.news] if alert.news not in ("", article.title or article.lead) else []
    if alert.matched:
        lines.append(f"Matched: {', '.join(alert.matched)}")
    if article.differentia:
        lines.append(f"New: {', '.join(article.differentia)}")
    return lines


def as_atom(saved: Saved, page: ListAlertsResponse, base: str) -> bytes:
    name = saved.watch.name
    items = [_item(saved, alert) for alert in reversed(page.alerts)]
    address = f"{base}watches/{quote(name, safe='')}.atom"
    return atom_of(_urn(saved), f"Newsloom: {name}", saved.watch.query, address, [], items)


def as_cloud_event(saved: Saved, alert: Alert) -> Delivery:
    kind = f"alert.{_kind(alert)}"
    return cloud_event(_id(saved, alert), _urn(saved), kind, alert.sequence, as_plain(alert))


def as_chat_message(saved: Saved, alert: Alert) -> Delivery:
    """Only `text`, which is the one field that Slack and all its look-alikes take."""
    source = f" ({alert.article.source})" if alert.article.source else ""
    lines = [f"{alert.watch} · {heading(alert)}{source}", *details(alert)]
    text = "\n".join([*map(_inert, lines), alert.link.translate(_ENTITIES)])
    return Delivery(_id(saved, alert), "application/json", orjson.dumps({"text": text}))


def _inert(line: str) -> str:
    line = " ".join(line.split()).translate(_LOOK_ALIKES)
    line = _SIGILS.sub(rf"\g<0>{_GAP}", line)
    if re.match(r"\W|\d+[.)] ", line):  # it would begin a list or a quotation
        line = _GAP + line
    while len(escaped := line.translate(_ENTITIES)) > LONGEST_LINE:
        line = line[: min(len(line), LONGEST_LINE) - 2] + "…"
    return escaped


def _item(saved: Saved, alert: Alert) -> Item:
    notes: list[Note] = [("sequence", alert.sequence), ("kind", _kind(alert)), ("key", alert.key)]
    urn, link, abstract = f"{_urn(saved)}:{alert.sequence}", alert.link, " · ".join(details(alert))
    return Item(
        urn, link, link, heading(alert), abstract, alert.raised_ms, alert.article.source, notes
    )


def _kind(alert: Alert) -> str:
    return Alert.Kind.Name(alert.kind).removeprefix("KIND_").lower()


def _id(saved: Saved, alert: Alert) -> str:
    return f"alert_{saved.id:x}_{alert.sequence}"


def _urn(saved: Saved) -> str:
    return f"urn:newsloom:*:watch:{saved.id:x}"
