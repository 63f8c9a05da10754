"""Data files in the wheels of packages that are slow to import."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path


def bundled_file(package: str, name: str) -> Path:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named {package!r}", name=package)
    return Path(spec.origin).parent / name


@cache
def english_tags() -> dict[str, str]:
    """Each spelling's commonest part of speech, from Brill's lexicon in TextBlob's wheel.

    TextBlob's own reader imports NLTK, and takes 0.6 s against 0.03 s for this.
    """
    text = bundled_file("textblob", "en/en-lexicon.txt").read_text(encoding="utf-8")
    fields = text.rpartition(";;;")[2].split()  # after the opening comment
    return dict(zip(fields[::2], fields[1::2], strict=True))
