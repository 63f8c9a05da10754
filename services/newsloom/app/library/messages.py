"""What the command tells standard error, as a library's exceptions, warnings and log."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from newsloom.app.report import Report, counted
from newsloom.domain.errors import Problem, UserError

log = logging.getLogger("newsloom")

_PROBLEMS_SHOWN = 3
_AS_ARGUMENTS = (
    (r"--column (\w+)=(\w+)", r"columns={'\1': '\2'}"),
    (r"--date-order (dmy|mdy)", r"date_order='\1'"),
    (r"(?<![\w'-])--([a-z]+)-([a-z]+)", r"\1_\2"),
    (r"(?<![\w'-])--([a-z]+)", r"\1"),
)


class CallReport(Report):
    def __init__(self) -> None:
        super().__init__()
        self.problems: list[str] = []

    def problem(self, problem: Problem) -> None:
        self.skipped += 1
        self.problems.append(in_python_terms(problem.cause))

    def note(self, text: str) -> None:
        log.warning("%s", in_python_terms(text))

    def progress(self, text: str) -> None:
        """A library keeps quiet while it works."""

    def summary(self) -> str:
        more = len(self.problems) - _PROBLEMS_SHOWN
        return "; ".join(self.problems[:_PROBLEMS_SHOWN]) + (f"; and {more:,} more" * (more > 0))


@contextmanager
def reporting() -> Iterator[CallReport]:
    """Use it in the function that the user called, so that a warning names the user's line."""
    report = CallReport()
    try:
        yield report
    except UserError as error:
        said = filter(None, (in_python_terms(str(error)), report.summary()))
        raise ValueError(": ".join(said)) from None
    if report.problems:
        text = f"{counted(report.skipped, 'problem')} in the rows: {report.summary()}"
        warnings.warn(text, stacklevel=4)


def in_python_terms(message: str) -> str:
    for flag, argument in _AS_ARGUMENTS:
        message = re.sub(flag, argument, message)
    return message
