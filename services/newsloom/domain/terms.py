"""An article's analysis as packed arrays: the layouts behind `Analysis`."""

import numpy as np

from newsloom.contracts.articles_pb2 import Article

# One row for each distinct term of an article, in order of first use.
TERM = np.dtype(
    [
        ("id", "<u8"),  # a hash of the stem, or of a whole name; never 0
        ("start", "<u4"),  # where `text_of` spells it best, in bytes
        ("weight", "<f4"),  # given by the threader; 0 before that
        ("count", "<u2"),
        ("length", "u1"),  # of that spelling, in bytes
        ("flags", "u1"),
    ]
)

# Flags set by the preprocessor.
IN_TITLE = 1
IN_LEAD = 2
NAME = 4
NUMBER = 8
NEGATION = 16
# Flags set by the threader.
NEW_IN_WINDOW = 32
DIFFERENTIA = 64  # what readers are shown as new: to the thread, or in the paper to the window
GENUS = 128

# One row for each article.
TRAITS = np.dtype(
    [
        ("headline", "<u8"),  # a hash of the title's words in order, whatever their case; 0 if none
        ("sketch", "<u8"),  # SimHash of neighbouring word pairs: near in bits for a reprint
        ("words", "<u4"),  # in title and body, stop words too
        ("title_words", "<u2"),
        ("form", "<u2"),
    ]
)

# Bits of `form`.
CAPITALS = 1  # the title has no lower case
TITLE_CASE = 2  # the title capitalises most words, so its capitals mark no names
TABLE = 4  # mostly figures
DIGEST = 8  # a list of unrelated items
SINCE_FORMAT_1 = 16  # a stored analysis without this has stemmed its names, and is out of date
SIDEBAR = 32  # the title asks a question, or is labelled as comment or background


def text_of(article: Article) -> bytes:
    """The bytes that terms point into."""
    return f"{article.title}\n{article.body}".encode()
