"""Measuring another checkout beside this one, since only ratios carry over between machines."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parents[1]

Figures = dict[str, float]


def add_options(parser: argparse.ArgumentParser, rounds: int) -> None:
    parser.add_argument("--against", type=_checkout, metavar="CHECKOUT", help="with its .venv")
    parser.add_argument("--rounds", type=int, default=rounds, help="each figure is their median")


def python_of(checkout: Path) -> str:
    """Its own, if it has one, since its dependencies may differ."""
    own = checkout / ".venv/bin/python"
    return str(own) if checkout != HERE and own.exists() else sys.executable


def environment_of(checkout: Path) -> dict[str, str]:
    """What makes `python -m newsloom` run its code, with the default settings."""
    return {"PYTHONPATH": str(checkout / "services"), "NEWSLOOM_CONFIG": os.devnull}


def compare(measure: Callable[[Path], Figures], against: Path | None, rounds: int) -> None:
    """The checkouts take turns, so that a change in the machine's speed falls on both."""
    checkouts = [HERE, against] if against else [HERE]
    measured = [[measure(checkout) for checkout in checkouts] for _ in range(rounds)]
    print(f"{'':52}{'this':>11}" + (f"{'other':>11}{'ratio':>8}" if against else ""))
    for name in measured[0][0]:
        values = [
            median(figures[name] for figures in of_one)
            for of_one in zip(*measured, strict=True)
            if name in of_one[0]
        ]
        cells = "".join(f"{value:11,.{0 if value >= 100 else 2}f}" for value in values)
        ratio = f"{values[0] / values[1]:8.2f}" if values[1:] and values[1] else ""
        print(f"{name:52}{cells}{ratio}", flush=True)


def _checkout(given: str) -> Path:
    if not Path(given, "services/newsloom").is_dir():
        raise argparse.ArgumentTypeError(f"{given} is not a checkout of Newsloom")
    return Path(given).resolve()
