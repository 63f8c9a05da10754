"""Making the topics, or checking those made beforehand and changing only what must change."""

from collections.abc import Callable, Mapping
from typing import Any

from kafka import errors
from kafka.admin import ConfigResource

from newsloom.domain.errors import UserError
from newsloom.runtime.kafka.topics import LEAST_RECORD_BYTES
from newsloom.runtime.settings.cluster import KafkaSettings

SAFE_REPLICAS = 3
SIZE, IN_STEP = "max.message.bytes", "min.insync.replicas"
# Asking again would not change these answers.
_REFUSALS = (
    errors.PolicyViolationError,
    errors.InvalidConfigurationError,
    errors.InvalidRequestError,
    errors.TopicAuthorizationFailedError,
    errors.ClusterAuthorizationFailedError,
)

Configs = Mapping[str, str]


def provide(admin: Any, settings: KafkaSettings, wanted: Mapping[str, Configs]) -> None:
    existing = replica_counts(admin, list(wanted))
    refusals = [
        _update(admin, name, {**configs, **_durability(existing[name])}, existing[name])
        for name, configs in wanted.items()
        if name in existing
    ]
    if missing := [name for name in wanted if name not in existing]:
        replicas = intended_replicas(admin, settings)
        refusals += [
            _create(admin, name, {**wanted[name], **_durability(replicas)}, settings, replicas)
            for name in missing
        ]
    # All at once, since another team may have to be asked. Going on could lose writes, or keep
    # killed text for longer than we say.
    if any(refusals):
        raise UserError(". ".join(filter(None, refusals)))
    admin.wait_for_topics(list(wanted), timeout_ms=30_000)


def replica_counts(admin: Any, names: list[str]) -> dict[str, int]:
    """Of those topics that exist, in the partition that has fewest."""
    present = sorted(set(names) & set(admin.list_topics()))
    return {
        topic["name"]: min(len(each["replica_nodes"]) for each in topic["partitions"])
        for topic in (admin.describe_topics(present) if present else ())
        if topic["partitions"]
    }


def intended_replicas(admin: Any, settings: KafkaSettings) -> int:
    """Some brokers may be down, so what Kafka asks for its own topics counts too."""
    if settings.replicas:
        return settings.replicas
    brokers = admin.describe_cluster()["brokers"]
    its_own = "offsets.topic.replication.factor"
    live = min(brokers, key=lambda broker: broker.get("is_fenced", False))
    found = _configs(admin, "BROKER", str(live["broker_id"]))
    return min(SAFE_REPLICAS, max(len(brokers), int(found.get(its_own) or 1)))


def _durability(replicas: int) -> Configs:
    """What is acknowledged must outlive a power cut: on a second broker, or else on the disk."""
    return {IN_STEP: "2"} if replicas >= SAFE_REPLICAS else {IN_STEP: "1", "flush.messages": "1"}


def _configs(admin: Any, kind: str, name: str) -> Configs:
    """Empty if we may not see them."""
    answer = admin.describe_configs([ConfigResource(kind, name)], config_filter="all")
    return {key: config["value"] for key, config in answer[kind.lower()][name].items()}


def _suits(key: str, found: str | None, wanted: str, replicas: int) -> bool:
    if found and key == SIZE:
        return int(found) >= LEAST_RECORD_BYTES
    if found and key == IN_STEP:
        return int(wanted) <= int(found) <= replicas
    return found == wanted


def _update(admin: Any, name: str, wanted: Configs, replicas: int) -> str:
    def alter(configs: Configs) -> None:
        resource = ConfigResource("TOPIC", name, dict(configs))
        answer = admin.alter_configs([resource], raise_on_unknown=False, incremental=True)
        if (outcome := answer["topic"][name]) != "OK":  # the error, as text
            kind = next((each for each in _REFUSALS if each.__name__ in outcome), errors.KafkaError)
            raise kind(outcome.partition(f"{kind.__name__}: ")[2] or outcome)

    found = _configs(admin, "TOPIC", name)
    changes = {k: v for k, v in wanted.items() if not _suits(k, found.get(k), v, replicas)}
    remedy = "set" if found else "let us describe its configs, which must be"
    return _ask(alter, changes, f"change topic {name}", remedy) if changes else ""


def _create(admin: Any, name: str, wanted: Configs, settings: KafkaSettings, replicas: int) -> str:
    def create(configs: Configs) -> None:
        shape = {"num_partitions": settings.partitions, "replication_factor": replicas}
        asked = {name: shape | {"configs": dict(configs)}}
        (answer,) = admin.create_topics(asked, raise_errors=False)["topics"]
        kind = errors.for_code(answer["error_code"])
        # Another service may be starting too.
        if kind not in (errors.NoError, errors.TopicAlreadyExistsError):
            raise kind(answer["error_message"])

    # A topic that no ACL lets us see looks the same as one that is missing.
    remedy = f"let us use it, or make it with {settings.partitions} partitions and"
    return _ask(create, wanted, f"create topic {name}", remedy)


def _ask(request: Callable[[Configs], None], configs: Configs, what: str, remedy: str) -> str:
    """Gives the refusal, if any. Our largest record may be its cause, so the least is tried too."""
    modest = {**configs, SIZE: str(LEAST_RECORD_BYTES)} if SIZE in configs else configs
    try:
        request(configs)
    except _REFUSALS as error:
        if modest != configs:
            return _ask(request, modest, what, remedy)
        listed = ", ".join(f"{key}={value}" for key, value in configs.items())
        cause = error.args[0] or type(error).__name__
        return f"Kafka refused to {what} ({cause}); have its owner {remedy} {listed}"
    return ""
