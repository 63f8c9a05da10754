"""Compiling into the package for any processor of this one's family, as an image needs."""

import os
import subprocess
import sys
from collections.abc import Callable

from numba.core.codegen import get_host_cpu_features

import newsloom
from newsloom.domain.errors import UserError
from newsloom.domain.jit.disk_cache import PORTABLE_CPU

# The features that each build may use. A machine loads the one with the most that it has.
BUILDS = {
    "any processor": "",
    "processors with AVX2": "+avx2,+bmi,+bmi2,+cx16,+f16c,+fma,+lzcnt,+movbe,+popcnt,+sse4.2",
}


def compile_portably(say: Callable[[str], None]) -> None:
    """A build is run as it is compiled, so one that this processor cannot run is left out."""
    if not os.access(newsloom.__path__[0], os.W_OK):
        raise UserError(f"--portable writes in {newsloom.__path__[0]}, which is read-only")
    own = {"", *get_host_cpu_features().split(",")}  # type: ignore[no-untyped-call]
    for name, features in BUILDS.items():
        if own.issuperset(features.split(",")):
            say(f"compiling for {name}")
            settings = {"NUMBA_CPU_NAME": PORTABLE_CPU, "NUMBA_CPU_FEATURES": features}
            environment = os.environ | settings | {"NUMBA_CACHE_DIR": ""}
            command = [sys.executable, "-P", "-m", "newsloom", "compile"]
            if subprocess.run(command, env=environment).returncode:
                raise UserError(f"could not compile for {name}")
