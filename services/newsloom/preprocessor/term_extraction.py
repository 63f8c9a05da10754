"""From an article's tokens to its distinct terms, each with its flags and best spelling."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.jit import compiled_in_place, compiled_inner
from newsloom.domain.terms import IN_LEAD, IN_TITLE, NAME, NEGATION, NUMBER, TERM
from newsloom.preprocessor.tokens import (
    INITIAL,
    INNER,
    JOINED,
    KNOWN_HERE,
    LIKELY,
    MONTH,
    NAMED,
    NEGATOR,
    NUMERAL,
    PARAGRAPH,
    SMALL,
    STOP,
    UNITLESS,
    WEEKDAY,
    Scanned,
)

LEAD_WORDS = 50

# What one article has shown of a term so far. Places are indexes of tokens.
_USES = np.dtype(
    [(field, "<i4") for field in ("first", "best", "rank", "first_plain", "named", "plain")]
)
_MOST_USES = np.iinfo(TERM["count"]).max
_LONGEST_SPAN = np.iinfo(TERM["length"]).max
_DOLLAR, _PERCENT = b"$%"

Extract = Callable[[Scanned], tuple[NDArray[np.void], NDArray[np.int64]]]


def extract_terms(scanned: Scanned) -> tuple[NDArray[np.void], NDArray[np.int64]]:
    """The terms of all the articles, and each one's bounds. Also sets KNOWN_HERE on tokens."""
    longest = int(np.diff(scanned.bounds[::2]).max())
    terms = np.empty(len(scanned.tokens), TERM)
    bounds = np.zeros(len(scanned.bounds) // 2 + 1, np.int64)
    rows, uses = np.empty(4 * longest + 4, np.int32), np.empty(longest, _USES)
    _extract_terms(
        scanned.text, scanned.offsets, scanned.tokens, scanned.bounds, rows, uses, terms, bounds
    )
    return terms[: bounds[-1]], bounds


def list_uses(scanned: Scanned) -> tuple[NDArray[np.void], NDArray[np.int64]]:
    """The same, but with a row for each use of a term, and NAME as the only flag."""
    at = np.flatnonzero(scanned.tokens["kind"] & STOP == 0)
    tokens, bounds = scanned.tokens[at], np.searchsorted(at, scanned.bounds[::2])
    uses = np.zeros(len(at), TERM)
    uses["id"], uses["length"], uses["count"] = tokens["id"], tokens["length"], 1
    uses["start"] = tokens["start"] - np.repeat(scanned.offsets[:-1:2], np.diff(bounds))
    uses["flags"] = NAME * (tokens["shape"] & (NAMED | LIKELY) != 0)
    return uses, bounds


@compiled_inner
def _quantity(
    text: NDArray[np.uint8], tokens: NDArray[np.void], index: int, last: int
) -> tuple[int, int]:
    """The span of a number with what it counts: $5 million, 39 dead, 4%, March 3."""
    token = tokens[index]
    start = np.int64(token["start"])
    end = start + token["length"]
    if token["shape"] & JOINED and tokens[index - 1]["kind"] & MONTH:
        start = np.int64(tokens[index - 1]["start"])
    elif text[end] == _PERCENT:
        end += 1
    elif index + 1 < last and not token["kind"] & UNITLESS:
        unit = tokens[index + 1]
        if unit["shape"] & JOINED and not unit["kind"] & (STOP | NUMERAL | NEGATOR | WEEKDAY):
            end = np.int64(unit["start"]) + unit["length"]
    if text[start - 1] == _DOLLAR:
        start -= 1
    elif text[start - 2] == 0xC2 and 0xA3 <= text[start - 1] <= 0xA5:  # £ or ¥
        start -= 2
    elif text[start - 3] == 0xE2 and text[start - 2] == 0x82:  # € and its like
        start -= 3
    if end - start > _LONGEST_SPAN:
        return int(token["start"]), int(token["length"])
    return int(start), int(end - start)


@compiled_inner
def _rank(tokens: NDArray[np.void], index: int, last: int) -> int:
    """How well a capitalised token spells its term. A whole name is best, then mixed case."""
    shape = tokens[index]["shape"]
    if not shape & (NAMED | LIKELY):
        return 2 if shape & SMALL else 1
    in_company = shape & JOINED and tokens[index - 1]["shape"] & (NAMED | LIKELY)
    if index + 1 < last and tokens[index + 1]["shape"] & JOINED:
        in_company |= tokens[index + 1]["shape"] & (NAMED | LIKELY)
    return 3 + (3 if shape & SMALL else 0) + (2 if in_company else 1 if shape & NAMED else 0)


@compiled_in_place
def _extract_terms(
    text: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    tokens: NDArray[np.void],
    token_bounds: NDArray[np.int64],
    rows: NDArray[np.int32],
    uses: NDArray[np.void],
    terms: NDArray[np.void],
    bounds: NDArray[np.int64],
) -> None:
    for article in range(len(bounds) - 1):
        first, body = token_bounds[2 * article], token_bounds[2 * article + 1]
        last, base = token_bounds[2 * article + 2], bounds[article]
        slots = 4
        while slots < 2 * (last - first):
            slots *= 2
        for slot in range(slots):
            rows[slot] = -1
        count = paragraph = 0
        for index in range(first, last):
            token = tokens[index]
            shape, kind = token["shape"], token["kind"]
            if shape & PARAGRAPH:
                paragraph = index
            if kind & STOP:
                continue
            slot = int(np.int64(token["id"]) & (slots - 1))
            while rows[slot] >= 0 and terms[base + rows[slot]]["id"] != token["id"]:
                slot = (slot + 1) & (slots - 1)
            is_new = rows[slot] < 0
            if is_new:
                rows[slot] = count
                count += 1
            term, use = terms[base + rows[slot]], uses[rows[slot]]
            if is_new:
                term["id"] = token["id"]
                term["weight"] = term["count"] = term["flags"] = 0
                use["first"] = use["best"] = index
                use["rank"] = use["named"] = use["plain"] = 0
            elif use["first"] < paragraph:
                token["shape"] |= KNOWN_HERE
            term["count"] += term["count"] < _MOST_USES
            if index < body + LEAD_WORDS:
                term["flags"] |= IN_TITLE if index < body else IN_LEAD
            if kind & NUMERAL:
                term["flags"] |= NUMBER
                has_unit = _quantity(text, tokens, index, last)[1] > token["length"]
                is_plain = index + 1 < last and not tokens[index + 1]["shape"] & INITIAL
                rank = 1 + has_unit + (has_unit and is_plain)
            elif shape & (INITIAL | INNER | NAMED):
                use["named"] += shape & NAMED != 0
                rank = _rank(tokens, index, last)
            else:
                if not use["plain"]:
                    use["first_plain"] = index
                use["plain"] += 1
                continue
            if rank > use["rank"]:
                use["best"], use["rank"] = index, rank
        for row in range(count):
            term, use = terms[base + row], uses[row]
            best = tokens[use["best"]]
            if best["shape"] & (NAMED | LIKELY) and 2 * use["named"] >= use["plain"]:
                if not best["kind"] & (MONTH | WEEKDAY | NEGATOR):
                    term["flags"] |= NAME
            elif use["plain"]:
                best = tokens[use["first_plain"]]
            if best["kind"] & NEGATOR:
                term["flags"] |= NEGATION
            start, length = int(np.int64(best["start"])), int(np.int64(best["length"]))
            if best["kind"] & NUMERAL:
                start, length = _quantity(text, tokens, use["best"], last)
            term["start"] = start - offsets[2 * article]
            term["length"] = length
        bounds[article + 1] = base + count
