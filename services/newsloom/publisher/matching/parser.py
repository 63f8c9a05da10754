"""Reading a query, or plain words, into a tree.

any  = all ("OR" all)*
all  = one ("AND"? one)*
one  = "NOT"? ("(" any ")" | "name:"? (word | '"' words '"'))
"""

import re
from typing import NamedTuple

from newsloom.domain.errors import UserError
from newsloom.publisher.matching.phrases import name_phrase, plain_phrase
from newsloom.publisher.matching.query import And, Not, Or, Query, only_excludes
from newsloom.publisher.matching.words import words_of

MAX_CHARACTERS = 1_000
MAX_WORDS = 64
MAX_DEPTH = 10
SHOWN_AROUND = 25  # characters on each side of a mistake

_QUOTES = '"“”„«»'
_QUOTED = f"[{_QUOTES}](?P<quoted>[^{_QUOTES}]*)(?P<closed>[{_QUOTES}])?"
_PLAIN = re.compile(rf"{_QUOTED}|[^\s{_QUOTES}]+")
_TOKEN = re.compile(rf"[()]|(?P<name>(?i:name):\s*)?(?:{_QUOTED}|(?P<bare>[^\s(){_QUOTES}]+))")
_OPERATORS = ("AND", "OR", "NOT")
# Other search engines' syntax, which would quietly mean something else here.
_FOREIGN = (
    (re.compile(rf"[-!](?:[^\W\d]|[({_QUOTES}])"), "write NOT to leave something out"),
    (re.compile(r"&&"), "write AND"),
    (re.compile(r"\|\||[^\s|]+\|\w"), "write OR"),
    (re.compile(r"[^\s()]*\w\*(?![\w*])"), "there are no wildcards, but endings are ignored"),
    (re.compile(r"(?i:name):\s*(?:[()]|$)"), "name: needs a word, or words in quotes"),
    (re.compile(rf"[a-z]+:[\w({_QUOTES}]"), "the only prefix is name:"),
)


def parse_words(text: str) -> Query:
    """Every word and quoted phrase must occur. Nothing else is syntax."""
    _check_size(text, "a search")
    terms = [words_of(found[0]) for found in _PLAIN.finditer(text)]
    if sum(map(len, terms)) > MAX_WORDS:
        raise UserError(f"a search has at most {MAX_WORDS} words")
    return And(tuple(plain_phrase(words) for words in terms if words))


def parse_query(text: str) -> Query:
    _check_size(text, "a query")
    return _Parser(text).whole()


def _check_size(text: str, what: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"{what} is at most {MAX_CHARACTERS:,} characters long")
    if not words_of(text):
        raise UserError(f"{what} needs a letter or a digit")


class _Token(NamedTuple):
    at: int
    sign: str  # an operator, a bracket, "" for a phrase, or "end"
    phrase: Query | None = None


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._words = 0
        tokens = filter(None, map(self._token, _TOKEN.finditer(text)))
        self._rest = [*tokens, _Token(len(text), "end")][::-1]
        self._last = _Token(0, "")

    def whole(self) -> Query:
        negations = [token for token in self._rest if token.sign == "NOT"]
        query = self._any(0)
        if stray := self._take(")"):
            raise self._mistake(stray.at, "this bracket closes nothing")
        if only_excludes(query):
            problem = "NOT must narrow something, as in oil NOT olive"
            raise self._mistake(negations[-1].at, problem)
        return query

    def _any(self, depth: int) -> Query:
        parts = [self._all(depth)]
        while self._take("OR"):
            parts.append(self._all(depth))
        return Or(tuple(parts)) if parts[1:] else parts[0]

    def _all(self, depth: int) -> Query:
        parts = [self._one(depth)]
        while self._take("AND") or self._rest[-1].sign not in ("OR", ")", "end"):
            parts.append(self._one(depth))
        return And(tuple(parts)) if parts[1:] else parts[0]

    def _one(self, depth: int) -> Query:
        return Not(self._operand(depth)) if self._take("NOT") else self._operand(depth)

    def _operand(self, depth: int) -> Query:
        if (token := self._take("")) and token.phrase:
            return token.phrase
        if not (bracket := self._take("(")):
            raise self._missing_operand()
        if depth == MAX_DEPTH:
            raise self._mistake(bracket.at, f"brackets nest at most {MAX_DEPTH} deep")
        inner = self._any(depth + 1)
        if not self._take(")"):
            raise self._mistake(bracket.at, "this bracket is never closed")
        return inner

    def _take(self, sign: str) -> _Token | None:
        if self._rest[-1].sign != sign:
            return None
        self._last = self._rest.pop()
        return self._last

    def _token(self, found: re.Match[str]) -> _Token | None:
        at = found.start()
        if found[0] in (*_OPERATORS, "(", ")"):
            return _Token(at, found[0])
        if found["quoted"] is not None and not found["closed"]:
            raise self._mistake(found.start("quoted") - 1, "this quotation mark is never closed")
        if found["bare"] and not found["name"]:
            for pattern, advice in _FOREIGN:
                if pattern.match(self._text, at):
                    raise self._mistake(at, advice)
        words = words_of(found["bare"] or found["quoted"])
        if not words and found[0] != found["bare"]:
            raise self._mistake(at, "there is no word here")
        self._words += len(words)
        if self._words > MAX_WORDS:
            raise self._mistake(at, f"a query has at most {MAX_WORDS} words")
        phrase = name_phrase if found["name"] else plain_phrase
        return _Token(at, "", phrase(words)) if words else None

    def _missing_operand(self) -> UserError:
        last, following = self._last, self._rest[-1]
        if last.sign in _OPERATORS:
            return self._mistake(last.at, f"{last.sign} needs a word after it")
        if following.sign in _OPERATORS:
            return self._mistake(following.at, f"{following.sign} needs a word before it")
        if last.sign == "(":
            return self._mistake(last.at, "this bracket holds no word")
        return self._mistake(following.at, "this bracket closes nothing")

    def _mistake(self, at: int, problem: str) -> UserError:
        before, after = self._text[:at][-SHOWN_AROUND:], self._text[at:][:SHOWN_AROUND]
        place = " ".join(f"{before}▶{after}".split())
        return UserError(f"{problem}; see character {at + 1}: {place}")
