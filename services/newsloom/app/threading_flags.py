"""The flags of every command that threads. None leaves the choice to the [threader] section."""

from typing import Annotated

import typer

ProfileName = Annotated[
    str | None,
    typer.Option("--profile", metavar="default|paper", help="`paper` is the 1998 method, exactly."),
]
Window = Annotated[
    int | None,
    typer.Option(metavar="K", help="How many earlier articles each one is compared with."),
]
Threshold = Annotated[
    float | None, typer.Option(metavar="0..1", help="The similarity that an arc must exceed.")
]
Parents = Annotated[
    int | None, typer.Option(metavar="N", help="The most parents that an article may have.")
]
Encoder = Annotated[
    str | None,
    typer.Option(
        metavar="default|multilingual",
        help="`multilingual` threads across languages better, and needs the extra `languages`.",
    ),
]
