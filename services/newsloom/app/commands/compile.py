"""`newsloom compile`: every loop at once, so that no later command waits for one."""

from typing import Annotated

import typer

import newsloom


def register(app: typer.Typer) -> None:
    app.command("compile")(compile_loops)


def compile_loops(
    portable: Annotated[
        bool,
        typer.Option(
            "--portable", help="Into the installed package, for other machines too, as in an image."
        ),
    ] = False,
) -> None:
    """Compile every loop now, so that no later command has to."""
    if portable:
        from newsloom.app.exits import warn
        from newsloom.app.precompile.portable import compile_portably

        compile_portably(warn)
    else:
        import compileall

        from newsloom.runtime.gc_tuning import tuned_meanwhile

        with tuned_meanwhile():
            from newsloom.app.precompile.every_loop import compile_every_loop

            compile_every_loop()
        # pip leaves a checkout without bytecode, and Python may be set never to write any.
        compileall.compile_dir(newsloom.__path__[0], quiet=2)
