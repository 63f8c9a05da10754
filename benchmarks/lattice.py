"""Concepts beside pyfim with caspailleur; `newsloom lattice` and `chains`; the warm service."""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import astuple
from pathlib import Path

from benchmarks._comparing import Figures, add_options, compare, environment_of, python_of
from benchmarks.threads import PEER, SHARED, THREAD, best, run, show
from newsloom.sample import ARTICLES

CONTEXTS = {"reuters-top10": 1, "reuters-top16": 1, "reuters-top20": 1, "reuters-top100": 96}
NEWSLOOM = THREAD[0]


def show_concepts() -> None:
    print(
        f"{'':<16}{'concepts':>9}{'edges':>9}{'CPU s':>8}{'MB':>6}"
        f"{'peer s':>8}{'peer MB':>9}{'speed':>8}"
    )
    script = Path(__file__).with_name("_concepts.py")
    for name, floor in CONTEXTS.items():
        context = SHARED / f"data/contexts/{name}.dat.gz"
        (counts, seconds, peak), (peer_counts, peer_seconds, peer_peak) = (
            json.loads(subprocess.check_output([python, "-P", script, side, context, str(floor)]))
            for python, side in ((sys.executable, "ours"), (PEER[0], "peer"))
        )
        if counts != peer_counts:
            raise SystemExit(f"{name}: we found {counts}, and the peer {peer_counts}")
        print(
            f"{name:<16}{counts[0]:>9,}{counts[1]:>9,}{seconds:>8.3f}{peak:>6.0f}"
            f"{peer_seconds:>8.2f}{peer_peak:>9.0f}{peer_seconds / seconds:>7.0f}x",
            flush=True,
        )


def chains_of_a_wire(checkout: Path) -> Figures:
    settings = [f"{name}={value}" for name, value in environment_of(checkout).items()]
    command = ("env", *settings, python_of(checkout), "-m", "newsloom", "chains")
    run(*command, ARTICLES)  # it may have to compile
    cost = best(*command, SHARED / "data/wires/headlines-2011.jsonl.gz", rounds=1)
    names = ("seconds", "CPU seconds", "MB")
    return {f"chains, headlines-2011: {n}": v for n, v in zip(names, astuple(cost), strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description="With --against, only chains are timed.")
    add_options(parser, rounds=1)
    if (options := parser.parse_args()).against:
        compare(chains_of_a_wire, options.against, options.rounds)
        return
    print(f"{'':<36}{'s':>7}{'CPU s':>7}{'MB':>7}")
    for command in ("chains", "lattice"):
        show(f"{command}, the sample", best(NEWSLOOM, command, ARTICLES))
    if not SHARED.is_dir():
        print("The rest is left out: it needs the measuring data in ../shared.")
        return
    reuters, headlines = (
        SHARED / f"data/wires/{name}.jsonl.gz" for name in ("reuters-1987", "headlines-2011")
    )
    for command in ("chains", "lattice"):
        for profile in ("default", "paper"):
            cost = best(NEWSLOOM, command, reuters, "--profile", profile)
            show(f"{command}, reuters-1987, {profile}", cost)
    context = SHARED / "data/contexts/reuters-top20.dat.gz"
    cost = best(NEWSLOOM, "lattice", context, "--format", "json", "--no-articles")
    show("lattice, reuters-top20, json", cost)
    with tempfile.TemporaryDirectory() as folder:
        index = Path(folder, "headlines")
        show("chains, headlines-2011", best(NEWSLOOM, "chains", headlines, rounds=1))
        show("  keeping its index", run(NEWSLOOM, "chains", headlines, "--index", index))
        print()
        show_concepts()
        # Only now, because a child's peak memory starts from its parent's.
        from benchmarks._lattice_service import show_calls, show_indexing

        print(f"\n{'gRPC, headlines-2011':<36}{'median ms':>10}{'worst ms':>10}")
        show_calls(index)
        print()
        show_indexing(reuters, Path(folder, "reuters"))


if __name__ == "__main__":
    main()
