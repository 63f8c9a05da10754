import subprocess
import sys

from newsloom.sample import ARTICLES
from tests.support import ROOT

# A loop that is loaded counts as much as one that is compiled, so the disk's cache may be warm.
SCRIPT = """
import importlib, json, sys
import newsloom
from newsloom.app.precompile.every_loop import compile_every_loop
from newsloom.domain.jit import ENTRY_POINTS

def known():
    return {(loop.__name__, kinds) for loop in ENTRY_POINTS for kinds in loop.signatures}

compile_every_loop()
before = known()
for module in sys.argv[2:]:
    importlib.import_module(module)
print("never compiled:", *(loop.__name__ for loop in ENTRY_POINTS if not loop.signatures))

rows = [json.loads(line) for line in open(sys.argv[1], encoding="utf-8")]
rows += [rows[-1] | {"title": "Der Fluss steigt und die Stadt wird nicht geräumt", "id": "de"}]
rows += [rows[-2] | {"title": "A new version", "version": 2}, rows[-3] | {"status": "canceled"}]
assert newsloom.thread(rows).threads and newsloom.chains(rows)
print("compiled later:", *(name for name, _ in known() - before))
"""


def test_compile_leaves_nothing_for_a_later_command_to_compile():
    services = ROOT / "services"
    modules = [
        ".".join(path.relative_to(services).with_suffix("").parts)
        for path in services.rglob("*.py")
        if b"\n@compiled" in path.read_bytes() and "fitting" not in path.parts  # no service fits
    ]
    done = subprocess.run([sys.executable, "-c", SCRIPT, ARTICLES, *modules], capture_output=True)
    assert not done.returncode, done.stderr.decode()
    assert done.stdout == b"never compiled:\ncompiled later:\n", "use these in every_loop.py"
