"""The [threader] section, which every command that threads reads alike."""

from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from newsloom.runtime.settings.load import load
from newsloom.runtime.settings.validation import Section
from newsloom.threader.profile import Profile

if TYPE_CHECKING:
    from newsloom.preprocessor.analyzer import Analyzer


class ThreaderSettings(Section):
    profile: str = Field(
        "default",
        description="The threading method: `default`, or `paper` for the original one of 1998.",
    )
    window: int | None = Field(
        None,
        description="How many recent articles a new one is compared with. By default 20,000, or 5 "
        "under `paper`.",
    )
    threshold: float | None = Field(
        None,
        description="The similarity that two articles must exceed to be linked. By default 0, or "
        "0.18 under `paper`.",
    )
    parents: int | None = Field(
        None,
        description="How many earlier articles one article may follow. By default 3, or half the "
        "window under `paper`.",
    )
    model: str | None = Field(
        None,
        description="A model file from `newsloom evaluate --refit`, in place of the bundled model.",
    )
    encoder: str = Field(
        "default",
        description="`multilingual` threads across languages better, and needs the extra "
        "`languages`. The preprocessor reads this too.",
    )
    encoder_folder: str | None = Field(
        None,
        description="A folder with the multilingual encoder's files, so that they are not "
        "downloaded.",
    )


def load_profile(
    profile: str | None = None,
    window: int | None = None,
    threshold: float | None = None,
    parents: int | None = None,
    encoder: str | None = None,
) -> Profile:
    flags = {"profile": profile, "window": window, "threshold": threshold, "parents": parents}
    found = load(ThreaderSettings, "threader", encoder=encoder, **flags)
    model = Path(found.model) if found.model else None
    folder = Path(found.encoder_folder) if found.encoder_folder else None
    return Profile.named(
        found.profile, found.window, found.threshold, found.parents, model, found.encoder, folder
    )


def analyzer_for(profile: Profile) -> "Analyzer":
    """Loads the profile's encoder, and downloads it if need be."""
    from newsloom.preprocessor.analyzer import Analyzer
    from newsloom.preprocessor.multilingual.sentence_encoder import SentenceEncoder

    if profile.encoder == "default":
        return Analyzer(profile.name)
    return Analyzer(profile.name, encode=SentenceEncoder(profile.encoder_folder).encode)
