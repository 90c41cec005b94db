"""Creates the two topics, and refuses settings under which Kafka would lose history or keep
erased keys."""

# pyright: reportMissingTypeStubs=false

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from kafka import KafkaAdminClient, errors
from kafka.admin import ConfigResource, ConfigResourceType

from ..errors import Damaged, InvalidInput
from .broker import Broker, Place
from .clients import connect, translated
from .endpoint import Endpoint, Refused
from .records import PART_BYTES, SEGMENT_BYTES, label_of
from .settings import KafkaSettings

_NO_LOSS = {"unclean.leader.election.enable": "false"}
_COMMITS = {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1", **_NO_LOSS}
_KEYS = {"cleanup.policy": "compact", **_NO_LOSS}
_MIN_RECORD_BYTES = PART_BYTES + (64 << 10)


class Topics(NamedTuple):
    commits: str
    keys: str
    partitions: int
    identity: str
    """Differs on another cluster, and after either topic is deleted and made again."""

    def places(self) -> list[Place]:
        return [Place(t, n) for t in (self.commits, self.keys) for n in range(self.partitions)]


def checked_topics(
    endpoint: Endpoint, settings: KafkaSettings, known: Topics | None, admit: Callable[[str], None]
) -> Topics:
    """Creates them if they are missing, unless this process has `known` them."""
    commits, keys = f"{settings.kafka_topic}-commits", f"{settings.kafka_topic}-keys"
    erasing = {
        "segment.bytes": str(SEGMENT_BYTES),
        "min.compaction.lag.ms": "0",
        "max.compaction.lag.ms": str(settings.kafka_compaction_s * 1000),
    }
    with translated(endpoint), connect(endpoint, KafkaAdminClient) as admin:
        found = _describe(admin, commits, keys)
        if commits not in found and known is None:
            try:
                admit("")
            except InvalidInput:
                # A process that started beside this one may have made and claimed them meanwhile.
                if commits not in (found := _describe(admin, commits, keys)):
                    raise
        if commits not in found and known is None:
            # The keys' topic comes first, and so settles the count between racing processes.
            if keys not in found:
                found |= _create(admin, settings, keys, settings.kafka_partitions, _KEYS | erasing)
            found |= _create(admin, settings, commits, len(found[keys]["partitions"]), _COMMITS)
        for name in (commits, keys):
            if name not in found:
                raise Damaged(f"Topic {name} is gone from {endpoint.name}. Restore it.")
        _check_configs(admin, settings, commits, _COMMITS, {})
        _check_configs(admin, settings, keys, _KEYS, erasing)
    count = len(found[commits]["partitions"])
    if len(found[keys]["partitions"]) != count:
        raise Damaged(f"Topics {commits} and {keys} must have the same number of partitions.")
    identity = "-".join(
        str(found[name]["topic_id"]).replace("-", "")[:16] for name in sorted(found)
    )
    topics = Topics(commits, keys, count, identity)
    if known is None:
        admit(identity)
    elif known != topics:
        raise Damaged(
            f"Topics {commits} and {keys} were replaced or given more partitions while this "
            "process was running. Restart it to learn how to go on."
        )
    return topics


def check_history(broker: Broker, topics: Topics) -> None:
    places = [place for place in topics.places() if place.topic == topics.commits]
    for place, start in broker.starts(places).items():
        if start:
            raise Damaged(
                f"The first {start:,} records of partition {place.partition} of {place.topic} "
                "were deleted. Restore the topic, or import an export into new topics."
            )
    labels = (
        label_of(record)
        for place, end in broker.ends(places).items()
        for record in broker.fetch(place, 0, min(end, 1)).records
    )
    if (first := next(filter(None, labels), None)) and first.partitions != topics.partitions:
        raise Damaged(
            f"Topic {topics.commits} was written with {first.partitions} partitions and now has "
            f"{topics.partitions}, which would split the history of its namespaces. Copy each "
            f"partition of both topics to the same partition of topics with {first.partitions}."
        )


def _describe(admin: Any, *names: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for topic in admin.describe_topics(list(names)):
        error: Any = errors.for_code(topic["error_code"])  # pyright: ignore
        if error is errors.NoError:
            found[topic["name"]] = topic
        elif error is not errors.UnknownTopicOrPartitionError:
            raise error(topic["name"])
    return found


def _create(
    admin: Any, settings: KafkaSettings, name: str, partitions: int, configs: dict[str, str]
) -> dict[str, Any]:
    replicas = settings.kafka_replicas or min(len(admin.describe_cluster()["brokers"]), 3)
    # Kafka trusts replicas in place of the disk; with too few of them, it must sync each write.
    durability = {"min.insync.replicas": "2"} if replicas > 2 else {"flush.messages": "1"}
    topic = {
        "num_partitions": partitions,
        "replication_factor": replicas,
        "configs": {**configs, **durability, "max.message.bytes": str(1 << 20)},
    }
    try:
        admin.create_topics({name: topic})
    except errors.TopicAlreadyExistsError:
        pass
    except (errors.InvalidReplicationFactorError, errors.PolicyViolationError) as error:
        raise Refused(
            f"Kafka will not create topic {name} with {replicas} replicas and {partitions} "
            f"partitions ({type(error).__name__}). Check kafka_replicas and kafka_partitions."
        ) from error
    return _awaited(settings, lambda: _describe(admin, name), f"topic {name} has not appeared")


def _check_configs(
    admin: Any, settings: KafkaSettings, name: str, needed: dict[str, str], at_most: dict[str, str]
) -> None:
    resource = ConfigResource(ConfigResourceType.TOPIC, name)
    described = _awaited(
        settings,
        lambda: admin.describe_configs([resource], config_filter="all")["topic"][name],
        f"it does not show the settings of topic {name}; the user needs DescribeConfigs",
    )
    actual = {setting: entry["value"] for setting, entry in described.items()}
    wrong = [
        f"{setting}={value} (it is {actual[setting]})"
        for setting, value in needed.items()
        if actual.get(setting, value) != value
    ]
    if int(actual.get("max.message.bytes", _MIN_RECORD_BYTES)) < _MIN_RECORD_BYTES:
        wrong.append(f"max.message.bytes={_MIN_RECORD_BYTES} or more")
    if wrong:
        raise Damaged(f"Topic {name} could lose history. Set {', '.join(wrong)} on it.")
    if over := [f"{s}={most}" for s, most in at_most.items() if int(actual.get(s, 0)) > int(most)]:
        raise Damaged(f"Topic {name} could keep erased keys. Set {', '.join(over)} on it.")


def _awaited(
    settings: KafkaSettings, ask: Callable[[], dict[str, Any]], otherwise: str
) -> dict[str, Any]:
    """Each broker hears of a new topic in its own time."""
    deadline = time.monotonic() + settings.kafka_timeout_s
    while not (answer := ask()):
        if time.monotonic() > deadline:
            raise errors.KafkaTimeoutError(otherwise)
        time.sleep(0.02)
    return answer
