"""Keeping outside text from driving a terminal or a spreadsheet."""

import re

# Control characters, line separators, and the marks that reorder what follows them.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")
# A spreadsheet that splits on semicolons starts a cell after each.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+\-@＝＋－＠])""")


def printable(text: str) -> str:
    """The text on one line, with no escape sequences."""
    return text if text.isprintable() else _UNPRINTABLE.sub(" ", text)


def text_cell(text: str) -> str:
    """The text on one line, with an apostrophe before whatever would be read as a formula."""
    return _FORMULA.sub(r"\1'", " ".join(printable(text).split()))
