"""Install Newsloom outside the checkout, from a git URL and from a wheel, and use it."""

import gzip
import json
import subprocess
import tempfile
import urllib.request
import venv
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "services/newsloom"
SAMPLE = PACKAGE / "sample/articles.jsonl"
WIRE = ROOT.parent / "shared/data/wires/reuters-1987.jsonl.gz"
IMPORT_ALL = """
import importlib, pkgutil, newsloom
for module in pkgutil.walk_packages(newsloom.__path__, "newsloom."):
    # The transformer needs an extra.
    if not module.name.endswith(("__main__", ".multilingual.transformer")):
        importlib.import_module(module.name)
print(newsloom.__path__[0])
"""


def output(*command: object, cwd: Path) -> str:
    return subprocess.check_output([str(word) for word in command], cwd=cwd, encoding="utf-8")


def require(holds: object, fault: str) -> None:
    if not holds:
        raise SystemExit(f"the installed package is broken: {fault}")


def check_files(folder: Path) -> None:
    installed = Path(output(folder / "bin/python", "-c", IMPORT_ALL, cwd=folder).strip())
    require(installed.is_relative_to(folder), f"it was imported from {installed}")
    tracked = output("git", "ls-files", "-z", cwd=PACKAGE).rstrip("\0").split("\0")
    missing = [name for name in tracked if not (installed / name).is_file()]
    require(not missing, f"it lacks {missing}")


def threaded(folder: Path, wire: Path) -> list[dict]:
    lines = output(folder / "bin/newsloom", "thread", wire, "--format", "jsonl", cwd=folder)
    rows = [json.loads(line) for line in lines.rstrip("\n").split("\n")]
    published = {row["key"]: row["published"] for row in rows}
    arcs = [(parent["key"], row["key"]) for row in rows for parent in row["parents"]]
    require(arcs, f"{wire.name} gave no arcs")
    require(all(published[a] <= published[b] for a, b in arcs), "an arc runs back in time")
    print(f"  {wire.name}: {len(rows)} articles, {len(arcs)} arcs")
    return rows


def check_threading(folder: Path) -> None:
    threaded(folder, SAMPLE)
    if not WIRE.exists():
        print(f"  {WIRE.name}: skipped, since ../shared/data is absent")
        return
    rows = threaded(folder, WIRE)
    require(len(rows) == gzip.decompress(WIRE.read_bytes()).count(b"\n"), "articles were lost")
    largest = max(Counter(row["thread"] for row in rows).values())
    require(largest <= len(rows) * 0.02, f"one thread holds {largest} articles")


def check_serving(folder: Path) -> None:
    command = [folder / "bin/newsloom", "run", SAMPLE, "--port", "0"]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with (
        tempfile.TemporaryDirectory() as data,
        subprocess.Popen(command, cwd=data, stderr=subprocess.PIPE, text=True) as server,
    ):
        try:
            log = (json.loads(line) for line in server.stderr if line.startswith("{"))
            url = next((entry["viewer"] for entry in log if entry["message"] == "caught up"), None)
            require(url, "`newsloom run` ended early")
            require(b"<script" in direct.open(url).read(), "there is no viewer")
            require(b"<ITEM" in direct.open(f"{url}channels/main/index.cdf").read(), "no threads")
        finally:
            server.terminate()
    require(server.returncode == 0, f"`newsloom run` ended with {server.returncode}")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        venv.create(folder, with_pip=True)
        pip = (folder / "bin/pip", "--quiet", "--disable-pip-version-check")
        output(*pip, "wheel", "--no-deps", ROOT, cwd=folder)
        # No lock file and no extras: this is what a user's pip would choose.
        for source in (f"git+{ROOT.as_uri()}", next(folder.glob("*.whl"))):
            print(source, flush=True)
            output(*pip, "uninstall", "--yes", "newsloom", cwd=folder)
            output(*pip, "install", source, cwd=folder)
            check_files(folder)
        check_threading(folder)
        check_serving(folder)


if __name__ == "__main__":
    main()
