"""Where Kafka and Redis are, and how to sign in to them."""

import re
from dataclasses import dataclass, field
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, FilePath, SecretStr, field_validator, model_validator

from newsloom.runtime.settings.load import load
from newsloom.runtime.settings.validation import Section

_ADDRESS = r"(\[[0-9A-Fa-f:.]+\]|[\w.-]+):\d{1,5}"


class InstallationSettings(Section):
    prefix: str = Field(
        "newsloom",
        pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$",
        description="The start of the name of every topic, consumer group and Redis key.",
    )
    advertise: str | None = Field(
        None,
        description="The host at which other services reach this one. By default `server.host`, "
        "or the address of this machine's name if that is every interface.",
    )


class _Secured(Section):
    username: str | None = Field(None, description="The user to sign in as.")
    password: SecretStr | None = Field(None, description="That user's password.")
    ca_file: FilePath | None = Field(
        None,
        description="A PEM file of certificate authorities to trust, in place of the system's.",
    )
    cert_file: FilePath | None = Field(None, description="A PEM file with a client certificate.")
    key_file: FilePath | None = Field(
        None, description="A PEM file with the private key of `cert_file`."
    )

    @property
    def secret(self) -> str | None:
        return self.password.get_secret_value() if self.password else None

    def _check_files(self, tls: bool, how: str) -> None:
        if not tls and (self.ca_file or self.cert_file):
            raise ValueError(f"certificates are set but TLS is off; {how}")
        if (self.cert_file is None) != (self.key_file is None):
            raise ValueError("cert_file and key_file must be set together")


class KafkaSettings(_Secured):
    servers: str = Field(
        "127.0.0.1:9092", description="The bootstrap brokers, as HOST:PORT, separated by commas."
    )
    tls: bool = Field(False, description="Whether to connect to the brokers over TLS.")
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = Field(
        None,
        description="`PLAIN`, `SCRAM-SHA-256` or `SCRAM-SHA-512`, to sign in with `username` and "
        "`password`.",
    )
    partitions: int = Field(
        8,
        ge=1,
        le=1024,
        description="The partitions of each new topic, and so the most instances of a service "
        "that can share work. It cannot be changed later.",
    )
    replicas: int | None = Field(
        None,
        ge=1,
        description="The replication factor of each new topic. By default 3, or fewer on a "
        "smaller Kafka.",
    )
    retention_hours: float = Field(
        168,
        gt=0,
        description="How long killed text may stay in Kafka. Input that waits for 80% of this "
        "time expires unread.",
    )
    session_seconds: float = Field(
        10,
        ge=1,
        le=300,
        description="How long an unresponsive instance keeps its partitions before another takes "
        "over.",
    )

    @field_validator("servers")
    @classmethod
    def _are_addresses(cls, servers: str) -> str:
        servers = servers.replace(" ", "")
        if not re.fullmatch(f"{_ADDRESS}(,{_ADDRESS})*", servers):
            raise ValueError("write HOST:PORT, with commas between several")
        return servers

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        self._check_files(self.tls, "set kafka.tls")
        given = [self.sasl_mechanism, self.username, self.password]
        if any(given) and not all(given):
            raise ValueError("sasl_mechanism, username and password must be set together")
        return self


class RedisSettings(_Secured):
    url: SecretStr = Field(
        SecretStr("redis://127.0.0.1:6379/0"),
        description="The server's address. Use `rediss://` for TLS.",
    )

    @property
    def tls(self) -> bool:
        return self.url.get_secret_value().startswith("rediss://")

    @property
    def address(self) -> str:
        """The URL's host and port, which are safe to show."""
        return urlsplit(self.url.get_secret_value()).netloc.rpartition("@")[2]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not self.url.get_secret_value().startswith(("redis://", "rediss://")):
            raise ValueError("url must begin with redis:// or rediss://")
        try:
            urlsplit(self.url.get_secret_value()).port  # noqa: B018
        except ValueError:
            # Its own message would quote a password that has an unescaped / or # in it.
            raise ValueError("url has a bad port; or move its password to redis.password") from None
        self._check_files(self.tls, "begin redis.url with rediss://")
        return self


@dataclass(frozen=True)
class ClusterSettings:
    installation: InstallationSettings = field(default_factory=InstallationSettings)
    kafka: KafkaSettings = field(default_factory=KafkaSettings)
    redis: RedisSettings = field(default_factory=RedisSettings)

    @classmethod
    def load(cls) -> Self:
        return cls(
            load(InstallationSettings, "cluster"),
            load(KafkaSettings, "kafka"),
            load(RedisSettings, "redis"),
        )
