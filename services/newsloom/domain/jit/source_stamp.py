"""A checksum of all the source that a module's compiled loops can hold."""

import re
import zlib
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parents[3]
_IMPORT = re.compile(r"^(?:from|import) (newsloom[\w.]*)(?: import (\([^)]*|.*))?", re.MULTILINE)


@cache
def source_stamp(module: str, seed: int) -> int:
    return zlib.crc32(b"".join(map(_source, sorted(_imported_by(module)))), seed)


def _imported_by(module: str) -> frozenset[str]:
    """The module, and each of ours that it imports, directly or not."""
    found, waiting = {module}, [module]
    while waiting:
        new = _imports(waiting.pop()) - found
        found |= new
        waiting += new
    return frozenset(found)


@cache
def _imports(module: str) -> set[str]:
    """Read from the text, because an imported constant keeps no trace of its module."""
    modules = set()
    for package, names in _IMPORT.findall(_source(module).decode()):
        modules |= {package, *(f"{package}.{name}" for name in re.findall(r"\b[a-z_]\w*", names))}
    return set(filter(_source, modules))


@cache
def _source(module: str) -> bytes:
    path = _ROOT.joinpath(*module.split("."))
    files = filter(Path.is_file, (path.with_suffix(".py"), path / "__init__.py"))
    return b"".join(file.read_bytes() for file in files)
