import platform
import subprocess
import sys

import pytest

PROGRAM = """
import gc, weakref
from newsloom.runtime.gc_tuning import shorten_pauses

class Ring:
    def __init__(self):
        self.next = self

loaded = Ring()
shorten_pauses()
assert not any(each is loaded for each in gc.get_objects())

dropped = weakref.ref(Ring())
kept = [Ring() for _ in range(100_000)]
assert dropped() is None
"""


def test_the_collector_skips_what_was_loaded_and_still_frees_later_cycles():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it is about glibc's allocator")
def test_zeros_take_no_memory_however_often_they_are_made_again():
    script = """
import numpy as np
from newsloom.runtime.gc_tuning import keep_zeros_free
def pages(): return int(open("/proc/self/statm").read().split()[1])
keep_zeros_free()
before, kept = pages(), []
for _ in range(40):
    kept = [*kept[-7:], np.zeros(3 << 20, np.uint8)]
print(pages() - before)
"""
    assert int(subprocess.check_output([sys.executable, "-c", script])) < 500
