"""A table for a spreadsheet, with a row for each article."""

import csv
import io
from collections.abc import Iterator

import numpy as np

from newsloom.app.outputs.jsonl import records
from newsloom.app.outputs.result import Result, Spread
from newsloom.runtime.printable import text_cell
from newsloom.runtime.spooling.spool import Rows

COLUMNS = (
    "id", "published", "title", "source", "url", "thread", "thread_title", "thread_articles",
    "event", "copy_of", "superseded_by", "routine", "parents", "differentia",
)  # fmt: skip


def render(result: Result, spread: Spread = map) -> Iterator[bytes]:
    sizes = np.bincount(result.threading.thread)

    def lines(rows: Rows) -> bytes:
        view, out = result.view(rows), io.StringIO()
        titles = {thread: view.title_of(thread) for thread in view.threads}
        writer = csv.writer(out)
        for record in records(view):
            record |= {
                "thread_title": titles[record["thread"]],
                "thread_articles": sizes[record["thread"]],
                "routine": str(record["routine"]).lower(),
                "parents": ", ".join(parent["id"] for parent in record["parents"]),
                "differentia": ", ".join(record["differentia"]),
            }
            cells = map(record.get, COLUMNS)
            writer.writerow([text_cell(cell) if isinstance(cell, str) else cell for cell in cells])
        return out.getvalue().encode()

    # Excel reads a file with no byte-order mark in the local code page.
    yield f"{','.join(COLUMNS)}\r\n".encode("utf-8-sig")
    yield from spread(lines, result.parts())
