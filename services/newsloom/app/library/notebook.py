"""Showing a result in a notebook or at a prompt."""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple

_OPEN_AT_FIRST = 3
# Or a notebook would typeset whatever stands between two dollar signs.
_NO_MATHS = "tex2jax_ignore mathjax_ignore"


class Section(NamedTuple):
    title: str
    facts: str
    body: str


def as_text(heading: str, sections: Iterable[Section]) -> str:
    return "\n".join([heading, *(f"  {each.title} ({each.facts})" for each in sections)])


def as_html(heading: str, sections: Iterable[Section]) -> str:
    folds = (
        f"<details{' open' * (place < _OPEN_AT_FIRST)}>"
        f'<summary style="display: list-item; cursor: pointer"><b>{escape(each.title)}</b> '
        f"<small>{escape(each.facts)}</small></summary>"
        f'<pre style="white-space: pre; overflow-x: auto">{escape(each.body)}</pre></details>'
        for place, each in enumerate(sections)
    )
    return f'<div class="{_NO_MATHS}"><p>{escape(heading)}</p>{"".join(folds)}</div>'
