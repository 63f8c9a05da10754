"""A read-only install, for a user with no home."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from newsloom import compile_cache
from tests.support import ROOT

NOBODY = 65534
# Root may write anywhere, so it becomes nobody once it has loaded what only root may read.
SCRIPT = f"""
import os, numba, shutil, tempfile
numba.njit(lambda: 1)()
if not os.getuid():
    os.setuid({NOBODY})
from newsloom.loop import double
print(double(21))
"""


def test_a_read_only_install_compiles_into_a_private_temporary_folder():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        package, scratch = folder / "newsloom", folder / "scratch"
        for each in (package, scratch):
            each.mkdir()
        for module in ("__init__.py", "compile_cache.py"):
            shutil.copy(ROOT / "services/newsloom" / module, package)
        loop = "import numba\n@numba.njit(cache=True)\ndef double(n):\n    return 2 * n\n"
        (package / "loop.py").write_text(loop)
        for each, mode in ((folder, 0o755), (package, 0o555), (scratch, 0o777)):
            each.chmod(mode)
        env = {"PYTHONPATH": name, "HOME": f"{package}/home", "TMPDIR": str(scratch)}
        done = subprocess.run([sys.executable, "-c", SCRIPT], env=env, capture_output=True)
        assert done.stdout == b"42\n", done.stderr.decode()
        (cache,) = scratch.iterdir()
        assert cache.stat().st_mode & 0o777 == 0o700 and list(cache.rglob("*.nbi"))


@pytest.mark.parametrize("mode", [0o700, 0o777])
def test_a_folder_that_others_could_write_is_not_used(tmp_path, monkeypatch, mode):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    usual = tmp_path / f"newsloom-numba-{os.getuid()}"
    usual.mkdir()
    usual.chmod(mode)
    assert (compile_cache._private_temporary_folder() == usual) == (mode == 0o700)
