"""JSON Lines: one object to a line, read as a stream."""

from itertools import chain

from newsloom.gatherer.formats import json_documents
from newsloom.gatherer.formats.common.article_builder import ArticleBuilder, Items
from newsloom.gatherer.formats.common.errors import BadRecord
from newsloom.gatherer.formats.common.streams import Stream
from newsloom.gatherer.formats.json_documents import each_object, parse_json


def read(stream: Stream, builder: ArticleBuilder) -> Items:
    lines = enumerate(stream.lines(builder.options.limits), 1)
    # A feed is often sent as one line, and a log of polls has a feed on each.
    for number, line in lines:
        try:
            whole = (
                None
                if line.isspace()
                else json_documents.read_feed(parse_json(line, builder.options.limits), builder)
            )
        except BadRecord:
            whole = None
        if whole is not None:
            yield from whole
        elif not line.isspace():
            builder.document.format = builder.document.format or "jsonl"
            yield from each_object(chain([(number, line)], lines), builder, as_lines=True)
