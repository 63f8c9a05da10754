"""Checking the sizes and page tokens in a request."""

import math

from newsloom.domain.errors import UserError

MAX_PAGE = 200
BAD_PAGE = "page must be the next_page of an earlier answer"


def size(name: str, asked: int, default: int, most: int = MAX_PAGE) -> int:
    if asked > most:
        raise UserError(f"{name} is at most {most}")
    return asked or default


def page_token(position: float, tie: int) -> str:
    return f"{position!r}_{tie}"


def parse_page(token: str) -> tuple[float, int]:
    position, _, tie = token.partition("_")
    try:
        if math.isfinite(float(position)) and abs(float(position)) < 2**62 > int(tie) >= 0:
            return float(position), int(tie)
    except ValueError:
        pass
    raise UserError(BAD_PAGE)
