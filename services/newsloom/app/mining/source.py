"""From a command's files, or a kept index, to the same queries that the service answers."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from newsloom.app.compiling import announced_compiling
from newsloom.app.pipeline import Files, thread_files
from newsloom.app.report import Report
from newsloom.app.threading_settings import load_profile
from newsloom.contracts.lattice_pb2 import Scope
from newsloom.domain.errors import UserError
from newsloom.lattice.index import upgrade
from newsloom.lattice.index.database import Index
from newsloom.lattice.index.in_memory import MemoryIndex
from newsloom.lattice.index.reader import Readable
from newsloom.lattice.queries import Queries
from newsloom.preprocessor.analyzer import Analyzer

ANALYSES = {"default": "default", "paper": "porter"}


@contextmanager
def queries_over(
    files: Files, kept: Path | None, scope: Scope, stop_list: Path | None, report: Report
) -> Iterator[Queries]:
    """Files are filtered as they are read. For a kept index, the filters are added to `scope`."""
    stop_words = None if stop_list is None else _stop_words(stop_list)
    analyzer = Analyzer(ANALYSES[scope.profile], stop_words if files.paths else None)
    with ExitStack() as stack:
        index: Readable
        if files.paths:
            if kept and kept.exists():
                raise UserError(f"{kept} already exists: remove it, or give no FILE to use it")
            result = thread_files(
                files, load_profile(scope.profile, encoder="default"), report, analyzer
            )
            if kept:
                report.progress(f"indexing {len(result):,} articles")
                with closing(Index(kept)) as stored:
                    stored.load(scope.channel, result.whole())
            index = MemoryIndex(result.threading, result.read)
        elif kept:
            if upgrade.is_outdated(kept):  # it is not ours to change: a service may be using it
                report.note(
                    f"{kept} is of an earlier format, so it is converted for each use; "
                    "make it again to spare that, and to find phrases beyond its headlines"
                )
                old, kept = kept, Path(stack.enter_context(tempfile.TemporaryDirectory()), "index")
                upgrade.convert(old, kept, analyzer.analyze)
            index = stack.enter_context(closing(Index(kept, read_only=True)))
            filters = files.filters
            scope.MergeFrom(
                Scope(
                    categories=sorted(filters.categories),
                    since_ms=filters.since_ms,
                    until_ms=None if filters.until_ms is None else filters.until_ms + 1,
                    stop_words=stop_words,
                )
            )
        else:
            raise UserError("give at least one FILE, or --index")
        stack.enter_context(announced_compiling(report.note))
        yield Queries(index, analyzer.analyze)


def _stop_words(path: Path) -> list[str]:
    """Words apart by white space, commas or semicolons. `#` begins a comment."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path}: a stop list must be UTF-8 text") from None
    return re.findall(r'[^\s,;"]+', re.sub(r"#.*", "", text))
