"""The settings that make the one engine the paper's method or the default."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from newsloom.domain.errors import UserError
from newsloom.domain.signature import ENCODERS

LARGEST_WINDOW = 1_000_000
SHIPPED_MODEL = Path(__file__).with_name("model.npy")


@dataclass(frozen=True)
class Profile:
    name: str
    window: int
    threshold: float  # an arc's similarity must be above this
    parents: int
    model: Path = SHIPPED_MODEL
    encoder: str = "default"
    encoder_folder: Path | None = None  # its files, if they are not to be downloaded

    @property
    def paper(self) -> bool:
        return self.name == "paper"

    @property
    def anchors(self) -> int:
        """How many articles may stay on after the window, to keep their threads alive."""
        return 0 if self.paper else self.window // 2

    @classmethod
    def named(
        cls,
        name: str = "default",
        window: int | None = None,
        threshold: float | None = None,
        parents: int | None = None,
        model: Path | None = None,
        encoder: str = "default",
        encoder_folder: Path | None = None,
    ) -> Self:
        if name == "paper":
            size = 5 if window is None else window
            profile = cls(name, size, 0.18, max(1, size // 2))
        elif name == "default":
            profile = cls(name, 20_000 if window is None else window, 0.0, 3)
        else:
            raise UserError(f"there is no profile {name!r}: choose default or paper")
        profile = replace(
            profile,
            threshold=profile.threshold if threshold is None else threshold,
            parents=profile.parents if parents is None else parents,
            model=model or profile.model,
            encoder=encoder,
            encoder_folder=encoder_folder,
        )
        if not 1 <= profile.window <= LARGEST_WINDOW:
            raise UserError(f"the window must hold from 1 to {LARGEST_WINDOW:,} articles")
        if not 0 <= profile.threshold <= 1:
            raise UserError("the threshold must be from 0 to 1")
        if profile.parents < 1:
            raise UserError("an article must be allowed at least one parent")
        if encoder not in ENCODERS:
            raise UserError(f"there is no encoder {encoder!r}: choose {' or '.join(ENCODERS)}")
        if profile.paper and encoder != "default":
            raise UserError("the paper profile compares words alone, so it takes no encoder")
        return profile
