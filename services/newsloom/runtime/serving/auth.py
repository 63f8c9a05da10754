"""Where a service listens, and who may call it."""

import hmac
import ipaddress
import re
from typing import Self

from pydantic import Field, FilePath, SecretStr, field_validator, model_validator

from newsloom.runtime.errors import Forbidden, Unauthenticated
from newsloom.runtime.settings.validation import Section

MAX_MESSAGE_BYTES = 64 << 20
MAX_NAME = 64


class ServerSettings(Section):
    host: str = Field(
        "127.0.0.1", description="The address to listen on. Anything but loopback needs a token."
    )
    port: int = Field(
        8470, ge=0, le=65535, description="The HTTP port. With 0, any free port is taken."
    )
    grpc_port: int | None = Field(
        None, ge=0, le=65535, description="The gRPC port. By default, the one after `port`."
    )
    token: SecretStr | None = Field(
        None, description="A bearer token that may read, push and edit."
    )
    tokens: dict[str, SecretStr] = Field(
        {},
        description="More such tokens, as a table of `name = token`. The history of edits shows "
        "the name.",
    )
    read_token: SecretStr | None = Field(None, description="A bearer token that may only read.")
    tls_cert: FilePath | None = Field(
        None,
        description="A PEM file with the certificate chain. It turns on TLS for HTTP and gRPC.",
    )
    tls_key: FilePath | None = Field(
        None, description="A PEM file with the private key of `tls_cert`."
    )
    tls_ca: FilePath | None = Field(
        None,
        description="A PEM file of certificate authorities to trust when calling other services.",
    )

    @field_validator("token", "read_token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        if token is not None and not re.fullmatch(r"[!-~]+", token.get_secret_value()):
            raise ValueError("a token is one or more ASCII characters, with no spaces")
        return token

    @field_validator("tokens")
    @classmethod
    def _are_named(cls, tokens: dict[str, SecretStr]) -> dict[str, SecretStr]:
        for name, token in tokens.items():
            if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME):
                raise ValueError(f"a token's name is 1 to {MAX_NAME} printable characters")
            cls._fits_a_header(token)
        return tokens

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        if not self.guarded and not is_loopback(self.host):
            raise ValueError(f"set server.token to listen on {self.host}, which others can reach")
        if self.read_token in self.edit_tokens.values():
            raise ValueError("token and read_token must differ, or every reader could edit")
        if len(set(self.edit_tokens.values())) < len(self.edit_tokens):
            raise ValueError("tokens must all differ, or an edit could not be put to one name")
        if (self.tls_cert is None) != (self.tls_key is None):
            raise ValueError("tls_cert and tls_key must be set together")
        return self

    @property
    def guarded(self) -> bool:
        return bool(self.edit_tokens) or self.read_token is not None

    @property
    def edit_tokens(self) -> dict[str, SecretStr]:
        """By name; `token` has none."""
        return ({"": self.token} if self.token else {}) | self.tokens

    def address(self, port: int) -> str:
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def bearer(header: str | None) -> str | None:
    """The token in an Authorization header."""
    scheme, _, token = (header or "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def authorize(settings: ServerSettings, presented: str | None, edit: bool) -> str:
    """Gives the token's name, if it has one."""
    if not settings.guarded:
        return ""
    for name, token in settings.edit_tokens.items():
        if _matches(token, presented):
            return name
    if not _matches(settings.read_token, presented):
        raise Unauthenticated("send a valid token, as 'Authorization: Bearer TOKEN'")
    if edit:
        raise Forbidden("this token can only read")
    return ""


def _matches(token: SecretStr | None, presented: str | None) -> bool:
    if token is None or presented is None:
        return False
    return presented.isascii() and hmac.compare_digest(token.get_secret_value(), presented)
