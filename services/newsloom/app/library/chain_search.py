"""Finding reading orders among the caller's rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from newsloom.app.compiling import announced_compiling
from newsloom.app.library import notebook
from newsloom.app.library.frames import rows_in
from newsloom.app.library.messages import reporting
from newsloom.app.library.table import Table, filters_of
from newsloom.app.mining import flags, printing
from newsloom.app.mining.chain_question import ChainQuestion
from newsloom.app.mining.source import ANALYSES
from newsloom.app.outputs.jsonl import iso_times
from newsloom.app.pipeline import thread_packed
from newsloom.app.report import counted
from newsloom.app.threading_settings import load_profile
from newsloom.contracts import lattice_pb2 as pb
from newsloom.domain.errors import UserError
from newsloom.gatherer.feed_names import MAIN
from newsloom.gatherer.formats.common.options import DateOrder
from newsloom.lattice.index.in_memory import MemoryIndex
from newsloom.lattice.queries import Queries
from newsloom.preprocessor.analyzer import Analyzer
from newsloom.runtime.gc_tuning import tuned_meanwhile
from newsloom.runtime.printable import printable


class Chains(list[dict[str, Any]]):
    """The most coherent first. A notebook shows each as a reading order."""

    def _repr_html_(self) -> str:
        return notebook.as_html(counted(len(self), "chain"), map(_section, self))


def chains(
    rows: Any,
    *,
    terms: str | Iterable[str] | None = None,
    top: int = 100,
    connect: tuple[Any, Any] | None = None,
    score: Iterable[Sequence[Any]] | None = None,
    min_length: int | None = None,
    max_length: int | None = None,
    min_days: float | None = None,
    top_terms: int | None = None,
    stop_words: Iterable[str] | None = None,
    profile: str = "default",
    category: str | Iterable[str] | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    zone: str = "UTC",
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
) -> Chains:
    """Short, coherent reading orders in dicts or a frame, as `newsloom chains` finds in a file.

    The settings are that command's flags. `connect` is two ids, and `score` is lists of ids.
    """
    with reporting() as report, tuned_meanwhile():
        settings = load_profile(profile, encoder="default")
        search = pb.FindChainsRequest(
            scope=pb.Scope(channel=MAIN, terms=_words(terms), profile=profile),
            top=_count("top", top, 1),
            top_terms=_count("top_terms", top_terms, 1),
            min_length=_count("min_length", min_length, 2),
            max_length=_count("max_length", max_length, 2),
            min_days=min_days,
        )
        analyzer = Analyzer(ANALYSES[profile], None if stop_words is None else _words(stop_words))
        table, filters = Table(zone, columns, date_order), filters_of(category, since, until)
        batches = table.packed_batches(rows_in(rows), filters, report)
        result = thread_packed(batches, settings, report, analyzer)
        question = _question(table, search, connect, score)
        with announced_compiling(report.note):
            index = MemoryIndex(result.threading, result.read)
            found = question.answer(Queries(index, analyzer.analyze), report)
        return Chains(_with_rows(chain, table) for chain in found.chains)


def _words(given: str | Iterable[str] | None) -> list[str]:
    return flags.listed([given] if isinstance(given, str) else list(given or ()))


def _count(name: str, value: int | None, least: int) -> int:
    if value is not None and value < least:
        raise UserError(f"{name} must be at least {least}")
    return min(value or 0, flags.MOST)


def _question(
    table: Table,
    search: pb.FindChainsRequest,
    connect: tuple[Any, Any] | None,
    score: Iterable[Sequence[Any]] | None,
) -> ChainQuestion:
    if connect is None and score is None:
        return ChainQuestion(search)
    keys = {str(table.id_of(number)): table.key_of(number) for number in range(len(table.rows))}

    def keys_of(name: str, ids: Any) -> list[str]:
        if isinstance(ids, str) or not isinstance(ids, Iterable):
            raise UserError(f"{name}, not {ids!r}")
        return [keys.get(id) or id for id in map(str, ids)]

    ends = [] if connect is None else keys_of("connect takes two ids", connect)
    if len(ends) not in (0, 2):
        raise UserError(f"connect takes two ids, not {len(ends)}")
    return ChainQuestion(
        search, ends, [keys_of("score takes lists of ids", ids) for ids in score or ()]
    )


def _with_rows(chain: pb.Chain, table: Table) -> dict[str, Any]:
    record = printing.chain_record(chain)
    times = iso_times([step.article.published_ms for step in chain.steps])
    steps = []
    for step, published in zip(record["steps"], times, strict=True):
        number = table.number_of(step["key"])
        steps.append(
            table.with_result(number, step | {"id": table.id_of(number), "published": published})
        )
    return record | {"articles": [step["id"] for step in steps], "steps": steps}


def _section(chain: dict[str, Any]) -> notebook.Section:
    def lines() -> Iterator[str]:
        for step in chain["steps"]:
            yield f"● {str(step['published'])[:10]}  {step['title']}"
            yield from (
                f"│   {verb}: {', '.join(step[verb])}" for verb in ("shares", "adds") if step[verb]
            )

    facts = f"coherence {chain['coherence']:.3g}"
    return notebook.Section(", ".join(chain["terms"]), facts, "\n".join(map(printable, lines())))
