"""Chains and the inverted index, for people and for programs."""

import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson

from newsloom.contracts.lattice_pb2 import (
    Chain,
    Concept,
    FindChainsResponse,
    Headline,
    ListTermsResponse,
)
from newsloom.domain.times import from_ms
from newsloom.runtime.printable import printable

COHERENCE = """\
Coherence is how strongly the same few words carry a chain's weakest step. Unrelated articles
score near 0, and higher is better. Compare figures only within one archive.
"""


def write(pieces: Iterable[str]) -> None:
    sys.stdout.buffer.writelines(map(str.encode, pieces))


def chains_text(chains: Sequence[Chain], asked: Concept) -> Iterator[str]:
    if chains and asked.terms:
        yield f"Among {_holding(asked)}:\n\n"
    for rank, chain in enumerate(chains, 1):
        terms = _words(chain.terms) or "(no word holds it together)"
        yield f"{rank}. {terms}  [coherence {chain.coherence:.3g}]\n"
        for step in chain.steps:
            published = from_ms(step.article.published_ms)
            yield f"   {published:%Y-%m-%d}  {printable(step.article.title)}\n"
            notes = (("shares", step.shares), ("adds", step.adds))
            if said := "; ".join(f"{verb} {_words(words)}" for verb, words in notes if words):
                yield f"{'':15}{said}\n"
        yield "\n"
    if chains:
        yield COHERENCE


def no_chain(found: FindChainsResponse) -> str:
    asked, fewer = found.asked, "a lower --min-length or --min-days"
    if not asked.terms:
        return f"no chain was found; try {fewer}"
    hints = [
        f"--terms {printable(shlex.quote(','.join(each.query)))} ({_articles(each.support)})"
        for each in found.broader
    ]
    hints += [fewer] if asked.support > 1 else []
    return (
        f"there is no chain among {_holding(asked)}; try {', or '.join(hints) or 'other --terms'}"
    )


def no_connection(ends: Sequence[Headline]) -> str:
    first, last = (printable(f"{_name(end)} ({end.title})") for end in ends)
    return f"no chain connects {first} and {last}"


def chains_jsonl(chains: Sequence[Chain]) -> Iterator[str]:
    return map(_line, map(chain_record, chains))


def chain_record(chain: Chain) -> dict[str, Any]:
    steps = [
        {
            "key": step.article.key,
            "id": _name(step.article),
            "title": step.article.title,
            "published": from_ms(step.article.published_ms),
            "source": step.article.source,
            "url": step.article.url,
            "thread": step.article.thread,
            "shares": list(step.shares),
            "adds": list(step.adds),
        }
        for step in chain.steps
    ]
    return {
        "articles": [step["id"] for step in steps],
        "terms": list(chain.terms),
        "coherence": chain.coherence,
        "concept": list(chain.concept),
        "steps": steps,
    }


def path_text(path: Sequence[FindChainsResponse.Difference]) -> Iterator[str]:
    dropped = [_words(step.dropped) for step in path]
    width = max(map(len, ["dropped", *dropped]))
    yield f"step  articles  gained  {'dropped':{width}}  terms\n"
    for number, step in enumerate(path):
        figures = f"{number:4}  {step.support:8,}  {step.gained:6,}"
        yield f"{figures}  {dropped[number]:{width}}  {_words(step.terms) or '(none)'}\n"
    yield "\n"


def terms_text(listing: ListTermsResponse) -> Iterator[str]:
    width = max([len("term"), *(len(term.word) for term in listing.terms)])
    yield f"{'term':{width}}         TF  articles      IDF  postings\n"
    for term in listing.terms:
        postings = [f"{posting.id or posting.key}×{posting.count}" for posting in term.postings]
        more = ["…"] if len(postings) < term.articles else []
        figures = f"{term.tf:9,}  {term.articles:8,}  {term.idf:.5f}"
        yield printable(f"{term.word:{width}}  {figures}  {' '.join(postings + more)}") + "\n"


def terms_json(listing: ListTermsResponse) -> Iterator[str]:
    terms = [
        {
            "term": term.word,
            "tf": term.tf,
            "articles": term.articles,
            "idf": term.idf,
            "postings": [
                {"id": held.id or held.key, "count": held.count} for held in term.postings
            ],
        }
        for term in listing.terms
    ]
    yield _line({"articles": listing.articles, "terms": terms})


def _line(fields: dict[str, object]) -> str:
    return orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z).decode()


def _holding(concept: Concept) -> str:
    return f"the {_articles(concept.support)} with {printable(' + '.join(concept.terms))}"


def _articles(count: int) -> str:
    return f"{count:,} article{'' if count == 1 else 's'}"


def _name(article: Headline) -> str:
    return article.id or article.key


def _words(words: Iterable[str]) -> str:
    return printable(", ".join(words))
