"""The [archive] section, which the publisher and the lattice must read alike."""

from pydantic import Field

from newsloom.runtime.settings.validation import Section


class ArchiveSettings(Section):
    retention_days: float = Field(
        0,
        ge=0,
        allow_inf_nan=False,
        description="How many days a thread is kept after its latest article, counted back from "
        "the channel's newest article. With 0, everything is kept.",
    )
