"""The `[gatherer]` section, and its `[[gatherer.feeds]]`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    Field,
    IPvAnyNetwork,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from newsloom.domain.errors import UserError
from newsloom.domain.zones import zone_named
from newsloom.gatherer import feed_names
from newsloom.gatherer.formats import ReadOptions
from newsloom.runtime.settings.validation import Section

_OPML_HEAD_BYTES = 2048


class FeedSettings(Section):
    url: SecretStr | None = Field(
        None, description="The address of a feed, sitemap, OPML list or AP feed to poll."
    )
    path: tuple[Path, ...] = Field(
        (), description="A hot folder, an OPML list, or one or more files."
    )
    name: str | None = Field(
        None,
        pattern=feed_names.NAME,
        description="By default it is made from `url` or `path`. A feed with only a name holds "
        "the settings for pushes to that name.",
    )
    channel: str = Field(
        feed_names.MAIN,
        pattern=feed_names.NAME,
        description="The channel that its articles go into.",
    )
    zone: str | None = Field(
        None, description="The time zone of times that name none. By default, UTC."
    )
    interval: float | None = Field(
        None, ge=0.05, description="Seconds between polls, in place of `gatherer.interval`."
    )
    api_key: SecretStr | None = Field(
        None, description="A key to send in the `x-api-key` header, to the feed's host only."
    )
    full_text: bool = Field(
        False, description="Whether to fetch the page of an item that has only a summary."
    )
    hold_open_embargoes: bool = Field(
        True,
        description="Whether to hold an item whose embargo has no release time. Turn it off for "
        "an agency that sends empty embargoes as placeholders.",
    )
    cancel_is_final: bool = Field(
        True,
        description="Whether `canceled` withdraws an article for good. Turn it off for a sender "
        "that may undo it, such as Superdesk.",
    )
    columns: dict[str, str] = Field(
        {}, description="The column or JSON key for each field, as in `{ title = 'Overskrift' }`."
    )
    date_order: Literal["dmy", "mdy"] | None = Field(
        None, description="`dmy` or `mdy`, for dates like 01/02/2025."
    )
    encoding: str | None = Field(None, description="The encoding of files that are not UTF-8.")

    @field_validator("path", mode="before")
    @classmethod
    def _one_or_more(cls, path: object) -> object:
        return [path] if isinstance(path, str | Path) else path

    @field_validator("url")
    @classmethod
    def _is_on_the_web(cls, url: SecretStr | None) -> SecretStr | None:
        if url is not None and not is_web_address(url.get_secret_value()):
            raise ValueError("a feed's address begins with http:// or https:// and names a host")
        return url

    @field_validator("api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key and not (key.get_secret_value().isascii() and key.get_secret_value().isprintable()):
            raise ValueError("a key is one line of ASCII characters")
        return key

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.url and self.path:
            raise ValueError("a feed has a url or a path, not both")
        if not (self.url or self.path or self.name):
            raise ValueError("a feed needs a url, a path or, to take pushes, a name")
        try:
            self.read_options()
        except UserError as error:
            raise ValueError(str(error)) from None
        return self

    @property
    def address(self) -> str:
        return self.url.get_secret_value() if self.url else ""

    @property
    def location(self) -> str:
        """Safe to show."""
        return feed_names.shown(self.address) if self.url else ", ".join(map(str, self.path))[:500]

    @property
    def feed(self) -> str:
        """The name that its articles carry."""
        name = self.name or (
            feed_names.name_for(self.address) if self.url else str(self.path[0].absolute())
        )
        return feed_names.in_channel(name, self.channel)

    def read_options(self, base_url: str = "") -> ReadOptions:
        return ReadOptions(
            zone=zone_named(self.zone) if self.zone else UTC,
            columns=self.columns,
            date_order=self.date_order,
            encoding=self.encoding,
            base_url=base_url,
        )


class GathererSettings(Section):
    feeds: tuple[FeedSettings, ...] = Field(
        (), description="The feeds, each in a `[[gatherer.feeds]]` section."
    )
    interval: float = Field(60, ge=0.05, description="Seconds between polls of a feed.")
    timeout: float = Field(
        30, gt=0, le=600, description="Seconds allowed for one fetch, with its redirects and body."
    )
    settle: float = Field(
        2, gt=0, description="Seconds that a watched file must stay unchanged before it is read."
    )
    host_delay: float = Field(
        1, ge=0, description="Seconds between one host's pages when fetching full text."
    )
    allow_private: tuple[IPvAnyNetwork, ...] = Field(
        (),
        description="Private networks that feeds' links and redirects, and watches' alerts, may "
        "reach, such as `['10.1.0.0/16']`.",
    )

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        for name, count in Counter(feed.feed for feed in self.feeds).items():
            if count > 1:
                raise ValueError(f"{count} feeds are called {name}; give each a name of its own")
        return self

    def with_feeds(
        self,
        locations: Sequence[str],
        channel: str = feed_names.MAIN,
        zone: str | None = None,
        columns: Mapping[str, str] | None = None,
        date_order: str | None = None,
        encoding: str | None = None,
    ) -> Self:
        """Adds a command line's feeds. Its plain files make up one feed between them."""
        places: list[dict[str, Any]] = []
        files = []
        for location in locations:
            path = Path(location)
            if "://" in location:
                places.append({"url": location})
            elif path.is_dir() or is_opml(path):
                places.append({"path": path})
            elif path.is_file():
                files.append(path)
            else:
                raise UserError(f"{location} is not a file, a folder or an http(s) address")
        if files:
            places.append({"path": files, "name": feed_names.FILES_FEED})
        common = {"zone": zone, "date_order": date_order, "encoding": encoding}
        try:
            added = [
                FeedSettings.model_validate(
                    place | common | {"channel": channel, "columns": columns or {}}
                )
                for place in places
            ]
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault["msg"].removeprefix("Value error, ")
            raise UserError(
                f"a channel's name is {feed_names.NAME_RULE}"
                if "channel" in fault["loc"]
                else cause
            ) from None
        # Where both name a feed, the file's entry wins, since it can say more.
        feeds = {feed.feed: feed for feed in (*added, *self.feeds)}
        return self.model_copy(update={"feeds": tuple(feeds.values())})


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def is_opml(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            head = file.read(_OPML_HEAD_BYTES).replace(b"\0", b"").lower()
    except OSError:
        return False
    return head.lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"<") and b"<opml" in head
