"""Read errors, which skip either one record or the rest of a file."""

from newsloom.domain.errors import UserError


class BadRecord(UserError):
    """The record that is being read is skipped."""


class BadFile(Exception):
    """The rest of the file is skipped."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


class TooManyItems(UserError):
    """A document that is read whole is refused whole."""

    def __init__(self, most: int) -> None:
        super().__init__(f"over the limit of {most:,} items for one document")


def quoted(value: object) -> str:
    """A value for a message: short, and with nothing that a terminal would act on."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:60] + "…")


def size(count: int) -> str:
    for unit, shift in (("MiB", 20), ("KiB", 10)):
        if count >= 1 << shift:
            return f"{count / (1 << shift):g} {unit}"
    return f"{count} bytes"
