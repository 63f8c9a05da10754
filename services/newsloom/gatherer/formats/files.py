"""Paths, folders, archives and compression: finding the documents to read."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import IO

from newsloom.domain.errors import Problem, UserError
from newsloom.gatherer.formats.common import streams
from newsloom.gatherer.formats.common.article_builder import ArticleBuilder, Document, Items
from newsloom.gatherer.formats.common.errors import BadFile, TooManyItems
from newsloom.gatherer.formats.common.options import ReadOptions
from newsloom.gatherer.formats.common.plain_text import label
from newsloom.gatherer.formats.common.streams import Stream, UnpackBudget
from newsloom.gatherer.formats.detect import read_stream

Progress = Callable[[int], None]
Documents = Iterator[tuple[str, Items]]
_DEFAULTS = ReadOptions()
_COUNTED_TOGETHER = 1000
MAX_ITEMS = 50_000  # as for a sitemap


def read_path(path: Path | str, options: ReadOptions = _DEFAULTS) -> Items:
    """Reads a file, a folder or, for "-", standard input."""
    return _all_items(read_documents(path, options))


def read_documents(
    path: Path | str, options: ReadOptions = _DEFAULTS, progress: Progress | None = None
) -> Documents:
    """The format and items of each document in turn. Finish one before asking for the next.

    `progress` is told of bytes read.
    """
    path = Path(path)
    if str(path) == "-":
        return _File(options, None, progress).read(sys.stdin.buffer, "standard input")
    try:
        path.stat()
    except OSError as error:
        if str(path).startswith(("http:/", "https:/")):
            raise UserError("this command reads files; `newsloom run` polls addresses") from None
        raise UserError(f"{path}: {error.strerror}") from None
    return _read_tree(path, options, progress)


def read_bytes(data: bytes, origin: str, options: ReadOptions = _DEFAULTS) -> Items:
    return _all_items(_File(options, None, None).read(io.BytesIO(data), origin))


def read_document(
    data: bytes, origin: str, options: ReadOptions = _DEFAULTS, most: int = MAX_ITEMS
) -> Document:
    """Reads a poll's answer or a push. Raises TooManyItems as soon as it has more than `most`."""
    document = Document()
    # All of it is held at once, so it may unpack to no more than one document's limit.
    options = replace(options, limits=replace(options.limits, expansion=0, items=most))
    items = _all_items(_File(options, document, None).read(io.BytesIO(data), origin))
    document.items += islice(items, most + 1)
    if len(document.items) > most:
        raise TooManyItems(most)
    return document


def _all_items(documents: Documents) -> Items:
    return chain.from_iterable(items for _, items in documents)


def _unread(origin: str, line: int | None, cause: object) -> tuple[str, Items]:
    return "", iter([Problem(origin, line, str(cause))])


def _read_tree(root: Path, options: ReadOptions, progress: Progress | None) -> Documents:
    waiting, empty = [root], True
    while waiting:
        path = waiting.pop()
        origin = label(str(path))
        try:
            if path.is_dir():
                waiting += sorted(_entries(path), reverse=True)
                continue
            empty = False
            with path.open("rb") as file:
                yield from _File(options, None, progress).read(file, origin)
        except OSError as error:
            empty = False
            yield _unread(origin, None, error.strerror or error)
    if empty:
        yield _unread(label(str(root)), None, "the folder holds no files")


def _entries(folder: Path) -> Iterator[Path]:
    """Links to folders are not followed, since they may loop; a pipe or device would block."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if not _is_hidden(entry.name) and (
                entry.is_dir(follow_symlinks=False) or entry.is_file()
            ):
                yield Path(entry.path)


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name == "__MACOSX"


class _File:
    """One file on disk, and every layer inside it."""

    def __init__(
        self, options: ReadOptions, document: Document | None, progress: Progress | None
    ) -> None:
        self._options = options
        self._document = document
        self._progress = progress
        self._budget = UnpackBudget(options.limits)

    def read(self, file: IO[bytes], origin: str) -> Documents:
        try:
            stream = Stream(file.read, self._count)
            if streams.is_zip(stream.head) and file.seekable():
                uncounted = file.seek(0, io.SEEK_END) - len(stream.head)
                yield from self._zip(file, origin, 1, uncounted)
            else:
                yield from self._layer(stream, origin, 0)
        except BadFile as fault:
            yield _unread(origin, fault.line, fault)

    def _count(self, packed: int) -> None:
        self._budget.add_packed(packed)
        if self._progress:
            self._progress(packed)

    def _layer(self, stream: Stream, origin: str, depth: int) -> Documents:
        limits = self._options.limits
        if depth > limits.layers:
            raise BadFile(f"packed in more than {limits.layers} layers, the limit")
        if unpacked := streams.decompressed(stream):
            yield from self._layer(Stream(unpacked, self._budget.add_unpacked), origin, depth + 1)
        elif streams.is_zip(stream.head):
            yield from self._zip(io.BytesIO(stream.whole(limits)), origin, depth + 1, 0)
        elif streams.is_tar(stream.head):
            yield from self._members(streams.tar_members(stream), origin, depth + 1)
        else:
            yield from self._read(partial(read_stream, stream), origin)

    def _zip(self, file: IO[bytes], origin: str, depth: int, uncounted: int) -> Documents:
        archive = streams.open_zip(file)
        if "[Content_Types].xml" not in archive.NameToInfo:
            members = streams.zip_members(archive, self._count, uncounted)
            yield from self._members(members, origin, depth)
        elif "xl/workbook.xml" in archive.NameToInfo:
            from newsloom.gatherer.formats.datasets import xlsx

            self._count(uncounted)
            read = partial(xlsx.read, archive, count=self._budget.add_unpacked)
            yield from self._read(read, origin)
        else:
            raise BadFile("is an Office document, but not an .xlsx workbook")

    def _read(self, read: Callable[[ArticleBuilder], Items], origin: str) -> Documents:
        builder = ArticleBuilder(origin, self._options, self._document or Document())
        items = self._within_budget(read(builder), builder)
        opening = list(islice(items, 1))  # by now the reader knows the format
        yield builder.document.format, chain(opening, items)
        if builder.document.feeds and self._document is None:
            raise BadFile("lists feeds and holds no articles; `newsloom run` follows them")

    def _within_budget(self, items: Items, builder: ArticleBuilder) -> Items:
        """Ends with a problem if the reader or the budget gives up on the rest."""
        count = 0
        try:
            for count, item in enumerate(items, 1):
                yield item
                if not count % _COUNTED_TOGETHER:
                    self._budget.add_records(_COUNTED_TOGETHER)
            self._budget.add_records(count % _COUNTED_TOGETHER)
        except BadFile as fault:
            yield builder.problem(fault.line, fault)

    def _members(self, members: Iterator[streams.Member], archive: str, depth: int) -> Documents:
        for name, opened in members:
            if any(map(_is_hidden, PurePosixPath(name).parts)):
                continue
            origin = f"{archive}!{label(name)}"
            try:
                yield from self._layer(Stream(opened(), self._budget.add_unpacked), origin, depth)
            except BadFile as fault:
                yield _unread(origin, fault.line, fault)
            if self._budget.exceeded:
                return
