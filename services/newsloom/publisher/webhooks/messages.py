"""What is posted: a CloudEvent or a CDF document, signed as Standard Webhooks."""

import base64
import hmac
from dataclasses import dataclass
from typing import Any

import orjson
import xxhash

from newsloom.contracts.publisher_pb2 import ListUpdatesResponse, Update
from newsloom.contracts.updates_pb2 import ThreadUpdate
from newsloom.publisher.archive.history import History
from newsloom.publisher.documents.feed import Feed, Links, index_changes
from newsloom.publisher.documents.xml import cdf
from newsloom.publisher.proto_json import as_plain
from newsloom.publisher.syndication import RESET


@dataclass(frozen=True)
class Delivery:
    id: str  # the same on every try
    content_type: str
    body: bytes

    def headers(self, key: bytes, now: float) -> dict[str, str]:
        if not key:
            return {"content-type": self.content_type, "webhook-id": self.id}
        signed = f"{self.id}.{int(now)}.".encode() + self.body
        signature = base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
        return {
            "content-type": self.content_type,
            "webhook-id": self.id,
            "webhook-timestamp": str(int(now)),
            "webhook-signature": f"v1,{signature}",
        }


def of_update(format: str, links: Links, update: Update, after: int) -> Delivery:
    name = delivery_id(links, "update", update.history)
    if format == "cdf":
        page = ListUpdatesResponse(
            updates=[update], sequence=update.sequence, history=update.history
        )
        return Delivery(name, "application/xml", cdf(index_changes(links, page, after)))
    kind = ThreadUpdate.Kind.Name(update.kind).removeprefix("KIND_").lower().replace("_", ".")
    return cloud_event(name, links.urn(), kind, update.sequence, as_plain(update))


def of_reset(format: str, links: Links, page: ListUpdatesResponse) -> Delivery:
    """The receiver's place was forgotten or lost, so it needs a fresh snapshot."""
    name, sequence = delivery_id(links, "reset", page.history), page.sequence
    if format == "cdf":
        feed = Feed(links, 0, f"Newsloom: {links.channel}", "", sequence, [], [RESET], page.history)
        return Delivery(name, "application/xml", cdf(feed))
    return cloud_event(
        name, links.urn(), "reset", sequence, {"sequence": sequence, "history": page.history}
    )


def delivery_id(links: Links, what: str, history: str) -> str:
    """The same on every publisher, but not for a number that is used again after a restore."""
    sequence, digest = History.parse(history)
    # A channel's name may hold a full stop, which separates the parts of what is signed.
    return f"{what}_{xxhash.xxh3_64_hexdigest(links.channel.encode(), digest)}_{sequence}"


def cloud_event(name: str, source: str, kind: str, sequence: int, data: Any) -> Delivery:
    event = {
        "specversion": "1.0",
        "id": name,
        "source": source,
        "type": f"newsloom.{kind}",
        "sequence": f"{sequence:020}",  # it is compared as text
        "datacontenttype": "application/json",
        "data": data,
    }
    return Delivery(name, "application/cloudevents+json", orjson.dumps(event))
