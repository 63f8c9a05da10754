"""Files and feed bodies to articles, in the formats that docs/formats.md lists."""

from newsloom.gatherer.formats.common.article_builder import Document, Subscription
from newsloom.gatherer.formats.common.errors import TooManyItems
from newsloom.gatherer.formats.common.options import Limits, ReadOptions
from newsloom.gatherer.formats.files import read_bytes, read_document, read_documents, read_path

__all__ = [
    "Document",
    "Limits",
    "ReadOptions",
    "Subscription",
    "TooManyItems",
    "read_bytes",
    "read_document",
    "read_documents",
    "read_path",
]
