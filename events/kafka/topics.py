"""Creates the two topics, and refuses those that are unsafe."""

# pyright: reportMissingTypeStubs=false

import re
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from kafka import KafkaAdminClient, errors
from kafka.admin import ConfigResource, ConfigResourceType

from ...runtime.errors import Damaged, InvalidInput
from . import configs
from .broker import Broker, TopicPlace
from .clients import KafkaEndpoint, Refused, connect, translated
from .records import label_of
from .settings import KafkaSettings

_REFUSALS = (
    errors.InvalidConfigurationError,
    errors.InvalidPartitionsError,
    errors.InvalidReplicationFactorError,
    errors.PolicyViolationError,
)


class Topics(NamedTuple):
    commits: str
    keys: str
    partitions: int
    identity: str
    """Differs on another cluster, and after either topic is deleted and made again."""
    compaction: configs.Compaction

    def places(self) -> list[TopicPlace]:
        return [TopicPlace(t, n) for t in (self.commits, self.keys) for n in range(self.partitions)]


def checked_topics(
    endpoint: KafkaEndpoint,
    settings: KafkaSettings,
    known: Topics | None,
    admit: Callable[[str], None],
) -> Topics:
    """Creates them if they are missing, unless this process has `known` them."""
    commits, keys = f"{settings.kafka_topic}-commits", f"{settings.kafka_topic}-keys"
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
                asked = configs.KEYS | configs.erasing(settings)
                found |= _create(admin, settings, keys, settings.kafka_partitions, asked)
            found |= _create(
                admin, settings, commits, len(found[keys]["partitions"]), configs.COMMITS
            )
        for name in (commits, keys):
            if name not in found:
                raise Damaged(f"Topic {name} is gone from {endpoint.name}. Restore it.")
        actual = {name: _configs_of(admin, settings, name) for name in (commits, keys)}
    problems = [
        *configs.losses(commits, actual[commits], configs.COMMITS, _replicas(found[commits])),
        *configs.losses(keys, actual[keys], configs.KEYS, _replicas(found[keys])),
        *configs.kept_keys(keys, actual[keys], settings),
    ]
    if problems:
        raise Damaged(" ".join(problems))
    count = len(found[commits]["partitions"])
    if len(found[keys]["partitions"]) != count:
        raise Damaged(f"Topics {commits} and {keys} must have the same number of partitions.")
    identity = "-".join(
        str(found[name]["topic_id"]).replace("-", "")[:16] for name in sorted(found)
    )
    if known is None:
        admit(identity)
    elif (known.identity, known.partitions) != (identity, count):
        raise Damaged(
            f"Topics {commits} and {keys} were replaced or given more partitions while this "
            "process was running. Restart it to learn how to go on."
        )
    return Topics(commits, keys, count, identity, configs.compaction(actual[keys], settings))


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


def _replicas(topic: dict[str, Any]) -> int:
    return min(len(partition["replica_nodes"]) for partition in topic["partitions"])


def _create(
    admin: Any, settings: KafkaSettings, name: str, partitions: int, needed: dict[str, str]
) -> dict[str, Any]:
    replicas = settings.kafka_replicas or min(len(admin.describe_cluster()["brokers"]), 3)
    shape = {"num_partitions": partitions, "replication_factor": replicas}
    asked = {**needed, **configs.durable(replicas), "max.message.bytes": str(1 << 20)}
    while reason := _refusal(admin, name, {**shape, "configs": asked}):
        if (less := configs.conceded(asked, reason)) == asked:
            raise Refused(
                f"Kafka will not create topic {name} with {replicas} replicas and {partitions} "
                f"partitions: {reason.rstrip('.')}. Check kafka_replicas and kafka_partitions, or "
                "make the topic yourself."
            )
        asked = less
    return _awaited(settings, lambda: _describe(admin, name), f"topic {name} has not appeared")


def _refusal(admin: Any, name: str, topic: dict[str, Any]) -> str | None:
    """The broker's reason, if it will not make the topic."""
    try:
        admin.create_topics({name: topic})
    except errors.TopicAlreadyExistsError:
        pass
    except _REFUSALS as error:
        # kafka-python quotes the whole request and response.
        text = str(error).rpartition("failed with response")[2]
        said = re.search(r"error_message=(['\"])(.+?)\1, ", text)
        return said[2] if said else text
    return None


def _configs_of(admin: Any, settings: KafkaSettings, name: str) -> dict[str, str]:
    resource = ConfigResource(ConfigResourceType.TOPIC, name)
    described = _awaited(
        settings,
        lambda: admin.describe_configs([resource], config_filter="all")["topic"][name],
        f"it does not show the settings of topic {name}; the user needs DescribeConfigs",
    )
    return {each: entry["value"] for each, entry in described.items() if entry["value"] is not None}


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
