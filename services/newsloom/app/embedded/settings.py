"""All that `newsloom run` reads from flags, variables and newsloom.toml."""

from dataclasses import dataclass

from newsloom.app.embedded.folder import RunSettings
from newsloom.domain.errors import UserError
from newsloom.gatherer.settings import GathererSettings
from newsloom.publisher.settings import PublisherSettings
from newsloom.runtime.serving.auth import ServerSettings
from newsloom.runtime.settings.archive import ArchiveSettings
from newsloom.threader.profile import Profile


@dataclass(frozen=True)
class AllSettings:
    run: RunSettings
    server: ServerSettings
    gatherer: GathererSettings
    profile: Profile
    archive: ArchiveSettings
    publisher: PublisherSettings

    def __post_init__(self) -> None:
        written = {"--data": self.run.data, "publisher.export": self.publisher.export}
        for watched in (path for feed in self.gatherer.feeds for path in feed.path):
            for setting, path in written.items():
                if path is not None and path.resolve().is_relative_to(watched.resolve()):
                    raise UserError(
                        f"{path} is inside the feed {watched}, and would be read as news; "
                        f"set {setting} to a folder outside it"
                    )
