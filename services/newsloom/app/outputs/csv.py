"""A table for a spreadsheet, with a row for each article."""

import csv
import io
from collections.abc import Iterator

from newsloom.app.outputs.jsonl import records
from newsloom.app.outputs.view import View
from newsloom.runtime.printable import text_cell

COLUMNS = (
    "id", "published", "title", "source", "url", "thread", "thread_title", "thread_articles",
    "event", "copy_of", "superseded_by", "routine", "parents", "differentia",
)  # fmt: skip


def render(view: View) -> Iterator[bytes]:
    # Excel reads a file with no byte-order mark in the local code page.
    yield f"{','.join(COLUMNS)}\r\n".encode("utf-8-sig")
    titles = {thread: view.headline(view.title_of(thread)) for thread in view.threads}
    for some in records(view):
        out = io.StringIO()
        writer = csv.writer(out)
        for record in some:
            record |= {
                "thread_title": titles[record["thread"]],
                "thread_articles": len(view.threads[record["thread"]]),
                "routine": str(record["routine"]).lower(),
                "parents": ", ".join(parent["id"] for parent in record["parents"]),
                "differentia": ", ".join(record["differentia"]),
            }
            cells = map(record.get, COLUMNS)
            writer.writerow([text_cell(cell) if isinstance(cell, str) else cell for cell in cells])
        yield out.getvalue().encode()
