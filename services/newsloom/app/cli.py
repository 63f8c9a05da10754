"""The root of the command line."""

import importlib
import os
import pkgutil
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from newsloom.app import commands
from newsloom.app.exits import FAILED, PIPE_CLOSED, warn
from newsloom.domain.errors import UserError


class _Commands(TyperGroup):
    """Ends a command on one line, with no traceback, when the fault is not the program's."""

    def invoke(self, ctx: Any) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()  # a full disk or a closed pipe may only show here
        except BrokenPipeError:
            _drop_unwritable_output()
            raise typer.Exit(PIPE_CLOSED) from None
        except UserError as error:
            warn(str(error))
        except OSError as error:
            cause = error.strerror or str(error)
            warn(f"{error.filename}: {cause}" if error.filename else cause)
            _drop_unwritable_output()
        raise typer.Exit(FAILED)


def _drop_unwritable_output() -> None:
    """Python flushes once more as it exits, and would report the same failure again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"newsloom {version('newsloom')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Turn news wires into story threads."""


def build() -> typer.Typer:
    app = typer.Typer(
        cls=_Commands,
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,  # importing Rich would double the time that --help takes
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        if hasattr(module, "register"):
            module.register(app)
    return app


def main() -> None:
    # Our matrices are small, and after each product its other threads would spin on every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    build()(prog_name="newsloom")
