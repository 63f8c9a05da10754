"""The digest of a channel's history, by which a sequence number that is used again is known."""

from collections.abc import Sequence

import xxhash

from newsloom.contracts.updates_pb2 import LogEntry


def history_after(history: int, entries: Sequence[LogEntry]) -> int:
    """The words count, since two corrections of one article may differ in nothing else."""
    update, digest = entries[-1].update, xxhash.xxh3_64(seed=history)
    offset, update.input_offset = update.input_offset, 0  # it depends on the transport
    digest.update(update.SerializeToString())
    update.input_offset = offset
    for entry in entries[:-1]:
        article = entry.article.article
        said = entry.name.title, article.title, article.body, article.url, article.source
        digest.update("\0".join((*said, article.author, article.image_url)).encode())
    return digest.intdigest()
