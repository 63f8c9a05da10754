"""The [publisher] section."""

import base64
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, HttpUrl, SecretStr, field_validator, model_validator

from newsloom.domain.errors import UserError
from newsloom.publisher.matching.parser import parse_words
from newsloom.runtime.settings.validation import Section

SHORTEST_SECRET = 24  # bytes, as Standard Webhooks asks


class Webhook(Section):
    name: str = Field(
        pattern=r"^[A-Za-z0-9][\w.-]{0,63}$",
        description="Its progress is stored under this name, so do not change it.",
    )
    url: HttpUrl = Field(description="Where updates are posted.")
    secret: SecretStr = Field(
        description="The signing key: `whsec_` and at least 24 random bytes in base 64."
    )
    format: Literal["cloudevents", "cdf"] = Field(
        "cloudevents", description="`cloudevents` or `cdf`."
    )
    channel: str = Field("main", description="The channel to follow.")
    thread: int = Field(0, ge=0, description="Follow only this thread, through merges and splits.")
    words: str = Field("", description="Follow only articles that match this search.")
    bodies: bool = Field(False, description="Include articles' full text.")

    @property
    def key(self) -> bytes:
        return signing_key(self.secret.get_secret_value())

    @field_validator("secret")
    @classmethod
    def _is_a_key(cls, secret: SecretStr) -> SecretStr:
        if len(signing_key(secret.get_secret_value())) < SHORTEST_SECRET:
            raise ValueError("make one with: echo whsec_$(openssl rand -base64 32)")
        return secret

    @field_validator("words")
    @classmethod
    def _is_a_search(cls, words: str) -> str:
        try:
            if words.strip():
                parse_words(words)
        except UserError as error:
            raise ValueError(str(error)) from None
        return words


class PublisherSettings(Section):
    data: Path = Field(Path("data/publisher"), description="The archive's folder, in a cluster.")
    threader: str = Field("127.0.0.1:8477", description="A threader's gRPC address, in a cluster.")
    gatherer: str = Field("127.0.0.1:8473", description="A gatherer's gRPC address, in a cluster.")
    lattice: str = Field("127.0.0.1:8479", description="A lattice's gRPC address, in a cluster.")
    public_url: HttpUrl | None = Field(
        None,
        description="The address that clients use, if Newsloom is behind a proxy. Links are made "
        "from it.",
    )
    allowed_origins: tuple[str, ...] = Field(
        (), description="Sites whose pages may read the news, such as `https://www.example.org`."
    )
    export: Path | None = Field(
        None,
        description="A folder in which to keep CDF, Atom and XML files up to date, for a static "
        "web server.",
    )
    export_url: HttpUrl | None = Field(
        None, description="The address at which the `export` folder is served."
    )
    webhooks: tuple[Webhook, ...] = Field(
        (), description="The webhooks, each in a `[[publisher.webhooks]]` section."
    )

    @field_validator("allowed_origins")
    @classmethod
    def _are_origins(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(_as_browsers_send, origins))

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.export and not self.export_url:
            raise ValueError("export needs export_url, since CDF's links are absolute")
        if len({webhook.name for webhook in self.webhooks}) < len(self.webhooks):
            raise ValueError("two webhooks have the same name")
        return self


def base_of(url: HttpUrl) -> str:
    return str(url).rstrip("/") + "/"


def _as_browsers_send(origin: str) -> str:
    """In lower-case ASCII, with no default port and no closing slash."""
    if re.fullmatch(r"(?i)https?://[^/?#@*\s]+/?", origin):
        with suppress(ValueError):
            return str(HttpUrl(origin)).removesuffix("/")
    raise ValueError("name each site as in https://www.example.org, with no path or wildcard")


def signing_key(secret: str) -> bytes:
    """Empty if the secret is not in base 64."""
    try:
        return base64.b64decode(secret.removeprefix("whsec_"), validate=True)
    except ValueError:
        return b""
