"""The topics: their names, and how long each keeps a record."""

from dataclasses import dataclass
from typing import Self

from newsloom.runtime.settings.cluster import KafkaSettings

MAX_RECORD_BYTES = 32 << 20  # room for an editor's largest command, and its update
LEAST_RECORD_BYTES = 8 << 20  # room for any article, with its analysis


@dataclass(frozen=True)
class Topics:
    raw: str
    analyzed: str
    events: str
    ledger: str
    dead: str
    kills: str
    watches: str

    @classmethod
    def under(cls, prefix: str) -> Self:
        return cls(
            raw=f"{prefix}.articles.raw",
            analyzed=f"{prefix}.articles.analyzed",
            events=f"{prefix}.threads.events",
            ledger=f"{prefix}.gatherer.ledger",
            dead=f"{prefix}.dead.letters",
            kills=f"{prefix}.editors.kills",
            watches=f"{prefix}.publisher.watches",
        )


def segment_seconds(settings: KafkaSettings) -> float:
    """Kafka deletes and compacts only whole segments that are closed."""
    return settings.retention_hours * 3600 / 10


def configurations(topics: Topics, settings: KafkaSettings) -> dict[str, dict[str, str]]:
    """Each topic's settings, chosen so that killed text is gone within `retention_hours`."""
    segment_ms = round(segment_seconds(settings) * 1000)
    as_sent = {"compression.type": "producer"}  # a broker's own codec may be one that we lack
    common = as_sent | {"segment.ms": str(segment_ms), "max.message.bytes": str(MAX_RECORD_BYTES)}
    expiring = {"retention.ms": str(8 * segment_ms), "retention.bytes": "-1"}
    compacted = {
        "max.compaction.lag.ms": str(5 * segment_ms),
        # A reader that has seen a record must still find its tombstone after a long stop.
        "delete.retention.ms": str(10 * segment_ms),
    }
    return {
        topics.raw: common | expiring | {"cleanup.policy": "delete"},
        topics.analyzed: common | expiring | {"cleanup.policy": "delete"},
        topics.events: common | compacted | {"cleanup.policy": "compact"},
        topics.ledger: common | compacted | {"cleanup.policy": "compact"},
        topics.kills: as_sent | {"cleanup.policy": "compact"},  # it holds no words
        topics.watches: common | {"cleanup.policy": "compact"},  # nor does this
        topics.dead: common | expiring | {"cleanup.policy": "delete"},
    }
