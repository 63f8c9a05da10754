import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pytest
from numba import TypingError
from numba.core.codegen import get_host_cpu_features

from newsloom.domain.jit import by_address, compiled_in_place, compiled_inner
from tests.support import ROOT

SOURCES = {
    "domain/rate.py": "RATE = 2\n",
    "domain/doubled.py": "from newsloom.domain.rate import (\n    RATE,\n)\nDOUBLED = 2 * RATE\n",
    "domain/unrelated.py": "OTHER = 1\n",
    "service/loop.py": """
from newsloom.domain import doubled
from newsloom.domain.jit import compiled

@compiled
def scaled(values, at):
    return values[at] * doubled.DOUBLED
""",
}
OUTER = """
import numpy
from newsloom.domain.jit import compiled
from newsloom.service.loop import scaled

@compiled
def twice(values, at):
    return 2 * scaled(values, at)

print(twice(numpy.arange(2), 1), len(scaled.stats.cache_hits))
"""
CALL = """
import numpy, sys
from newsloom.service.loop import scaled
print(scaled(numpy.arange(9)[:2], {}), "kept" if scaled.stats.cache_hits else "compiled")
assert not (scaled.stats.cache_hits and "numba.np.linalg" in sys.modules), "the compiler was loaded"
"""


@pytest.fixture
def package(tmp_path):
    for name, source in SOURCES.items():
        path = tmp_path / "newsloom" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)
    (tmp_path / "newsloom/__init__.py").touch()
    shutil.copytree(ROOT / "services/newsloom/domain/jit", tmp_path / "newsloom/domain/jit")
    return tmp_path / "newsloom"


def call(package, at=1, **settings):
    command = [sys.executable, "-B", "-c", CALL.format(at)]
    done = subprocess.run(
        command, cwd=package.parent, env=os.environ | settings, capture_output=True, text=True
    )
    return done.stderr if done.returncode else done.stdout.strip()


def test_code_is_compiled_again_only_when_something_compiled_into_it_changes(package):
    assert call(package) == "4 compiled"
    (package / "domain/unrelated.py").write_text("OTHER = 2\n")
    assert call(package) == "4 kept"
    (package / "domain/rate.py").write_text("RATE = 20\n")
    assert call(package) == "40 compiled"
    assert "IndexError" in call(package, at=3, NUMBA_BOUNDSCHECK="1")


def test_a_loop_that_was_loaded_can_be_compiled_into_another(package):
    assert call(package) == "4 compiled"
    loop = package / "service/outer.py"
    loop.write_text(OUTER)
    done = subprocess.run(
        [sys.executable, "-B", "-m", "newsloom.service.outer"],
        cwd=package.parent,
        capture_output=True,
    )
    assert done.stdout == b"8 1\n", done.stderr.decode()


def test_processes_that_start_together_compile_once_and_share_the_result(package):
    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(call, [package] * 2)) == ["4 compiled", "4 kept"]


def test_portable_code_is_loaded_only_by_a_processor_that_has_its_features(package, tmp_path):
    features = get_host_cpu_features()
    needed = max(each for each in features.split(",") if each.startswith("+"))
    portably = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": needed, "NUMBA_CACHE_DIR": ""}
    assert call(package, **portably) == "4 compiled"
    elsewhere = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    assert call(package, **elsewhere) == "4 kept"
    lacking = features.replace(needed, f"-{needed[1:]}", 1)
    assert call(package, **elsewhere, NUMBA_CPU_FEATURES=lacking) == "4 compiled"


def test_a_tuple_passed_by_address_is_read_and_written_like_any_other():
    class Inner(NamedTuple):
        values: np.ndarray

    @by_address
    class Outer(NamedTuple):
        step: int
        inner: Inner
        totals: np.ndarray

    @compiled_inner
    def first(inner):
        return inner.values[0]

    @compiled_in_place
    def accumulate(outer):
        for n in range(len(outer.totals)):
            outer.totals[n] += first(outer.inner) + outer.step

    totals = np.ones(3, np.int64)
    accumulate(Outer(10, Inner(totals), totals))
    assert totals.tolist() == [12, 23, 23], "arrays that share memory must still see each other"


def test_the_private_parts_of_numba_still_do_what_we_use_them_for():
    @compiled_inner
    def add(one, other):
        return one + other

    @compiled_in_place
    def total(narrow, wide):
        return add(narrow[0], 1) + add(wide[0], 2) + add(3, narrow[0])

    assert total(np.ones(1, np.int8), np.ones(1, np.int32)) == 9
    assert len(add.signatures) == 1, "`get_call_template` no longer widens integers"
    (inner,) = add.overloads.values()
    assert type(inner.library).__name__ == "_InnerLibrary", "our compiler is no longer used"

    @compiled_in_place
    def allocate():
        return np.zeros(1)[0]

    with pytest.raises(TypingError, match="zeros"):
        allocate()
