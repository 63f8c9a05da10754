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
    profile: str = Field("default", description="`default`, or `paper` for the 1998 method.")
    window: int | None = Field(
        None, description="Articles compared with; by default the profile's."
    )
    threshold: float | None = Field(
        None, description="The similarity that an arc must exceed; likewise."
    )
    parents: int | None = Field(None, description="The most parents of one article; likewise.")
    model: str | None = Field(
        None, description="A model's file from `newsloom evaluate`, in place of ours."
    )
    encoder: str = Field(
        "default",
        description="`multilingual` threads across languages better, and needs the extra "
        "`languages`. The preprocessor reads this too.",
    )
    encoder_folder: str | None = Field(
        None, description="A folder with that encoder's files, so that none is downloaded."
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
