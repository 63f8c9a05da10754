"""What one request may ask for, and cancelling one that is running."""

from typing import TypeVar

import numpy as np

from newsloom.domain.errors import UserError
from newsloom.runtime.errors import TooCostly

Number = TypeVar("Number", int, float)

MAX_SEEDS = 32
MAX_STOP_WORDS = 10_000
MAX_WORD = 200  # characters
MAX_TOP_TERMS = 20_000
MAX_CHAINS = 1_000
MAX_LENGTH = 50
MAX_HEADLINES = 1_000
MAX_MINED = 1_000_000  # articles searched for chains
MAX_REREAD = 200_000  # articles read again to find one phrase
MAX_SUGGESTIONS = 100
MAX_LISTED = 2_000_000  # articles named in one lattice or list of postings


def bounded(name: str, value: Number, least: Number, most: Number) -> Number:
    if value > most:
        raise TooCostly(f"{name} may be at most {most:,}, not {value:,}")
    if not value >= least:
        raise UserError(f"{name} must be at least {least:,}, not {value:,}")
    return value


class Cancelled(Exception):
    pass


class Cancellation:
    """Set from another thread. Compiled loops watch `flag`; the rest call `check`."""

    def __init__(self) -> None:
        self.flag = np.zeros(1, np.int64)

    def set(self) -> None:
        self.flag[0] = 1

    def check(self) -> None:
        if self.flag[0]:
            raise Cancelled
