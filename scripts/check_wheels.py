"""Check that the locked dependencies install with no compiler on every supported platform."""

import os
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLATFORMS = ("x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "aarch64-apple-darwin")
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
# It has no wheel for Linux on Arm, and its build leaves out its extensions if they fail.
FROM_SOURCE = "faust-streaming"
PIP = [sys.executable, "-m", "uv", "pip"]
LOCKED = ["--quiet", "--constraint", "requirements.lock", "--no-binary", FROM_SOURCE]


def passes(label: str, *arguments: str, **environment: str) -> bool:
    command = [*PIP, *arguments, *LOCKED]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | environment, stdout=subprocess.PIPE)
    print(f"{label}: {'FAILED' if done.returncode else 'ok'}", flush=True)
    return not done.returncode


def main() -> None:
    resolve = ["compile", "pyproject.toml", "--extra", "japanese", "--only-binary", ":all:"]
    results = [
        passes(
            f"Python {python} on {platform}",
            *resolve,
            f"--python-platform={platform}",
            f"--python-version={python}",
        )
        for platform, python in product(PLATFORMS, PYTHONS)
    ]
    with tempfile.TemporaryDirectory() as folder:
        build = ["install", "--no-deps", "--no-cache", "--target", folder, FROM_SOURCE]
        label = f"{FROM_SOURCE} with no compiler"
        results.append(passes(label, *build, "--python", sys.executable, CC=f"{folder}/none"))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
